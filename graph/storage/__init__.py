"""Nodes as models, and the transactions that read and write them."""
