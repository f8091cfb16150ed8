"""The paged jobs that carry out a recall, an erasure or a pruning."""
