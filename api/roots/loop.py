"""The loop: match, record, judge."""

import strawberry
from strawberry import ID, Private

from wellworn.api import plain
from wellworn.api.context import Info
from wellworn.api.fields import of, resolver
from wellworn.api.inputs import RunInput, VerdictInput, WorkInput
from wellworn.api.scalars import JSON, Mode
from wellworn.api.types.decision import Decision
from wellworn.api.types.impl import FileNote, Impl, notes_of
from wellworn.api.types.pattern import Pattern
from wellworn.core.sizes import Allowance, Weighed
from wellworn.core.work import Run, Verdict, Work
from wellworn.graph import judge, match, record
from wellworn.graph.turns import in_turns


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


@strawberry.type
class LoopQuery:
    @resolver(name="match")
    async def match_one(self, info: Info, work: WorkInput, mode: Mode = Mode.PRODUCTION) -> Decision:
        parsed = Work.parse(work, "work")
        return Decision(
            decided=await match.match(info.context.caller, parsed, development=mode is Mode.DEVELOPMENT)
        )

    @strawberry.field
    async def match_many(
        self, info: Info, works: list[WorkInput], mode: Mode = Mode.PRODUCTION
    ) -> list[Decision]:
        parsed = await in_turns(Work.parse_batch(works, "works"))
        decisions = await match.match_many(info.context.caller, parsed, development=mode is Mode.DEVELOPMENT)
        return [Decision(decided=decided) for decided in decisions]

    @resolver(
        description="`matchMany` with its works and decisions as plain JSON, which is many times faster."
    )
    async def match_json(
        self, info: Info, works: JSON, mode: Mode = Mode.PRODUCTION, explain: bool = False
    ) -> JSON:
        parsed = await in_turns(Work.parse_batch(works, "works"))
        decisions = await match.match_many(info.context.caller, parsed, development=mode is Mode.DEVELOPMENT)
        allowance = Allowance()
        return Weighed([allowance.spend(await plain.decision(each, explain=explain)) for each in decisions])


@strawberry.type
class LoopMutation:
    @resolver(
        name="record",
        description="All or nothing. A run sent again is reported as a duplicate; "
        "its verdict is applied only if that was never stored.",
    )
    async def record_runs(self, info: Info, runs: list[RunInput]) -> list[Recorded]:
        parsed = await in_turns(Run.parse_batch(runs, "runs"))
        return [Recorded(recorded=recorded) for recorded in await record.record(info.context.caller, parsed)]

    @resolver(description="`record` with its runs and results as plain JSON, which is many times faster.")
    async def record_json(self, info: Info, runs: JSON) -> JSON:
        parsed = await in_turns(Run.parse_batch(runs, "runs"))
        return await in_turns(map(plain.recorded, await record.record(info.context.caller, parsed)))

    @resolver(name="judge")
    async def judge_run(self, info: Info, impl_id: ID, verdict: VerdictInput) -> Impl:
        return Impl(row=await judge.judge(info.context.caller, impl_id, Verdict.parse(verdict, "verdict")))
