"""What the checks read and add up: the rows of one tenant's snapshot, and their sums."""

import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import ValidationError

from wellworn.graph.database.snapshot import Snapshot
from wellworn.graph.nodes.rows import Row
from wellworn.graph.operations.verification.readable import checked

R = TypeVar("R", bound=Row)

_TABLE = (
    "CREATE TABLE sums (id TEXT, name TEXT, stored INT, expected INT, PRIMARY KEY (id, name)) WITHOUT ROWID"
)
_ADD = """INSERT INTO sums VALUES (?, ?, ?, ?) ON CONFLICT (id, name)
    DO UPDATE SET stored = stored + excluded.stored, expected = expected + excluded.expected"""


@dataclass(frozen=True)
class Difference:
    id: str
    kind: str
    field: str
    stored: str
    expected: str


@dataclass(frozen=True)
class Node:
    properties: dict[str, Any]
    edges: list[list[str]]

    def linked(self, kind: str) -> list[str]:
        return sorted(other for edge, other in self.edges if edge == kind)

    def differs(self, field: str, stored: object, expected: object) -> Iterator[Difference]:
        if stored != expected:
            yield Difference(
                self.properties["id"], self.properties["kind"], field, str(stored), str(expected)
            )


class Recount:
    """The rows of a snapshot, and a temporary file for their sums, so that checks use little memory."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._file = sqlite3.connect("")
        self._file.execute(_TABLE)
        self._row = lru_cache(maxsize=64)(self._read)

    def close(self) -> None:
        self._file.close()

    def nodes(self) -> Iterator[Node]:
        for properties, edges in self._snapshot.nodes():
            own = properties["id"]
            yield Node(properties, [[kind, end if start == own else start] for start, kind, end, _ in edges])

    def rows(self, kind: type[R]) -> Iterator[R]:
        for row_id in self._snapshot.ids(kind.__name__):
            if row := self.get(kind, row_id):
                yield row

    def get(self, kind: type[R], row_id: str | None) -> R | None:
        """None for a node that is absent or cannot be read."""
        row = self._row(row_id) if row_id else None
        return row if isinstance(row, kind) else None

    def _read(self, row_id: str) -> Row | None:
        found = self._snapshot.properties(row_id)
        try:
            return checked(found) if found else None
        except ValidationError:
            return None

    def note_stored(self, row_id: str, sums: Mapping[str, int]) -> None:
        self._file.executemany(_ADD, [(row_id, name, count, 0) for name, count in sums.items() if count])

    def note_expected(self, row_id: str, sums: Mapping[str, int]) -> None:
        self._file.executemany(_ADD, [(row_id, name, 0, count) for name, count in sums.items() if count])

    def unequal_sums(self) -> Iterator[tuple[str, str | None, str, int, int]]:
        """The node's id, its kind unless it is missing, the sum's name, and its two values."""
        for row_id, name, stored, expected in self._file.execute(
            "SELECT * FROM sums WHERE stored != expected"
        ):
            yield row_id, (self._snapshot.properties(row_id) or {}).get("kind"), name, stored, expected
