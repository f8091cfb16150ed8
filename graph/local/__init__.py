"""A Neo4j Community server of Wellworn's own, for when no database is configured."""

from wellworn.graph.local.server import LocalNeo4j

__all__ = ["LocalNeo4j"]
