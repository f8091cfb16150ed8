"""The GraphQL types, each a thin tenant cache of a row or a decision."""
