"""One worker's cache of one tenant, as of one revision (the tenant's write counter)."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import aclosing
from time import monotonic
from typing import Any, TypeVar, cast

from wellworn.core.policy import Settings
from wellworn.graph.cache.file_runs import FileRunCache
from wellworn.graph.cache.measurement import MeasurementCache
from wellworn.graph.cache.partition import CachePartition
from wellworn.graph.cache.patterns import PatternCache
from wellworn.graph.cache.policies import Policies
from wellworn.graph.cache.questions import QuestionCache
from wellworn.graph.cache.templates import TemplateCache
from wellworn.graph.cache.vectors import VectorCache
from wellworn.graph.database.connection import Database
from wellworn.graph.event_loop import read_ahead
from wellworn.graph.nodes.changes import CHANGES_KEPT, Change, change_id
from wellworn.graph.nodes.examples import measurement_part
from wellworn.graph.nodes.patterns import patterns_part
from wellworn.graph.nodes.policies import PolicySettings, Review, review_id
from wellworn.graph.nodes.precedents import wordings_part
from wellworn.graph.nodes.questions import questions_part
from wellworn.graph.nodes.rows import Properties, Row, resident_part, revive
from wellworn.graph.nodes.runs import file_runs_part
from wellworn.graph.nodes.shared import Origin
from wellworn.graph.nodes.templates import scope_part

P = TypeVar("P", bound=CachePartition)
R = TypeVar("R", bound=Row)

_PAGE = 2_000
_ROWS_PER_YIELD = 100
# Neo4j does not make a commit visible atomically, so a reader may see a new revision before all of its rows.
# Each poll therefore rereads another worker's newest revision for this long.
REREAD_SECONDS = 1.5


class ResidentCache(CachePartition):
    """The small rows that every request of a tenant may need: policy, trust, and for the root, keys."""

    def __init__(self, tenant: str) -> None:
        super().__init__(resident_part(tenant))
        self.settings: dict[str, Settings] = {}
        self.receivers: dict[str, set[str]] = {}
        """For each namespace that has received shared patterns or templates, the ids of their Origins."""

    def put(self, row: Row) -> None:
        if isinstance(row, PolicySettings):
            self.settings = self.settings | {row.namespace: row.settings}
        elif isinstance(row, Origin):
            self.drop(row)
            if row.patterns or row.templates:
                self.receivers.setdefault(row.into, set()).add(row.id)

    def drop(self, row: Row) -> None:
        if isinstance(row, PolicySettings):
            self.settings = {name: own for name, own in self.settings.items() if name != row.namespace}
        elif isinstance(row, Origin) and row.into in self.receivers:
            self.receivers[row.into].discard(row.id)
            if not self.receivers[row.into]:
                del self.receivers[row.into]


class TenantCache:
    def __init__(self, db: Database, tenant: str, root: "TenantCache | None") -> None:
        self.tenant = tenant
        self.revision = -1
        self.target = 0
        """The newest revision known to exist. Nothing is served from an older one."""
        self.parts: dict[str, CachePartition] = {}
        self.residents = ResidentCache(tenant)
        self.used_at = monotonic()
        self.locks = 0
        """How many of this worker's writes hold the tenant's lock, or are committing."""
        self.last_sums: list[str] = []
        """The ids of some analytics sums that the last write changed. The next write prefetches them."""
        self.committing: asyncio.Future[None] | None = None
        """Pending from the start of this worker's own commit until that is applied here, or has failed."""
        self._db = db
        self._root = root or self
        self._lock = asyncio.Lock()
        self._reread_until = 0.0
        self._reread = False
        self._policies = Policies({})
        self._policy_sources = (self._root.residents.settings, self.residents.settings)

    @property
    def behind(self) -> bool:
        return self.revision < self.target or self._reread

    @property
    def policies(self) -> Policies:
        root, own = self._root.residents.settings, self.residents.settings
        if self._policy_sources[0] is not root or self._policy_sources[1] is not own:
            self._policy_sources = (root, own)
            self._policies = Policies(root | own)
        return self._policies

    def resident(self, kind: type[R], row_id: str | None) -> R | None:
        row = self.residents.rows.get(row_id or "")
        return row if isinstance(row, kind) else None

    @property
    def has_cold(self) -> bool:
        review = self.resident(Review, review_id(self.tenant))
        return bool(review and review.has_cold)

    async def scope(self, scope: str) -> TemplateCache:
        return await self.part(scope_part(scope), lambda: TemplateCache(scope))

    async def wordings(self, scope: str, model: str) -> VectorCache:
        return await self.part(wordings_part(scope), lambda: VectorCache(scope, model))

    async def questions(self, scope: str) -> QuestionCache:
        return await self.part(questions_part(scope), lambda: QuestionCache(self._db, scope))

    async def measurement(self, measurement_id: str) -> MeasurementCache:
        return await self.part(measurement_part(measurement_id), lambda: MeasurementCache(measurement_id))

    async def pattern_cache(
        self, node_type: str, layer: str, development: bool | None = None
    ) -> PatternCache:
        """Return the patterns of a node type and layer.

        If `development` is given, also build that mode's ranking.
        """
        name = patterns_part(self.tenant, node_type, layer)
        pattern_cache = await self.part(name, lambda: PatternCache(self._db, self.tenant, node_type, layer))
        if development is not None and development not in pattern_cache.rankings:
            async with self._lock:
                if development not in pattern_cache.rankings:
                    await pattern_cache.add_ranking(development)
        return pattern_cache

    async def examples(self, scope: str, node_type: str, layer: str) -> FileRunCache:
        name = file_runs_part(scope, node_type, layer)
        if isinstance(held := self.parts.get(name), FileRunCache) and held.depleted:
            del self.parts[name]
        return await self.part(name, lambda: FileRunCache(name))

    def cached_for_match(
        self, scope: str, node_type: str, layer: str, development: bool
    ) -> tuple[TemplateCache, PatternCache, FileRunCache] | None:
        """The partitions that a match needs, or None unless all are in memory."""
        content = self.parts.get(scope_part(scope))
        pattern_cache = self.parts.get(patterns_part(self.tenant, node_type, layer))
        examples = self.parts.get(file_runs_part(scope, node_type, layer))
        if not (
            isinstance(content, TemplateCache)
            and isinstance(pattern_cache, PatternCache)
            and development in pattern_cache.rankings
        ):
            return None
        if not isinstance(examples, FileRunCache) or examples.depleted:
            return None
        content.used_at = pattern_cache.used_at = examples.used_at = self.used_at
        return content, pattern_cache, examples

    async def part(self, name: str, make: Callable[[], P]) -> P:
        if name not in self.parts:
            async with self._lock:
                if name not in self.parts:
                    self.parts[name] = await self._load(make())
        part = self.parts[name]
        part.used_at = monotonic()
        return cast(P, part)

    async def _load(self, part: P) -> P:
        if isinstance(part, FileRunCache):
            await part.load(self._db)
            return part

        async def page_after(row_id: str) -> tuple[list[Properties], str | None]:
            page = await self._db.run("rows/part", part=part.name, after=row_id, limit=_PAGE)
            more = page and (part.max_rows is None or len(part.rows) + len(page) < part.max_rows)
            return page, page[-1]["id"] if more else None

        async with aclosing(read_ahead(page_after, "")) as pages:
            async for page in pages:
                known: dict[Any, Any] = {}
                for start in range(0, len(page), _ROWS_PER_YIELD):
                    await part.apply(
                        [revive(node, known) for node in page[start : start + _ROWS_PER_YIELD]], ()
                    )
                    await asyncio.sleep(0)
                part.complete = len(page) < _PAGE
        return part

    def polled(self, revision: int, sent_at: float) -> None:
        self.target = max(self.target, revision)
        if self._reread_until:
            self._reread = True
            if sent_at > self._reread_until:
                self._reread_until = 0.0

    async def rewind(self, revision: int) -> None:
        """Force a full reload, because the database's revision went backwards, as after a restore."""
        async with self._lock:
            self.revision, self.target = -1, revision

    async def catch_up(self, *, locked: bool = False) -> None:
        """Apply changes up to `target`.

        `locked` means that the caller holds the tenant's lock, so no commit is partly visible.
        """
        if self.committing and not (
            locked or self.committing.done()
        ):  # Wait for our own commit, which applies its rows without reading them back.
            await asyncio.wait([self.committing], timeout=REREAD_SECONDS)
        async with self._lock:
            self._reread |= locked and bool(self._reread_until)
            while self.behind:
                target, reread, self._reread = self.target, self._reread, False
                try:
                    if self.revision < 0 or not await self._replay_log(
                        max(1, self.revision + 1 - reread), target
                    ):
                        self.residents, self.parts = await self._load(ResidentCache(self.tenant)), {}
                except BaseException:
                    self._reread = reread
                    raise
                if locked:
                    self._reread_until = 0.0
                elif target > max(0, self.revision):
                    self._reread_until = monotonic() + REREAD_SECONDS
                self.revision = target

    async def _replay_log(self, first: int, last: int) -> bool:
        """Apply the logged changes from revision `first` to `last`.

        Return False if any is missing from the log.
        """
        revisions = range(first, last + 1)
        if len(revisions) > CHANGES_KEPT:
            return False
        deadline = monotonic() + REREAD_SECONDS
        while True:
            log = await self._read([change_id(self.tenant, revision) for revision in revisions])
            changes = [row for row in log.values() if isinstance(row, Change) and row.revision in revisions]
            missing = set(revisions) - {change.revision for change in changes}
            # The newest change may not be visible yet. Treating that as a gap would reload the whole tenant.
            if missing != {last} or monotonic() > deadline:
                break
            await asyncio.sleep(0.02)
        if missing:
            return False
        entries = {entry for change in changes for entry in zip(change.ids, change.parts, strict=True)}
        held = [(row_id, part) for row_id, part in entries if self._cached_partition(part)]
        await self._apply(held, await self._read([row_id for row_id, _ in held]))
        return True

    async def committed(self, change: Change, rows: Mapping[str, Row]) -> None:
        """Apply this worker's own committed write, without reading its rows back."""
        async with self._lock:
            try:
                if self.revision == change.revision - 1:
                    await self._apply(zip(change.ids, change.parts, strict=True), rows)
                    self.revision = change.revision
            finally:
                self.target = max(self.target, change.revision)

    def holds(self, *parts: CachePartition) -> bool:
        """Whether these partitions are still cached.

        One that was evicted or reloaded gets no more updates.
        """
        return all(self.parts.get(part.name) is part for part in parts)

    def _cached_partition(self, name: str) -> CachePartition | None:
        return self.residents if name == self.residents.name else self.parts.get(name)

    async def _read(self, ids: Sequence[str]) -> dict[str, Row]:
        rows: dict[str, Row] = {}
        for start in range(0, len(ids), _PAGE):
            page = await self._db.run("rows/read", ids=ids[start : start + _PAGE])
            rows.update((properties["id"], revive(properties)) for properties in page)
        return rows

    async def _apply(self, entries: Iterable[tuple[str, str]], rows: Mapping[str, Row]) -> None:
        changed: dict[str, tuple[list[Row], list[str]]] = defaultdict(lambda: ([], []))
        for row_id, name in entries:
            row = rows.get(row_id)
            if row is not None and row.part == name:
                changed[name][0].append(row)
            else:
                changed[name][1].append(row_id)
        for name, (present, gone) in changed.items():
            if part := self._cached_partition(name):
                await part.apply(present, gone)
