"""A signature as an outline that a person can read."""

from wellworn.core.signature.stub import stub as outline

__all__ = ["outline"]
