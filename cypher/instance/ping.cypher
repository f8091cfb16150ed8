// Shows that Neo4j answers.
CYPHER 5
RETURN 1
