"""How a write is locked, grouped, completed and committed."""
