"""What a caller can ask for. Each operation checks its own permission."""
