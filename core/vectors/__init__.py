"""Embedding vectors, and the search for the nearest."""
