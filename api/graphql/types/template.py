"""A template, with its progress toward replay."""

from datetime import datetime

import strawberry
from strawberry import ID, Private

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.scalars import JSON, moment
from wellworn.api.graphql.types.advice import Advice
from wellworn.core.evidence import criteria
from wellworn.core.templates.paths import named
from wellworn.graph.access import reading
from wellworn.graph.nodes import templates as stored_templates
from wellworn.graph.operations.reports import advice


@strawberry.type(description="One of C1 to C4, as a figure against its threshold.")
class Criterion:
    code: str
    name: str
    value: float
    threshold: float
    at_most: bool = strawberry.field(description="Whether the value must stay under the threshold.")
    met: bool


@strawberry.type
class Hole:
    name: str


@strawberry.type(description="A pattern's literal outcome with holes, in one project and environment.")
class Template:
    row: Private[stored_templates.Template]

    id: ID = of("row.id")
    pattern_id: ID = of("row.pattern_id")
    namespace: str = of("row.scope")
    state: stored_templates.TemplateState = of("row.state")
    observations: int = of("row.observations")
    audits: int = of("row.audits")
    failed_audits: int = of("row.failed_audits")
    wrong_replay_bound: float = of(
        "row.wrong_replay_bound", "The 95% upper bound on its share of wrong replays, from its audits."
    )

    @strawberry.field
    def founded_at(self) -> datetime:
        return moment(self.row.founded_at)

    @resolver(description="Its steps, output and files, with each hole marked as ⟦name⟧.")
    def outcome(self) -> JSON:
        return self.row.program.show()

    @strawberry.field
    def holes(self) -> list[Hole]:
        return [Hole(name=named(path)) for path in self.row.program.holes]

    @resolver(
        description="Whether it gives no drafts, after a rejection or a failed audit, until a run agrees with it."
    )
    def suspended(self) -> bool:
        return bool(self.row.rejections or self.row.contradictions)

    @resolver(name="criteria", graphql_type=list[Criterion])
    async def figures(self, info: Info) -> list[criteria.Criterion]:
        return await reading.criteria(info.context.caller, self.row, self.row.scope)

    @resolver(
        description="Why it gives no strict replay in its namespace. Empty if it replays the work that it has had.",
        graphql_type=list[Advice],
    )
    async def obstacles(self, info: Info) -> list[advice.Advice]:
        return await advice.template_obstacles(info.context.caller, self.row)

    @resolver(description="Whether C1 to C4 hold now.")
    async def crystallized(self, info: Info) -> bool:
        return await reading.is_crystallized(info.context.caller, self.row, self.row.scope)
