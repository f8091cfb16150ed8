"""The graph's nodes, as rows."""
