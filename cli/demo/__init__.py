"""A made-up pipeline, played through the real API."""
