"""A stored run."""

from datetime import datetime
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Annotated

import strawberry
from strawberry import ID, Private

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.scalars import JSON, moment
from wellworn.api.graphql.types.paging import Connection, paged
from wellworn.core import hashing, work
from wellworn.core.evidence.verdicts import Standing, counting
from wellworn.core.namespace import project_of
from wellworn.core.policy import Zone
from wellworn.graph.access import reading
from wellworn.graph.access.caller import Role
from wellworn.graph.nodes import runs as stored_runs
from wellworn.graph.nodes.recalls import Recall
from wellworn.graph.nodes.rows import Row
from wellworn.graph.operations import lineage
from wellworn.graph.operations.lineage import Direction

if TYPE_CHECKING:
    from wellworn.api.graphql.types.lineage import Dependency, Lineage, SpecNode
    from wellworn.api.graphql.types.pattern import Pattern

strawberry.enum(Direction)
LINEAGE = strawberry.lazy("wellworn.api.graphql.types.lineage")


@strawberry.type
class File:
    path: str
    content: str


@strawberry.type(description="A file that gave no signature: in another language, or with a syntax error.")
class FileNote:
    path: str
    reason: str


@strawberry.type
class TakenStep:
    op: str
    primitive: work.Primitive
    args: JSON | None
    result: JSON | None
    parallel: bool = strawberry.field(description="Whether it belonged to one model call with the next step.")


@strawberry.type
class Verdict:
    evaluator: str
    accepted: bool
    conclusive: bool
    reason: str | None
    at: datetime | None


@strawberry.type(description="The intent, a step or the outcome of a run, with its hashes.")
class Record:
    act: str
    clock: int
    op: str
    l0: str
    l1: str
    l2: str
    l3: str


@strawberry.type(
    description="The hashes of a whole run: its identity, its chain at L1 and L2, and its boundary."
)
class Hashes:
    l0: str
    l1: str
    l2: str
    l3: str


