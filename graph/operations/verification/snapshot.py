"""A copy of one tenant at one revision, in a temporary file, so that checks block no writes and use little memory."""

import pickle
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import ValidationError

from wellworn.graph.database.connection import PAGE, Database
from wellworn.graph.nodes.rows import Row
from wellworn.graph.operations.verification.readable import checked

R = TypeVar("R", bound=Row)

_UNCHECKED = {"Change", "Context", "Event"}
_TABLES = """
    CREATE TABLE nodes (id TEXT PRIMARY KEY, kind TEXT, node BLOB);
    CREATE INDEX kinds ON nodes (kind);
    CREATE TABLE sums (id TEXT, name TEXT, stored INT, expected INT, PRIMARY KEY (id, name)) WITHOUT ROWID;
"""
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


class Snapshot:
    def __init__(self) -> None:
        # SQLite keeps a database with no name in a private file, which it deletes.
        self._file = sqlite3.connect("", check_same_thread=False)
        self._file.executescript(_TABLES)
        self._row = lru_cache(maxsize=64)(self._read)

    def close(self) -> None:
        self._file.close()

    async def take(self, db: Database, tenant: str) -> None:
        async with db.hold_writes([tenant]) as tx:
            for kind in Row.kinds.keys() - _UNCHECKED:
                after = ""
                while page := await tx.run("verify/nodes", tenant=tenant, kind=kind, after=after, **PAGE):
                    rows = [(node[0]["id"], kind, pickle.dumps(node)) for node in page]
                    self._file.executemany("INSERT INTO nodes VALUES (?, ?, ?)", rows)
                    after = rows[-1][0]

    def nodes(self) -> Iterator[Node]:
        for (node,) in self._file.execute("SELECT node FROM nodes"):
            yield Node(*pickle.loads(node))

    def rows(self, kind: type[R]) -> Iterator[R]:
        for (row_id,) in self._file.execute("SELECT id FROM nodes WHERE kind = ?", [kind.__name__]):
            if row := self.get(kind, row_id):
                yield row

    def get(self, kind: type[R], row_id: str | None) -> R | None:
        """None for a node that is absent or cannot be read."""
        row = self._row(row_id) if row_id else None
        return row if isinstance(row, kind) else None

    def _read(self, row_id: str) -> Row | None:
        found = self._file.execute("SELECT node FROM nodes WHERE id = ?", [row_id]).fetchone()
        try:
            return checked(pickle.loads(found[0])[0]) if found else None
        except ValidationError:
            return None

    def note_stored(self, row_id: str, sums: Mapping[str, int]) -> None:
        self._file.executemany(_ADD, [(row_id, name, count, 0) for name, count in sums.items() if count])

    def note_expected(self, row_id: str, sums: Mapping[str, int]) -> None:
        self._file.executemany(_ADD, [(row_id, name, 0, count) for name, count in sums.items() if count])

    def unequal_sums(self) -> Iterator[tuple[str, str | None, str, int, int]]:
        """The node's id, its kind unless it is missing, the sum's name, and its two values."""
        yield from self._file.execute(
            "SELECT id, kind, name, stored, expected FROM sums LEFT JOIN nodes USING (id) WHERE stored != expected"
        )
