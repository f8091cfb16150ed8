"""Verdicts, trust, audits, and what counts as a copy."""
