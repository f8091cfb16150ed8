"""The analytics queries, and the stream of state changes."""

from collections.abc import AsyncGenerator
from datetime import datetime
from types import GenericAlias
from typing import Any

import strawberry
from pydantic import BaseModel
from strawberry.experimental import pydantic

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import resolver
from wellworn.core import limits
from wellworn.graph.analytics import figures
from wellworn.graph.operations.reports import analytics, events, savings


def _graphql_type(model: type[BaseModel]) -> Any:
    """The GraphQL type of a model, under its name."""
    description = model.__doc__ and " ".join(model.__doc__.split())
    return pydantic.type(model, all_fields=True, description=description)(type(model.__name__, (), {}))


# A model must be listed before any model that contains it.
_TYPES = {
    model: _graphql_type(model)
    for model in (
        figures.ZoneShares,
        figures.Spending,
        figures.Figures,
        figures.DayFigures,
        figures.NodeTypeFigures,
        figures.PipelineRunFigures,
        figures.PatternSuccess,
        figures.TemplateBound,
        figures.PatternStates,
        figures.TemplateStates,
        figures.StateChange,
        figures.Flywheel,
        figures.NamespaceRuns,
        savings.BudgetSaving,
        savings.MeasuredError,
        savings.NodeTypeSavings,
    )
}


@strawberry.type
class AnalyticsQuery:
    @resolver(
        description="With no namespace, all that the key sees; with no range, all time.",
        graphql_type=_TYPES[figures.Flywheel],
    )
    async def flywheel(
        self,
        info: Info,
        namespace: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> figures.Flywheel:
        span = analytics.Span.parse({"namespace": namespace, "since": since, "until": until})
        return await analytics.flywheel(info.context.caller, span)

    @resolver(
        description="Those that have runs, by name; with `level`, only orgs (1), projects, environments or jobs (4). "
        "`after` takes the last name of the page before.",
        graphql_type=GenericAlias(list, _TYPES[figures.NamespaceRuns]),
    )
    async def namespaces(
        self,
        info: Info,
        within: str | None = None,
        level: int | None = None,
        first: int = limits.PAGE,
        after: str | None = None,
    ) -> list[figures.NamespaceRuns]:
        return await analytics.namespaces(info.context.caller, within, level, after, first)

    @resolver(
        name="savings",
        description="For each node type, what each error budget would save, and the error that audits measured.",
        graphql_type=GenericAlias(list, _TYPES[savings.NodeTypeSavings]),
    )
    async def budget_savings(
        self, info: Info, namespace: str | None = None, node_type: str | None = None, first: int = 20
    ) -> list[savings.NodeTypeSavings]:
        return await savings.savings(info.context.caller, namespace, node_type, first)


@strawberry.type
class Subscription:
    @strawberry.subscription(  # type: ignore[untyped-decorator]
        description="Each state change from now on. It ends when the key is revoked or expires.",
        graphql_type=_TYPES[figures.StateChange],
    )
    async def state_changes(
        self, info: Info, namespace: str | None = None
    ) -> AsyncGenerator[figures.StateChange, None]:
        return await events.follow(info.context.caller, namespace)
