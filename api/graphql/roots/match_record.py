"""The queries and mutations that match work, record runs and judge them."""

import strawberry
from strawberry import ID, Private

from wellworn.api import match_record
from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.inputs import RunInput, VerdictInput, WorkInput
from wellworn.api.graphql.scalars import JSON, Mode
from wellworn.api.graphql.types.decision import Decision, WithheldAnswer
from wellworn.api.graphql.types.impl import FileNote, Impl, notes_of
from wellworn.api.graphql.types.pattern import Pattern
from wellworn.core.work import Verdict
from wellworn.graph.operations import comparison, judge, record


@strawberry.type
class Recorded:
    recorded: Private[record.Recorded]

    extracted: bool = of("recorded.extracted", "Whether the run founded its pattern.")
    duplicate: bool = of("recorded.duplicate")
    structural_delta: float | None = of(
        "recorded.impl.delta", "Its distance from its seed or, without one, from the pattern that it joined."
    )

    @strawberry.field
    def impl(self) -> Impl:
        return Impl(row=self.recorded.impl)

    @strawberry.field
    def pattern(self) -> Pattern | None:
        row = self.recorded.pattern
        return Pattern(row=row) if row else None

    @strawberry.field
    def notes(self) -> list[FileNote]:
        return notes_of(self.recorded.impl)

    @resolver(
        description="For each call that the model answered, what Wellworn would have said. It needs the read role."
    )
    def withheld(self) -> list[WithheldAnswer]:
        return [WithheldAnswer(withheld=one) for one in self.recorded.withheld]


@strawberry.type
class LoopQuery:
    @resolver(
        name="match",
        description="`maxError` is the largest share of replays that may differ from the model's answer, "
        "from 0 to 0.2. A budget in the policy caps it.",
    )
    async def match_one(
        self, info: Info, work: WorkInput, mode: Mode = Mode.PRODUCTION, max_error: float | None = None
    ) -> Decision:
        return Decision(decided=await match_record.match_one(info.context.caller, work, mode, max_error))

    @strawberry.field
    async def match_many(
        self, info: Info, works: list[WorkInput], mode: Mode = Mode.PRODUCTION, max_error: float | None = None
    ) -> list[Decision]:
        decisions = await match_record.match_many(info.context.caller, works, mode, max_error)
        return [Decision(decided=decided) for decided in decisions]

    @resolver(
        description="`matchMany` with its works and decisions as plain JSON, which is many times faster."
    )
    async def match_json(
        self,
        info: Info,
        works: JSON,
        mode: Mode = Mode.PRODUCTION,
        explain: bool = False,
        max_error: float | None = None,
    ) -> JSON:
        return await match_record.match_json(info.context.caller, works, mode, max_error, explain=explain)


@strawberry.type
class LoopMutation:
    @resolver(
        name="record",
        description="All or nothing. A run sent again is reported as a duplicate; "
        "its verdict is applied only if that was never stored.",
    )
    async def record_runs(self, info: Info, runs: list[RunInput]) -> list[Recorded]:
        return [
            Recorded(recorded=recorded)
            for recorded in await match_record.record_many(info.context.caller, runs)
        ]

    @resolver(
        description="`record` with its runs and results as plain JSON, which is many times faster. "
        "`withheld` holds only the answers of audits, unless `compare` is set."
    )
    async def record_json(self, info: Info, runs: JSON, compare: bool = False) -> JSON:
        return await match_record.record_json(info.context.caller, runs, compare=compare)

    @resolver(
        description="States that the run's answer means the same as the one withheld, so that it counts as agreeing. "
        "`position` is the withheld answer's; by default, the run's first."
    )
    async def report_same(self, info: Info, impl_id: ID, position: int | None = None) -> Impl:
        return Impl(row=await comparison.report_same(info.context.caller, impl_id, position))

    @resolver(name="judge")
    async def judge_run(self, info: Info, impl_id: ID, verdict: VerdictInput) -> Impl:
        return Impl(row=await judge.judge(info.context.caller, impl_id, Verdict.parse(verdict, "verdict")))
