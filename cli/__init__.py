"""The `wellworn` command."""
