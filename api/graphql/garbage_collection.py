"""Frees the requests that graphql-core has executed.

It leaves each in a cycle, with its variables and its answer. Python collects cycles by their number, however
large they are, so a few hundred large requests would take gigabytes.
"""

import gc

_BYTES_BETWEEN_COLLECTIONS = 16 * 2**20


class _Litter:
    def __init__(self) -> None:
        self._size = 0

    def note(self, size: int) -> None:
        self._size += size
        if self._size > _BYTES_BETWEEN_COLLECTIONS:
            self._size = 0
            gc.collect()


note = _Litter().note
"""Count the bytes of a request that graphql-core executes, or of its answer."""
