"""The HTTP routes beside GraphQL."""
