"""The GraphQL schema, the HTTP app and the Control Center."""
