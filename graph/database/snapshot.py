"""A consistent copy of tenants, in a temporary file, taken while they are written to. Neo4j has no snapshots.

While a snapshot's lease lasts, each write stores the ids that it changed: see `journal.py`. The snapshot copies a
tenant with no lock, then copies again what was changed meanwhile, in rounds. Only the last round holds the lock.
"""

import asyncio
import json
import secrets
import sqlite3
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from math import inf
from time import monotonic
from typing import Any

from wellworn.core.errors import Unavailable
from wellworn.graph.database.connection import WRITE_SECONDS, Database, Transaction

LEASE_SECONDS = 60.0
"""Longer than a snapshot may wait for a lock. After a crash, writes are journalled for at most this long."""
_RENEW_SECONDS = 5.0
HOLD_SECONDS = 0.3
"""How long a round may go on with the lock. It doubles after each `_ROUNDS_PER_DOUBLING` that did not suffice."""
_ROUNDS_PER_DOUBLING = 20
_PAUSE_SECONDS = 0.1
_NODES_PER_PAGE = 250
_CHARS_PER_PAGE = 4 * 2**20
_IDS_PER_PAGE = 5_000
_ENTRIES_PER_PAGE = 50
_SWEPT_PER_WRITE = 1_000
_READ_TRIES = 5
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE nodes (id TEXT PRIMARY KEY, tenant TEXT, kind TEXT, revision INT, edges TEXT, node TEXT);
    CREATE INDEX kinds ON nodes (kind);
"""

Edge = tuple[str, str, str, dict[str, Any]]
"""The source's id, the type, the target's id, and the properties."""


def _wrap_bytes(value: bytes) -> dict[str, str]:
    return {"$bytes": b64encode(value).decode()}


def _unwrap_bytes(value: dict[str, Any]) -> Any:
    return b64decode(value["$bytes"]) if "$bytes" in value else value


to_json = json.JSONEncoder(separators=(",", ":"), default=_wrap_bytes, check_circular=False).encode
from_json = json.JSONDecoder(object_hook=_unwrap_bytes).decode


@dataclass
class _Progress:
    """How far one tenant's copy is: it is the tenant at `revision`, apart from the `stale` nodes."""

    revision: int
    stale: set[str] = field(default_factory=set)
    deleted_at: dict[str, int] = field(default_factory=dict)
    """The revision that last deleted a node. Edges to it that were copied before that are gone."""


