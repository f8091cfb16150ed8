"""The base class of cache partitions.

A partition ("part" for short) is the set of nodes with the same `part` property. A worker loads it on first
use, and keeps it current from the tenant's change log.
"""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from wellworn.graph.nodes.rows import Row


class CachePartition:
    max_rows: ClassVar[int | None] = None
    """Stop loading after about this many rows. None loads all.

    Set it only where a missing row can at worst lose a match. A partition with rows that block an answer,
    such as rejections or recalls, must be complete, or that answer could be replayed.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.rows: dict[str, Row] = {}
        self.used_at = 0.0
        self.complete = False
        """Whether it holds all of its rows, so that one which it lacks need not be looked for in Neo4j."""
        self._weight = 0

    @property
    def weight(self) -> int:
        """Its approximate memory use, counted in rows."""
        return self._weight

    async def apply(self, rows: Sequence[Row], gone: Iterable[str]) -> None:
        for row_id in gone:
            if (old := self.rows.pop(row_id, None)) is not None:
                self._weight -= old.weight
                self.drop(old)
        for row in rows:
            old = self.rows.get(row.id)
            self._weight += row.weight - (old.weight if old else 0)
            self.rows[row.id] = row
            self.put(row)

    def put(self, row: Row) -> None:
        pass

    def drop(self, row: Row) -> None:
        pass
