"""Requests to the server: its address, HTTP, JSON encoding, retries and each operation."""
