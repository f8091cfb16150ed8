"""The operations over Neo4j, each with its permission check."""
