"""Plays runs through a scratch tenant, and counts what would have been reused."""
