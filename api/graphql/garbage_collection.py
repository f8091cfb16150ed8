"""Runs the garbage collector after a set volume of GraphQL traffic.

graphql-core leaves each request in a reference cycle. Python starts a collection by object count, however
large the objects are, so a few hundred large requests would take gigabytes.
"""

import gc

_BYTES_BETWEEN_COLLECTIONS = 16 * 2**20


class _CollectionTrigger:
    def __init__(self) -> None:
        self._size = 0

    def count_bytes(self, size: int) -> None:
        self._size += size
        if self._size > _BYTES_BETWEEN_COLLECTIONS:
            self._size = 0
            gc.collect()


count_bytes = _CollectionTrigger().count_bytes
"""Count the bytes of a request that graphql-core executes, or of its answer."""
