"""What a worker holds in memory: its index under a lease, and the embedding model."""
