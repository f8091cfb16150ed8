"""Stores embeddings as one byte per dimension, and searches them by cosine similarity. Start with `index`."""
