"""The unit of work for one tenant in a transaction: rows are read, changed in memory, and saved together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from wellworn.core.evidence.trust import day_of
from wellworn.core.patterns.nearest import MemberIndex
from wellworn.core.policy import Policy
from wellworn.core.templates import Library
from wellworn.graph.cache.tenant import TenantCache
from wellworn.graph.database.connection import Bulk, Transaction
from wellworn.graph.event_loop import TimeSlicer
from wellworn.graph.nodes.changes import Change, change_id
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.rows import Row, derived_id, revive
from wellworn.graph.nodes.tallies import Addition, SumKey
from wellworn.graph.nodes.templates import Context, Template

R = TypeVar("R", bound=Row)

SEQS_PER_REVISION = 2**24
PAGE = 200
"""How many rows one step of a resumable job processes."""


class Write:
    """Tracks one tenant's changes.

    It returns its own copies of rows, and saves whatever is assigned to them.
    """

    def __init__(
        self, tx: Transaction, tenant_cache: TenantCache, revision: int, now: float, secret: bytes
    ) -> None:
        self.tx = tx
        self.tenant_cache = tenant_cache
        self.tenant = tenant_cache.tenant
        self.policies = tenant_cache.policies
        self.now = now
        self.today = day_of(now)
        self.secret = secret
        self.change = Change(
            id=change_id(self.tenant, revision), tenant=self.tenant, revision=revision, ids=[], parts=[]
        )
        self.revokes = False
        """Whether this write withdraws something that may be cached, as a rejection or a recall does.

        If so, the caller is answered only after other workers' leases have expired: see `cache/worker.py`.
        """
        self.rows: dict[str, Row] = {}
        self.awaiting_transition: dict[str, Row] = {}
        """Rows whose change may move a state, which is then decided again before the commit."""
        self.new_pattern_indexes: dict[str, MemberIndex] = {}
        """For each pattern cache, an index of the patterns that this write founds, until it is committed."""
        self.resumed: dict[str, Row] = {}
        self.tallied: dict[SumKey, Addition] = defaultdict(Addition)
        """What its runs add to the sums behind the analytics."""
        self._originals: dict[str, Row] = {}
        self._stored: dict[str, Row | None] = {}
        self._absent: set[str] = set()
        self._new: set[str] = set()
        """Ids that were looked up and not found.

        These are saved by CREATE, and others by the slower MERGE.
        """
        self._put: dict[str, None] = {}
        """Ids that were put since the last save, in order."""
        self._deleted: set[str] = set()
        self._links: dict[tuple[str, str], list[dict[str, Any]]] = {}
        self._unlinks: list[dict[str, Any]] = []
        self._logged: set[tuple[str, str]] = set()
        self._libraries: dict[str, Library] = {}
        self._begun = False
        self._seq = revision * SEQS_PER_REVISION

    def policy(self, namespace: str) -> Policy:
        return self.policies.of(namespace)

    def next_seq(self, count: int = 1) -> int:
        """The first of `count` numbers that order this tenant's runs, patterns and events."""
        self._seq += count
        return self._seq - count + 1

    async def revoked_at(self, seq: int) -> bool:
        """Whether the write that issued this `seq` had `revokes` set. False if it has left the change log."""
        revision = seq // SEQS_PER_REVISION
        change = await self.get(Change, change_id(self.tenant, revision))
        return change is not None and change.revision == revision and change.revokes

    def adopt(self, row: R) -> R:
        """Track a stored row that was read elsewhere, and return this write's copy.

        An existing copy is kept.
        """
        if row.id not in self.rows:
            self._originals[row.id] = self._stored[row.id] = row
            self.rows[row.id] = row.copy()
        own = self.rows[row.id]
        assert isinstance(own, type(row))
        return own

    async def select(self, kind: type[R], query: str, /, **parameters: Any) -> list[R]:
        """Return the rows of a query. Pending changes are saved first, so that it sees them."""
        await self.flush()
        return [self.adopt(kind.of(found)) for found in await self.tx.run(query, **parameters)]

    async def select_by_ids(self, kind: type[R], query: str, /, **parameters: Any) -> list[R]:
        """`select`, for a query that returns ids."""
        await self.flush()
        ids = await self.tx.run(query, **parameters)
        await self.fetch(ids)
        return [row for row_id in ids if isinstance(row := self.rows.get(row_id), kind)]

    async def fetch(self, ids: Iterable[str | None]) -> None:
        """Read many rows in one round trip, ahead of `get`."""
        wanted = {i for i in ids if i and i not in self.rows and i not in self._absent}
        residents = self.tenant_cache.residents.rows
        for row_id in wanted & residents.keys():
            self.adopt(residents[row_id])
        if unread := [row_id for row_id in wanted if row_id not in residents]:
            for properties in await self.tx.run("rows/read", ids=unread):
                if properties["tenant"] == self.tenant and properties.get("kind") in Row.kinds:
                    self.adopt(revive(properties))
            absent = [row_id for row_id in unread if row_id not in self.rows]
            self._absent.update(absent)
            self._new.update(absent)

    async def get(self, kind: type[R], row_id: str | None) -> R | None:
        if row_id not in self.rows:
            await self.fetch([row_id])
        row = self.rows.get(row_id or "")
        return row if isinstance(row, kind) else None

    def get_cached(self, kind: type[R], row_id: str, part_rows: dict[str, Row]) -> R | None:
        """Like `get`, but read from a cache partition's rows instead of Neo4j."""
        if row_id not in self.rows and row_id not in self._absent and row_id in part_rows:
            self.adopt(part_rows[row_id])
        row = self.rows.get(row_id)
        return row if isinstance(row, kind) else None

    async def ensure(self, kind: type[R], row_id: str, **fields: Any) -> R:
        return await self.get(kind, row_id) or self.put(kind(id=row_id, tenant=self.tenant, **fields))

    def put(self, row: R) -> R:
        """Store a row whole, whether or not it exists."""
        self._log(self._stored.get(row.id))
        self.rows[row.id], self._stored[row.id] = row, None
        self._put[row.id] = None
        self._absent.discard(row.id)
        self._deleted.discard(row.id)
        return row

    def delete(self, row: Row) -> None:
        self._log(self._stored.pop(row.id, None) or row)
        self.rows.pop(row.id, None)
        self.awaiting_transition.pop(row.id, None)
        self.resumed.pop(row.id, None)
        self._new.discard(row.id)
        self._put.pop(row.id, None)
        self._absent.add(row.id)
        self._deleted.add(row.id)

    def link(self, source: str, kind: str, target: str, **properties: Any) -> None:
        edge = {"source": source, "type": kind, "target": target, "properties": properties}
        self._links.setdefault((source, kind), []).append(edge)

    def unlink(self, source: str, kind: str) -> None:
        """Remove all of a node's outgoing edges of one type."""
        self._links.pop((source, kind), None)
        if source in self._originals or self._stored.get(source):
            self._unlinks.append({"source": source, "type": kind})

    def mark_for_transition(self, row: R) -> R:
        self.awaiting_transition[row.id] = row
        return row

    def note_transition(self, row: PatternTemplate | Template, state: Any) -> None:
        """Update a row to the state that a Cypher query has already stored."""
        self._log(row)
        row.state = state
        self._log(row)
        # A row that is no longer cached must be saved again, to clear its `part` property.
        if row.part:
            self._stored[row.id] = row.copy()

    def original(self, row: R) -> R | None:
        """The row as it was before this write."""
        original = self._originals.get(row.id)
        return original if isinstance(original, type(row)) else None

    def versions(self, kinds: tuple[type[Row], ...]) -> list[tuple[Row | None, Row | None]]:
        """The (before, after) pair of each tracked row of these kinds.

        None stands for a row that does not exist.
        """
        ids = [row.id for row in (self._originals | self.rows).values() if type(row) in kinds]
        return [(self._originals.get(row_id), self.rows.get(row_id)) for row_id in ids]

    def resume(self, row: Row) -> None:
        """Mark a row as having resumable work, of which one page is done before the commit."""
        row.pending = True
        self.resumed[row.id] = row

    async def library(self, scope: str) -> Library:
        """The scope's templates, as this write has changed them."""
        if scope not in self._libraries:
            self._libraries[scope] = (await self.tenant_cache.scope(scope)).library.fork()
        return self._libraries[scope]

    async def template(self, scope: str, template_id: str) -> Template | None:
        held = self.get_cached(Template, template_id, (await self.tenant_cache.scope(scope)).rows)
        return held or await self.get(Template, template_id)

    async def flush(self) -> None:
        """Send all changes without waiting. Neo4j applies them before any later query of this transaction."""
        await self.save_learned()
        await self._save(self.rows.values(), logging=True)

    async def save_new(self) -> None:
        """Send only the rows that were `put`. A large batch calls this as it goes."""
        await self._save([self.rows[row_id] for row_id in self._put], logging=False)

    async def _save(self, rows: Iterable[Row], *, logging: bool) -> None:
        created, saved, slicer = [], [], TimeSlicer()
        for row in rows:
            stored = self._stored[row.id]
            if stored is None or row.differs(stored):
                self._log(stored)
                self._log(row)
                self._stored[row.id] = row.copy()
                self._update_edges(row, stored)
                if row.id in self._new:
                    self._new.remove(row.id)
                    created.append(
                        {key: value for key, value in row.properties().items() if value is not None}
                    )
                else:
                    saved.append(_update(row, stored))
            await slicer.yield_if_due()
        if logging and self._log_is_behind():
            self._begun, self.change.revokes = True, self.revokes
            self.change.ids, self.change.parts = [i for i, _ in self._logged], [p for _, p in self._logged]
            saved.append(_update(self.change, None))
        linked = [edge for edges in self._links.values() for edge in edges]
        changes = Bulk(
            created=created, saved=saved, deleted=list(self._deleted), linked=linked, unlinked=self._unlinks
        )
        self._put, self._deleted, self._links, self._unlinks = {}, set(), {}, []
        if any(changes.values()):
            self.tx.journal.note(_changed_ids(changes), changes["deleted"])
            await self.tx.send("rows/save", changes=changes)

    def _update_edges(self, row: Row, stored: Row | None) -> None:
        old = stored.edges() if stored else {}
        for kind, targets in row.edges().items():
            if targets == old.get(kind):
                continue
            if row.id not in self._new:
                self.unlink(row.id, kind)
            for target, properties in targets.items():
                if target:
                    self.link(row.id, kind, target, **properties)

    def _log_is_behind(self) -> bool:
        change = self.change
        return not self._begun or (len(change.ids), change.revokes) != (len(self._logged), self.revokes)

    def _log(self, row: Row | None) -> None:
        if row is not None and (part := row.part):
            self._logged.add((row.id, part))

    async def save_learned(self) -> None:
        """Copy what the libraries have learned into rows."""
        for scope, library in self._libraries.items():
            for template in library.templates.values():
                if row := await self.template(scope, template.id):
                    row.guard = template.guard
            for seen in library.contexts.values():
                context = self.rows.get(context_id(seen.id))
                if not (isinstance(context, Context) and context.seen is seen):
                    self.put(
                        Context(
                            id=context_id(seen.id),
                            tenant=self.tenant,
                            scope=scope,
                            template_id=seen.template,
                            seen=seen,
                        )
                    )


def _changed_ids(changes: Bulk) -> Iterator[str]:
    yield from (row["id"] for row in (*changes["created"], *changes["saved"]))
    yield from (edge["source"] for edge in (*changes["linked"], *changes["unlinked"]))
    yield from (edge["target"] for edge in changes["linked"])


def _update(row: Row, stored: Row | None) -> dict[str, Any]:
    # If a transaction sets a node's id again and then deletes it, Neo4j's index still finds the deleted node,
    # and a later MERGE in that transaction stores nothing.
    properties = row.properties(stored)
    properties.pop("id", None)
    return {"id": row.id, "properties": properties}


def context_id(seen_id: str) -> str:
    return derived_id("context", seen_id)
