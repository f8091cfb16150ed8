"""The GraphQL types, resolvers, limits and transports."""
