"""The running sums and figures behind the reports."""
