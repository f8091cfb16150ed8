"""Taking things away: recall, erasure and pruning, each in resumable stages."""
