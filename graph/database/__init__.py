"""The connection to Neo4j, and its migrations."""
