"""The GraphQL types, each a thin view of a row or a decision."""
