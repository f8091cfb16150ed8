// Waits until new indexes can be used.
CYPHER 5
UNWIND $names AS name
CALL db.awaitIndex(name, 600)
