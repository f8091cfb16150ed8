"""What judged runs add up to: patterns, templates, running sums and states."""
