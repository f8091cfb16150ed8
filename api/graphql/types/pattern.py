"""A pattern: the structure that accepted runs share."""

from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated

import strawberry
from strawberry import ID, Private

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.scalars import JSON, moment
from wellworn.api.graphql.types.event import Event
from wellworn.api.graphql.types.impl import LINEAGE, Impl, lineage_types, load_impl, runs_of
from wellworn.api.graphql.types.paging import Connection, paged
from wellworn.api.graphql.types.sharing import Origin, origin_of
from wellworn.api.graphql.types.template import Template
from wellworn.core.work import ConstraintType
from wellworn.graph.access import reading
from wellworn.graph.access.audience import Audience
from wellworn.graph.matching.constraints import shown_value
from wellworn.graph.nodes import patterns as stored_patterns
from wellworn.graph.operations.lineage import Direction

if TYPE_CHECKING:
    from wellworn.api.graphql.types.lineage import Lineage


@strawberry.type
class Constraint:
    path: str
    type: ConstraintType
    value: JSON | None = strawberry.field(
        description="Null where it holds another project's text or numbers."
    )
    required: bool


@strawberry.type(description="The structure that accepted runs share. It belongs to a tenant.")
class Pattern:
    row: Private[stored_patterns.PatternTemplate]

    id: ID = of("row.id")
    name: str = of("row.name")
    tenant: str = of("row.tenant")
    node_type: str = of("row.node_type")
    layer: str = of("row.layer")
    state: stored_patterns.PromotionState = of("row.state")
    observations: int = of("row.observations", "Accepted runs that are evidence for it.")
    uses: int = of("row.uses", "Judged runs that it seeded or that joined it, the founding run aside.")
    success_rate: float = of(
        "row.success", "The share of uses that joined it at the first attempt; 0.5 before any."
    )

    @resolver(
        description="In a copy of another's pattern, a value is null unless it is the language or a flag."
    )
    def conventions(self) -> JSON:
        return {key: None if type(value) is dict else value for key, value in self.row.conventions.items()}

    @resolver(description="Set on a copy of what another org, project or peer shares.")
    async def origin(self, info: Info) -> Origin | None:
        return await origin_of(info, self.row)

    @strawberry.field
    def project_count(self) -> int:
        return len(self.row.projects)

    @strawberry.field
    def founded_at(self) -> datetime:
        return moment(self.row.founded_at)

    @strawberry.field
    def signature(self, info: Info) -> JSON | None:
        return Audience.of_key(info.context.caller).with_shown_signature(self.row).describe()

    @strawberry.field
    def constraints(self, info: Info) -> list[Constraint]:
        caller, checks = info.context.caller, self.row.constraints.checks
        return [
            Constraint(path=path, type=c.type, value=shown_value(caller, c), required=c.required)
            for c, path in zip(checks, Audience.of_key(caller).paths(self.row, checks), strict=True)
        ]

    @resolver(description="Whether one of its templates may replay in this namespace.")
    async def crystallized(self, info: Info, namespace: str) -> bool:
        caller = info.context.caller
        for template in await reading.templates_of(caller, self.row, namespace):
            if self.row.live and await reading.is_crystallized(caller, template, namespace):
                return True
        return False

    @resolver(description="Up to 100 of its templates, the crystallized first; in one namespace, or in all.")
    async def templates(self, info: Info, namespace: str | None = None) -> list[Template]:
        return [
            Template(row=row) for row in await reading.templates_of(info.context.caller, self.row, namespace)
        ]

    @strawberry.field
    async def derived_from(self, info: Info) -> Impl | None:
        return await load_impl(info, self.row.founder_id)

    @resolver(description="The accepted runs that are evidence for it, newest first.")
    async def instances(self, info: Info, first: int = 50, after: str | None = None) -> Connection[Impl]:
        fetch = partial(reading.instances, info.context.caller, self.row)
        return await paged(
            fetch, first, after, position=lambda row: row.admitted, node=lambda row: Impl(row=row)
        )

    @resolver(description="The runs that were seeded, drafted or replayed from it, newest first.")
    async def seeded(self, info: Info, first: int = 50, after: str | None = None) -> Connection[Impl]:
        return await runs_of(info, self.row, first, after)

    @strawberry.field
    async def superseded_by(self, info: Info) -> "Pattern | None":
        successors = (await info.context.neighbours.load(self.row.id)).targets
        return next(
            (Pattern(row=row) for row in successors if isinstance(row, stored_patterns.PatternTemplate)), None
        )

    @strawberry.field
    async def supersedes(self, info: Info) -> list["Pattern"]:
        superseded = (await info.context.neighbours.load(self.row.id)).superseded
        return [Pattern(row=row) for row in superseded if isinstance(row, stored_patterns.PatternTemplate)]

    @resolver(name="lineage")
    async def walk(
        self, info: Info, direction: Direction = Direction.BOTH, depth: int = 10, limit: int = 100
    ) -> Annotated["Lineage", LINEAGE]:
        found: Lineage = await lineage_types().walk(info, self.row.id, direction, depth, limit)
        return found

    @resolver(description="Its state changes and those of its templates, newest first.")
    async def history(self, info: Info, first: int = 100) -> list[Event]:
        return [Event(row=row) for row in await reading.history(info.context.caller, self.row, first)]


async def load_pattern(info: Info, pattern_id: str | None) -> Pattern | None:
    row = await info.context.load(stored_patterns.PatternTemplate, pattern_id)
    return Pattern(row=row) if row else None
