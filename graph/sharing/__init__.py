"""Grants between projects and tenants, and federation between instances."""
