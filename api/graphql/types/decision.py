"""The result of a match."""

import strawberry
from strawberry import ID, Private

from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.scalars import JSON
from wellworn.api.graphql.types.impl import File, Impl
from wellworn.api.graphql.types.pattern import Constraint, Pattern
from wellworn.api.graphql.types.template import Template
from wellworn.core.policy import Zone
from wellworn.core.work import Primitive
from wellworn.graph.matching import borrowing, context, decision, explanation, scaffold, seeds
from wellworn.graph.matching.constraints import checked_constraints
from wellworn.graph.matching.lacking import lacking
from wellworn.graph.operations import scoring


@strawberry.type
class CheckedConstraint(Constraint):
    passed: bool


@strawberry.type(description="A pattern scored for one piece of work.")
class Seed:
    seed: Private[context.Seed]
    decided: Private[decision.Decision]

    trial: bool = of(
        "seed.scored.trial", "A candidate under the seed threshold, offered so that it can gather evidence."
    )
    score: float = of("seed.scored.score")
    constraint_satisfaction: float = of("seed.scored.constraint_satisfaction")
    promotion_state_weight: float = of("seed.scored.promotion_state_weight")
    convention_match_bonus: float = of("seed.scored.convention_match_bonus")
    historical_success_rate: float = of("seed.scored.historical_success_rate")

    @strawberry.field
    def pattern(self) -> Pattern:
        return Pattern(row=self.seed.pattern)

    @resolver(
        description="What the runs behind the seed share under this work's flags, in this work's names."
    )
    async def signature(self) -> JSON:
        return await seeds.signature_of(self.decided.context, self.seed)

    @resolver(description="The signature as compact stub code, for a prompt.")
    async def outline(self) -> str:
        return seeds.outline_of(self.seed, await seeds.signature_of(self.decided.context, self.seed))

    @strawberry.field
    def constraints(self) -> list[CheckedConstraint]:
        return [
            CheckedConstraint(**checked) for checked in checked_constraints(self.decided.context, self.seed)
        ]


@strawberry.type
class Step:
    op: str
    primitive: Primitive
    args: JSON | None
    parallel: bool = strawberry.field(description="Whether it belongs to one model call with the next step.")


@strawberry.type(description="A template bound to one piece of work.")
class Outcome:
    proposal: Private[context.Proposal]
    decided: Private[decision.Decision]

    pattern_id: ID = of("proposal.pattern.id")
    observations: int = of("proposal.template.observations")
    confidence: float = of(
        "proposal.confidence", "The estimated chance that the model would give this answer."
    )
    complete: bool = of(
        "proposal.outcome.complete", "False while results are needed: take the steps, and match again."
    )
    steps: list[Step] = of("proposal.outcome.steps")
    output: JSON | None = of("proposal.outcome.output")
    files: list[File] = of("proposal.outcome.files")

    @strawberry.field
    def id(self) -> ID:
        return ID(self.decided.outcome_id(self.proposal))

    @strawberry.field
    def template(self) -> Template:
        return Template(row=self.proposal.template)


@strawberry.type(description="Whole files to start from, made of the project's nearest accepted runs.")
class Scaffold:
    built: Private[scaffold.Scaffold]

    id: ID = of(
        "built.id", "A signed token. List it in the `followed` of a run that starts from these files."
    )
    files: list[File] = of("built.files")

    @resolver(name="from", description="The ids of the runs that it came from, nearest first.")
    def sources(self) -> list[ID]:
        return list(map(ID, self.built.sources))


@strawberry.type(description="The answer that Wellworn had for one model call of a run.")
class WithheldAnswer:
    withheld: Private[scoring.WithheldAnswer]

    position: int = of("withheld.position", "How many steps the thread had taken.")
    audit: bool = of("withheld.audit")
    agreed: bool = of("withheld.agreed", "Whether the run gave the very same answer.")
    complete: bool = of("withheld.outcome.complete")
    steps: list[Step] = of("withheld.outcome.steps")
    output: JSON | None = of("withheld.outcome.output")
    files: list[File] = of("withheld.outcome.files")


@strawberry.type
class LevelTried:
    level: decision.Level
    matched: bool
    detail: str


@strawberry.type
class Explanation:
    decided: Private[decision.Decision]

    @resolver(
        description="Each match level that was tried, down to the one that decided.",
        graphql_type=list[LevelTried],
    )
    async def levels(self) -> list[explanation.LevelTried]:
        return await explanation.attempts(self.decided)

    @resolver(description="The pattern that scored best, where none became the seed.")
    def nearest_miss(self) -> Seed | None:
        miss = explanation.nearest_miss(self.decided.context)
        return Seed(seed=miss, decided=self.decided) if miss else None


@strawberry.type
class Decision:
    decided: Private[decision.Decision]

    id: ID = of("decided.id", "A signed token. List it in the `followed` of the run.")
    zone: Zone = of("decided.zone")
    level: decision.Level = of("decided.level")
    reason: str = of("decided.reason")
    audit: bool = of("decided.audit", "Whether a replay is withheld: call your model, and record the run.")

    @resolver(
        name="lacking", description="Why this work does not replay. The first line names the main cause."
    )
    def causes(self) -> list[str]:
        return lacking(self.decided)

    @strawberry.field
    def pattern(self) -> Pattern | None:
        row = self.decided.pattern
        return Pattern(row=row) if row else None

    @strawberry.field
    async def pattern_seed(self) -> Seed | None:
        context = self.decided.context
        if self.decided.replay:  # A match that replays has not checked its seed's grant.
            await borrowing.check_shared_seed(context)
        return Seed(seed=context.seed, decided=self.decided) if context.seed else None

    @resolver(description="Set only in the REPLAY zone.")
    def replay(self) -> Outcome | None:
        replay = self.decided.replay
        return Outcome(proposal=replay, decided=self.decided) if replay else None

    @resolver(description="To verify before use, best first.")
    def drafts(self) -> list[Outcome]:
        return [Outcome(proposal=draft, decided=self.decided) for draft in self.decided.drafts]

    @resolver(
        name="scaffold",
        description="Set, outside audits, if the project has an accepted run with files of this node type.",
    )
    async def scaffold_files(self) -> Scaffold | None:
        built = await scaffold.scaffold_of(self.decided)
        return Scaffold(built=built) if built else None

    @resolver(description="The nearest accepted runs, in the EXPLORE zone.")
    async def precedents(self) -> list[Impl]:
        return [Impl(row=row) for row in await self.decided.precedents()]

    @strawberry.field
    def explain(self) -> Explanation:
        return Explanation(decided=self.decided)
