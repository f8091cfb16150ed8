"""A recall, or its preview."""

from datetime import datetime
from enum import Enum
from functools import partial

import strawberry
from strawberry import ID, Private

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.scalars import moment
from wellworn.api.graphql.types.impl import Impl
from wellworn.api.graphql.types.paging import Connection, paged
from wellworn.graph.nodes.recalls import Target
from wellworn.graph.operations.removal import recall

strawberry.enum(Target, name="RecallTarget")


@strawberry.enum(description="A recall holds from RECOUNTING on. UNDOING and RECOUNTING end by themselves.")
class RecallState(Enum):
    PREVIEW = "PREVIEW"
    RECOUNTING = "RECOUNTING"
    APPLIED = "APPLIED"
    UNDOING = "UNDOING"
    UNDONE = "UNDONE"


@strawberry.type(
    description="All that descends from a run, a pattern, a dependency, an actor or an evaluator."
)
class Recall:
    report: Private[recall.Report]

    id: ID = of("report.recall.id", "`preview` for a preview, which is not stored.")
    target: Target = of("report.recall.target")
    subject: str = of("report.recall.subject", "The id of the run or pattern, or the name.")
    namespace: str = of("report.recall.origin")
    reach: str = of("report.recall.namespace", "Descendants are recalled throughout this namespace.")
    reason: str = of("report.recall.reason")
    key_id: ID = of("report.recall.key_id", "The key that made it.")
    pattern_count: int = of("report.recall.pattern_count")
    impl_count: int = of("report.recall.impl_count", "How many artifacts it lists.")

    @strawberry.field
    def state(self) -> RecallState:
        row = self.report.recall
        if row.id == recall.PREVIEW:
            return RecallState.PREVIEW
        if row.undone_at:
            return RecallState.UNDOING if row.pending else RecallState.UNDONE
        return RecallState.RECOUNTING if row.pending else RecallState.APPLIED

    @resolver(description="How many of the artifacts are rejected runs.")
    async def rejected_count(self, info: Info) -> int:
        return await recall.rejected_count(info.context.caller, self.report)

    @resolver(description="How many of the artifacts the recount has passed. Patterns are rebuilt after it.")
    async def recounted(self, info: Info) -> int:
        return await recall.recounted(info.context.caller, self.report.recall)

    @resolver(description="Other recalls in force of the same subject. Undoing this one leaves them.")
    async def overlapping_ids(self, info: Info) -> list[ID]:
        return list(map(ID, await recall.overlapping(info.context.caller, self.report.recall)))

    @strawberry.field
    def at(self) -> datetime:
        return moment(self.report.recall.at)

    @strawberry.field
    def undone_at(self) -> datetime | None:
        undone_at = self.report.recall.undone_at
        return moment(undone_at) if undone_at else None

    @resolver(
        description="The runs to regenerate, rejected ones included, newest first. To page a preview, ask for it again."
    )
    async def artifacts(self, info: Info, first: int = 100, after: str | None = None) -> Connection[Impl]:
        fetch = partial(recall.artifacts, info.context.caller, self.report)
        return await paged(fetch, first, after, position=lambda row: row.seq, node=lambda row: Impl(row=row))
