"""What the gateway asks of the graph: a key's check, a match and a record, none of which may hold up a call."""
