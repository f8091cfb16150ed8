"""Turns a pipeline's logs into runs. The entry point is `reader`; this module is quick to import."""

from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.results import Entry, Problem

__all__ = ["Entry", "Problem", "ReadOptions"]
