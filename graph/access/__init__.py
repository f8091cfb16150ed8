"""A worker's store, who is calling, and what they may read."""
