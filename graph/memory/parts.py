"""The parts of the in-memory index. Each is loaded when first needed, and kept current from the change log."""

from collections.abc import Iterable, Sequence
from contextlib import aclosing
from typing import ClassVar

from wellworn.core import templates
from wellworn.core.nearest import MemberIndex
from wellworn.core.ranking import Candidate, Ranking
from wellworn.core.vectors import VectorIndex
from wellworn.graph.memory.held_run import HeldRun
from wellworn.graph.storage.database import Database
from wellworn.graph.storage.ledgers import Question, Wording, wordings_part
from wellworn.graph.storage.patterns import PatternTemplate, PromotionState, shelf_part
from wellworn.graph.storage.rows import Row
from wellworn.graph.storage.templates import Context, Template, scope_part
from wellworn.graph.turns import read_ahead

_RANKED_AT_ONCE = 2_000
_SAMPLED_PATTERNS = 8
_SEEDING_STATES = {
    False: [PromotionState.VALIDATED, PromotionState.PROMOTED],
    True: [PromotionState.CANDIDATE, PromotionState.VALIDATED, PromotionState.PROMOTED],
}
"""By whether the match is in development."""


class Part:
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


class Scope(Part):
    """The content of one project and environment: templates, their contexts, and disputed work."""

    def __init__(self, scope: str) -> None:
        super().__init__(scope_part(scope))
        self.library = templates.Library()
        self.disputed: dict[str, Question] = {}

    def template(self, template_id: str) -> Template | None:
        row = self.rows.get(template_id)
        return row if isinstance(row, Template) else None

    def put(self, row: Row) -> None:
        if isinstance(row, Template):
            self.library.put_template(templates.Template(id=row.id, program=row.program, guard=row.guard))
        elif isinstance(row, Context):
            self.library.put_context(row.seen)
        elif isinstance(row, Question):
            self.disputed[row.id] = row

    def drop(self, row: Row) -> None:
        if isinstance(row, Template):
            self.library.remove_template(row.id)
        elif isinstance(row, Context):
            self.library.remove_context(row.seen.id)
        self.disputed.pop(row.id, None)


class Wordings(Part):
    """The vectors of one project and environment that the current model made."""

    most_rows = 250_000

    def __init__(self, scope: str, model: str) -> None:
        super().__init__(wordings_part(scope))
        self.vectors = VectorIndex()
        self._model = model

    async def apply(self, rows: Sequence[Row], gone: Iterable[str]) -> None:
        usable = {r.id: r.vector for r in rows if isinstance(r, Wording) and r.embedded_by == self._model}
        for row_id in [*gone, *(row.id for row in rows if row.id not in usable)]:
            if self.rows.pop(row_id, None):
                self.vectors.remove(row_id)
        new = [(row_id, vector) for row_id, vector in usable.items() if vector and row_id not in self.rows]
        self.vectors.put_many(new)
        self.rows.update((row.id, Row(id=row.id, tenant=row.tenant)) for row in rows if row.id in usable)


class Shelf(Part):
    """The patterns of one tenant, node type and layer, ranked for each mode in use."""

    def __init__(self, db: Database, tenant: str, node_type: str, layer: str) -> None:
        super().__init__(shelf_part(tenant, node_type, layer))
        self.rankings: dict[bool, Ranking] = {}
        self.boundaries: dict[str, set[str]] = {}
        """The copies of shared patterns, by the L3 hash of their work."""
        self.samples: dict[str, tuple[PatternTemplate, list[HeldRun]]] = {}
        """The newest runs of the last few patterns that were seeds, each with the row that they were read for."""
        self._db = db
        self._filter = {"tenant": tenant, "nodeType": node_type, "layer": layer}
        self._members: MemberIndex | None = None

    def pattern(self, pattern_id: str) -> PatternTemplate | None:
        row = self.rows.get(pattern_id)
        return row if isinstance(row, PatternTemplate) else None

    @property
    def weight(self) -> int:
        return len(self.rows) + sum(run.weight for _, runs in self.samples.values() for run in runs)

    def keep_sample(self, pattern: PatternTemplate, runs: list[HeldRun]) -> None:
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
                "patterns/filter", states=states, after=after, limit=_RANKED_AT_ONCE, **self._filter
            )
            ids = [candidate["id"] for candidate in page]
            return ids, ids[-1] if len(ids) == _RANKED_AT_ONCE else None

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


def candidate_of(row: PatternTemplate) -> Candidate:
    return Candidate(
        id=row.id,
        state=row.state.value,
        constraints=row.constraints.checks,
        conventions=row.conventions,
        success=row.success,
        observations=row.observations,
        only=row.only,
    )
