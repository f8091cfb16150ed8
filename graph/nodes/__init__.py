"""The graph's node types, as Python objects called rows."""
