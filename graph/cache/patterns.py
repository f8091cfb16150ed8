"""The cached patterns of one node type, with their ranking."""

from collections.abc import Iterable, Sequence
from contextlib import aclosing

from wellworn.core.patterns.nearest import MemberIndex
from wellworn.core.patterns.ranking import Ranking, SeedCandidate
from wellworn.graph.cache.cached_run import CachedRun
from wellworn.graph.cache.partition import CachePartition
from wellworn.graph.database.connection import Database
from wellworn.graph.event_loop import read_ahead
from wellworn.graph.nodes.patterns import PatternTemplate, PromotionState, patterns_part
from wellworn.graph.nodes.rows import Row

_RANKING_PAGE = 2_000


_SAMPLED_PATTERNS = 8


_SEEDING_STATES = {
    False: [PromotionState.VALIDATED, PromotionState.PROMOTED],
    True: [PromotionState.CANDIDATE, PromotionState.VALIDATED, PromotionState.PROMOTED],
}
"""The states in which a pattern may seed work, keyed by whether the match is in development mode."""


class PatternCache(CachePartition):
    """The patterns of one tenant, node type and layer, ranked for each mode in use."""

    def __init__(self, db: Database, tenant: str, node_type: str, layer: str) -> None:
        super().__init__(patterns_part(tenant, node_type, layer))
        self.rankings: dict[bool, Ranking] = {}
        self.boundaries: dict[str, set[str]] = {}
        """The copies of shared patterns, by the L3 hash of their work."""
        self.samples: dict[str, tuple[PatternTemplate, list[CachedRun]]] = {}
        """The newest runs of the last few patterns used as seeds, each with the pattern's row when they were
        read.
        """
        self._db = db
        self._filter = {"tenant": tenant, "nodeType": node_type, "layer": layer}
        self._members: MemberIndex | None = None

    def pattern(self, pattern_id: str) -> PatternTemplate | None:
        row = self.rows.get(pattern_id)
        return row if isinstance(row, PatternTemplate) else None

    @property
    def weight(self) -> int:
        return super().weight + sum(run.weight for _, runs in self.samples.values() for run in runs)

    def keep_sample(self, pattern: PatternTemplate, runs: list[CachedRun]) -> None:
        self.samples.pop(pattern.id, None)
        if self.pattern(pattern.id) is pattern:
            self.samples = dict([*self.samples.items(), (pattern.id, (pattern, runs))][-_SAMPLED_PATTERNS:])

    @property
    def members(self) -> MemberIndex:
        """Built when the first run with a signature needs its nearest pattern."""
        if self._members is None:
            self._members = MemberIndex()
            for row in self.rows.values():
                self.put(row)
        return self._members

    def put(self, row: Row) -> None:
        if not isinstance(row, PatternTemplate):
            return
        if (sample := self.samples.get(row.id)) and row.observations < sample[0].observations:
            del self.samples[row.id]  # It may hold an erased run.
        if row.terms and row.terms.boundary:
            self.boundaries.setdefault(row.terms.boundary, set()).add(row.id)
        if self._members is not None and row.code and not row.origin_id:
            self._members.put(row.id, row.code_signature().members)

    def drop(self, row: Row) -> None:
        self.samples.pop(row.id, None)
        for index in (*self.rankings.values(), self._members):
            if index is not None:
                index.remove(row.id)

    async def apply(self, rows: Sequence[Row], gone: Iterable[str]) -> None:
        ids = [row.id for row in rows]
        for old in map(self.pattern, [*ids, *(gone := list(gone))] if self.boundaries else ()):
            if old and old.terms:
                self.boundaries.get(old.terms.boundary or "", set()).discard(old.id)
        await super().apply(rows, gone)
        for development in self.rankings:
            self._rank(self.rankings[development], ids, _SEEDING_STATES[development])

    async def add_ranking(self, development: bool) -> None:
        """Rank the patterns that `patterns/filter` selects. Later changes reach the ranking by `apply`."""
        ranking, states = Ranking(), _SEEDING_STATES[development]

        async def page_after(after: str) -> tuple[list[str], str | None]:
            page = await self._db.run(
                "patterns/filter", states=states, after=after, limit=_RANKING_PAGE, **self._filter
            )
            ids = [candidate["id"] for candidate in page]
            return ids, ids[-1] if len(ids) == _RANKING_PAGE else None

        async with aclosing(read_ahead(page_after, "")) as pages:
            async for ids in pages:
                self._rank(ranking, ids, states)
        self.rankings[development] = ranking

    def _rank(self, ranking: Ranking, ids: list[str], states: list[PromotionState]) -> None:
        candidates = []
        for pattern_id in ids:
            if (row := self.pattern(pattern_id)) and row.usable and row.state in states:
                candidates.append(candidate_of(row))
            else:
                ranking.remove(pattern_id)
        ranking.put(*candidates)


def candidate_of(row: PatternTemplate) -> SeedCandidate:
    return SeedCandidate(
        id=row.id,
        state=row.state.value,
        constraints=row.constraints.checks,
        conventions=row.conventions,
        success=row.success,
        observations=row.observations,
        only=row.only,
    )