class Snapshot:
    def __init__(self, db: Database, file: sqlite3.Connection, without_kinds: Collection[str]) -> None:
        self._id = f"snapshot:{secrets.token_hex(8)}"
        self.delays_erasures = False
        """From the next `renew` on, no erasure is acknowledged until the snapshot has ended."""
        self._db, self._file, self._without_kinds = db, file, without_kinds
        self._progress: dict[str, _Progress] = {}
        self._renewed_at = monotonic()

    @asynccontextmanager
    async def lease(self, tenant: str | None) -> AsyncIterator[None]:
        """Have writes to this tenant journalled during the block, or all writes for None. Copy only within it."""
        # Have Neo4j plan both of the journal's queries now, and not while a lock is held.
        await self._db.run("snapshot/add_entries", journal={"revisions": []})
        await self._db.run("snapshot/entries", tenant=tenant or "", first=1, last=0)
        await self._db.run("snapshot/begin", id=self._id, tenant=tenant, millis=int(LEASE_SECONDS * 1000))
        try:
            yield
        finally:
            with suppress(Unavailable):  # Then the lease expires, and a worker sweeps.
                await self._db.run("snapshot/end", id=self._id)
                while await sweep(self._db):
                    pass

    async def renew(self) -> int:
        """Renew the lease, and return a number that rises whenever an erasure finishes."""
        self._renewed_at = monotonic()
        erasures: int | None = await self._db.run(
            "snapshot/renew",
            id=self._id,
            millis=int(LEASE_SECONDS * 1000),
            delaysErasures=self.delays_erasures,
        )
        if erasures is None:
            raise Unavailable("The copy was held up for too long, and has stopped. Try again.")
        return erasures

    async def renew_if_due(self) -> None:
        if monotonic() > self._renewed_at + _RENEW_SECONDS:
            await self.renew()

    async def approach(self, tenants: Collection[str]) -> None:
        """Copy these tenants with no lock, in rounds, for as long as each round leaves much less to do."""
        left = inf
        while True:
            revisions = await self._revisions(tenants)
            for tenant in tenants:
                if not await self._follow(self._db, tenant, revisions.get(tenant, 0)):
                    await self._copy_whole(tenant)
            before, left = left, sum(len(self._progress[tenant].stale) for tenant in tenants)
            for tenant in tenants:
                await self._copy_stale(self._db, tenant)
            if left <= _NODES_PER_PAGE or left > 0.8 * before:
                return

    async def take(self, tenants: Collection[str]) -> None:
        """Bring the copies of these tenants to one moment, which is during this call."""
        await self.approach(tenants)
        seconds = HOLD_SECONDS
        for number in count():
            if number and not number % _ROUNDS_PER_DOUBLING:
                seconds = min(2 * seconds, WRITE_SECONDS / 4)
            async with self._db.hold_writes(tenants) as (tx, revisions):
                deadline = monotonic() + seconds
                followed = all([await self._follow(tx, one, revisions.get(one, 0)) for one in tenants])
                if followed and all([await self._copy_stale(tx, one, deadline) for one in tenants]):
                    return
            # Neo4j's locks are not fair, so give the writes that waited time to go first.
            await asyncio.sleep(_PAUSE_SECONDS)
            if not followed:
                await self.approach(tenants)
            for tenant in tenants:
                await self._copy_stale(self._db, tenant, monotonic() + seconds)

    async def _revisions(self, tenants: Collection[str]) -> dict[str, int]:
        """Read each under its lock: without it, a commit's revision may be seen before the rest of it."""
        found: dict[str, int] = {}
        for tenant in tenants:
            await self.renew_if_due()
            async with self._db.hold_writes([tenant]) as (_, revisions):
                found |= revisions
        return found

    async def _follow(self, db: Database | Transaction, tenant: str, revision: int) -> bool:
        """Mark as stale what the writes up to `revision` changed.

        Return False if the journal cannot tell: before the first copy, or after the erasure of the whole org.
        """
        progress = self._progress.get(tenant)
        if progress is None or revision < progress.revision:
            return False
        while progress.revision < revision:
            await self.renew_if_due()
            first, last = progress.revision + 1, min(revision, progress.revision + _ENTRIES_PER_PAGE)
            entries = await db.run("snapshot/entries", tenant=tenant, first=first, last=last)
            if len(entries) <= last - first:
                return False
            for entry_revision, changed, deleted in sorted(entries):
                progress.stale.update(changed, deleted, [f"tenant:{tenant}"])
                progress.deleted_at.update(dict.fromkeys(deleted, entry_revision))
            progress.revision = last
        return True

    async def _copy_whole(self, tenant: str) -> None:
        if tenant in self._progress:
            await self._forget(tenant)
        revision = (await self._revisions([tenant])).get(tenant, 0)
        progress = self._progress[tenant] = _Progress(revision, {f"tenant:{tenant}"})
        for kind in await self._db.run("snapshot/kinds", tenant=tenant):
            after = ""
            while kind not in self._without_kinds and (
                ids := await self._db.run(
                    "snapshot/ids", tenant=tenant, kind=kind, after=after, limit=_IDS_PER_PAGE
                )
            ):
                progress.stale.update(ids)
                after = ids[-1]
                await self._copy_stale(self._db, tenant)
        await self._follow(self._db, tenant, (await self._revisions([tenant])).get(tenant, 0))

    async def _forget(self, tenant: str) -> None:
        (last,) = self._file.execute("SELECT coalesce(max(rowid), 0) FROM nodes").fetchone()
        for first in range(0, last + 1, _IDS_PER_PAGE):
            self._file.execute(
                "DELETE FROM nodes WHERE rowid BETWEEN ? AND ? AND tenant = ?",
                [first, first + _IDS_PER_PAGE, tenant],
            )
            await self.renew_if_due()
            await asyncio.sleep(0)

    async def _copy_stale(self, db: Database | Transaction, tenant: str, deadline: float = inf) -> bool:
        """Copy stale nodes until the deadline, and return whether none is left."""
        progress = self._progress[tenant]
        while progress.stale and monotonic() < deadline:
            await self.renew_if_due()
            ids = [progress.stale.pop() for _ in range(min(_NODES_PER_PAGE, len(progress.stale)))]
            page = await _read_nodes(db, tenant, ids)
            progress.stale.update(set(ids).difference(node_id for node_id, *_ in page))
            gone, rows = [], []
            for node_id, labels, properties, edges in page:
                if not properties or (kind := properties.get("kind")) in self._without_kinds:
                    gone.append((node_id, tenant))
                else:
                    node = to_json([labels, properties])
                    rows.append((node_id, tenant, kind, progress.revision, to_json(edges), node))
            self._file.executemany("DELETE FROM nodes WHERE id = ? AND tenant = ?", gone)
            self._file.executemany("REPLACE INTO nodes VALUES (?, ?, ?, ?, ?, ?)", rows)
        return not progress.stale

    def node_pages(self) -> Iterator[str]:
        """All nodes, as JSON lists of `[labels, properties]`."""
        page, chars = [], 0
        for (node,) in self._file.execute("SELECT node FROM nodes"):
            page.append(node)
            chars += len(node)
            if len(page) == _NODES_PER_PAGE or chars > _CHARS_PER_PAGE:
                yield f"[{','.join(page)}]"
                page, chars = [], 0
        if page:
            yield f"[{','.join(page)}]"

    def edge_pages(self) -> Iterator[list[Edge]]:
        rows = self._file.execute("SELECT tenant, revision, edges FROM nodes")
        while page := rows.fetchmany(_NODES_PER_PAGE):
            yield [edge for row in page for edge in self._edges(*row)]

    def nodes(self) -> Iterator[tuple[dict[str, Any], list[Edge]]]:
        """The properties and edges of each node that has a kind."""
        query = "SELECT node, tenant, revision, edges FROM nodes WHERE kind IS NOT NULL"
        for node, *rest in self._file.execute(query):
            yield from_json(node)[1], self._edges(*rest)

    def ids(self, kind: str) -> Iterator[str]:
        return (node_id for (node_id,) in self._file.execute("SELECT id FROM nodes WHERE kind = ?", [kind]))

    def properties(self, node_id: str) -> dict[str, Any] | None:
        found = self._file.execute("SELECT node FROM nodes WHERE id = ?", [node_id]).fetchone()
        return from_json(found[0])[1] if found else None

    def _edges(self, tenant: str, revision: int, edges: str) -> list[Edge]:
        deleted_at = self._progress[tenant].deleted_at
        return [
            edge
            for edge in from_json(edges)
            if deleted_at.get(edge[0], 0) <= revision and deleted_at.get(edge[2], 0) <= revision
        ]