@strawberry.type(description="A stored run.")
class Impl:
    row: Private[stored_runs.Impl]
    parsed: Private[work.Run | None] = None

    id: ID = of("row.id")
    namespace: str = of("row.namespace")
    node_type: str = of("row.node_type")
    actor: str = of("row.actor")
    attempts: int = of("row.attempts")
    standing: Standing = of("row.standing")
    zone: Zone | None = of("row.zone", "The weakest zone of the decisions that it followed.")
    pruned: bool = of("row.pruned", "Whether its text, input, steps, output and file contents were dropped.")

    copied_calls: int = of(
        "row.copied_calls", "How many of its calls only copied a replay, a draft or a scaffold."
    )
    evidence: bool = of("row.is_evidence", "Whether it is accepted, and independent or conclusively checked.")

    def run(self, info: Info) -> work.Run:
        """The run's content, which a key that may only record or judge is not shown."""
        info.context.caller.require(Role.READ)
        if self.parsed is None:
            self.parsed = self.row.run()
        return self.parsed

    @strawberry.field
    def accepted(self) -> bool:
        return self.row.standing is Standing.ACCEPTED

    @resolver(description="Whether a recall in force stops it being evidence.")
    def recalled(self) -> bool:
        return bool(self.row.recalls)

    @resolver(
        description="The recalls in force that reach it or one of its verdicts, if the key may see them."
    )
    async def recall_ids(self, info: Info) -> list[ID]:
        ids = self.row.reached_by
        return (
            [ID(row.id) for row in await reading.read(info.context.caller, Recall, ids) if row] if ids else []
        )

    @resolver(description="Whether its only verdicts are its own actor's, which do not count.")
    def self_judged(self) -> bool:
        return bool(self.row.verdicts) and not counting(self.row.verdicts, self.row.actor)

    @resolver(description="Its org and project, as in acme/shop.")
    def project(self) -> str:
        return project_of(self.row.namespace)

    @resolver(description="The paths of its files.")
    def paths(self, info: Info) -> list[str]:
        return [file.path for file in self.run(info).files]

    @strawberry.field
    def at(self) -> datetime:
        return moment(self.row.at)

    @strawberry.field
    def key(self, info: Info) -> str | None:
        return self.run(info).work.key

    @strawberry.field
    def thread(self, info: Info) -> str | None:
        return self.run(info).thread

    @strawberry.field
    def pipeline_run(self, info: Info) -> str | None:
        return self.run(info).pipeline_run

    @strawberry.field
    def text(self, info: Info) -> str | None:
        return self.run(info).work.text

    @strawberry.field
    def input(self, info: Info) -> JSON | None:
        return self.run(info).work.input

    @resolver(name="work", description="All of the work, as a WorkInput.")
    def whole_work(self, info: Info) -> JSON:
        return self.run(info).work.model_dump(by_alias=True)

    @resolver(description="The steps after those of the work.", graphql_type=list[TakenStep])
    def steps(self, info: Info) -> list[work.Step]:
        return self.run(info).steps

    @strawberry.field
    def output(self, info: Info) -> JSON | None:
        return self.run(info).output

    @resolver(graphql_type=list[File])
    def files(self, info: Info) -> list[work.File]:
        return self.run(info).files

    @resolver(description="What produced it, and what its work rests on.")
    def dependencies(self, info: Info) -> list[str]:
        run = self.run(info)
        return sorted({*run.dependencies, *run.work.dependencies})

    @strawberry.field
    def notes(self, info: Info) -> list[FileNote]:
        info.context.caller.require(Role.READ)
        return notes_of(self.row)

    @resolver(description="Every verdict, in the order of arrival.", graphql_type=list[Verdict])
    def verdicts(self, info: Info) -> list[work.Verdict]:
        info.context.caller.require(Role.READ)
        return self.row.verdicts

    @strawberry.field
    def records(self, info: Info) -> list[Record]:
        return [
            Record(
                act=r.act,
                clock=r.clock,
                op=r.effect.op,
                l0=r.l0,
                l1=r.effect.hash(1),
                l2=r.effect.hash(2),
                l3=r.effect.hash(3),
            )
            for r in hashing.records(self.run(info))
        ]

    @strawberry.field
    def hashes(self, info: Info) -> Hashes:
        run = self.run(info)
        records = hashing.records(run)
        l1, l2 = (hashing.chain((record.effect for record in records), level) for level in (1, 2))
        return Hashes(l0=records[-1].l0, l1=l1, l2=l2, l3=hashing.work_hash(run.work, 3))

    @resolver(description="The pattern for which it is evidence.")
    async def pattern(
        self, info: Info
    ) -> Annotated["Pattern", strawberry.lazy("wellworn.api.graphql.types.pattern")] | None:
        return await _pattern(info, self.row.pattern_id)

    @resolver(description="The pattern that it was seeded, drafted or replayed from.")
    async def seeded_by(
        self, info: Info
    ) -> Annotated["Pattern", strawberry.lazy("wellworn.api.graphql.types.pattern")] | None:
        return await _pattern(info, self.row.seed_id)

    @strawberry.field
    async def spec_node(self, info: Info) -> Annotated["SpecNode", LINEAGE] | None:
        return next(iter(await lineage_types().targets(info, self.row, stored_runs.SpecNode)), None)

    @strawberry.field
    async def depends_on(self, info: Info) -> list[Annotated["Dependency", LINEAGE]]:
        found: list[Dependency] = await lineage_types().targets(info, self.row, stored_runs.Dependency)
        return found

    @resolver(name="lineage")
    async def walk(
        self, info: Info, direction: Direction = Direction.BOTH, depth: int = 10, limit: int = 100
    ) -> Annotated["Lineage", LINEAGE]:
        found: Lineage = await lineage_types().walk(info, self.row.id, direction, depth, limit)
        return found


def lineage_types() -> ModuleType:
    """Imported late, as its types refer back to runs and patterns."""
    return import_module("wellworn.api.graphql.types.lineage")


async def runs_of(info: Info, row: Row, first: int, after: str | None) -> Connection[Impl]:
    fetch = partial(lineage.runs_of, info.context.caller, row)
    return await paged(fetch, first, after, position=lambda run: run.seq, node=lambda run: Impl(row=run))


def notes_of(row: stored_runs.Impl) -> list[FileNote]:
    return [FileNote(path=path, reason=reason) for path, reason in row.notes]


async def load_impl(info: Info, impl_id: str | None) -> Impl | None:
    row = await info.context.load(stored_runs.Impl, impl_id)
    return Impl(row=row) if row else None


async def _pattern(info: Info, pattern_id: str | None) -> "Pattern | None":
    from wellworn.api.graphql.types.pattern import load_pattern  # The two types refer to each other.

    return await load_pattern(info, pattern_id)
