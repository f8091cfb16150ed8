"""The parts of the in-memory index. Each is loaded when first needed, and kept current from the change log."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from wellworn.graph.nodes.rows import Row


class CachePartition:
    most_rows: ClassVar[int | None] = None
    """Only a part whose rows forbid nothing may leave some out."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.rows: dict[str, Row] = {}
        self.used_at = 0.0

    @property
    def weight(self) -> int:
        """The memory that it takes, in rows."""
        return len(self.rows)

    async def apply(self, rows: Sequence[Row], gone: Iterable[str]) -> None:
        for row_id in gone:
            if (old := self.rows.pop(row_id, None)) is not None:
                self.drop(old)
        for row in rows:
            self.rows[row.id] = row
            self.put(row)

    def put(self, row: Row) -> None:
        pass

    def drop(self, row: Row) -> None:
        pass