async def _read_nodes(db: Database | Transaction, tenant: str, ids: list[str]) -> Any:
    page = {"tenant": tenant, "ids": ids, "chars": _CHARS_PER_PAGE}
    # With no lock, a read can fail on a node or an edge that is deleted meanwhile.
    for _ in range(_READ_TRIES - 1 if isinstance(db, Database) else 0):
        with suppress(Unavailable):
            return await db.run("snapshot/nodes", page=page)
    return await db.run("snapshot/nodes", page=page)


@contextmanager
def new_snapshot(db: Database, without_kinds: Collection[str] = ()) -> Iterator[Snapshot]:
    """An empty snapshot, whose file lasts until the block ends."""
    try:
        # SQLite keeps a database with no name in a private file, which it deletes.
        with closing(sqlite3.connect("", check_same_thread=False)) as file:
            file.executescript(_TABLES)
            yield Snapshot(db, file, without_kinds)
    except sqlite3.OperationalError as error:
        raise Unavailable(f"The server cannot write to its temporary folder: {error}.") from None


async def sweep(db: Database) -> bool:
    """Delete some of what finished or crashed snapshots left, and return whether there may be more."""
    return bool(await db.run("snapshot/sweep", limit=_SWEPT_PER_WRITE) == _SWEPT_PER_WRITE)


async def report_erasure(db: Database) -> None:
    """Call before acknowledging an erasure, so that no backup that ends later holds what it erased."""
    while await db.run("snapshot/erased"):  # noqa: ASYNC110 - the backup may be another server's
        await asyncio.sleep(_PAUSE_SECONDS)
