"""What a worker keeps in memory, and how that stays current."""
