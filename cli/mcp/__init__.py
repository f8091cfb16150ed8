"""`wellworn mcp`: the loop as tools for a coding agent. The server checks each call against a key."""
