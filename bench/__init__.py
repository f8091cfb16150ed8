"""Benchmarks. Run one with `uv run python -m bench.NAME`."""
