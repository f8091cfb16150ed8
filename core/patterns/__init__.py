"""A pattern's constraints, score and ranking."""
