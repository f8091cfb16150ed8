"""A change of state."""

from datetime import datetime

import strawberry
from strawberry import ID, Private

from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.scalars import JSON, moment
from wellworn.graph.nodes import patterns as stored_patterns


@strawberry.type(description="A change of a pattern's state or, where `templateId` is set, of a template's.")
class Event:
    row: Private[stored_patterns.Event]

    id: ID = of("row.id")
    pattern_id: ID = of("row.pattern_id")
    template_id: ID | None = of("row.template_id")
    namespace: str | None = of("row.namespace", "The template's namespace.")
    was: str = of("row.was")
    state: str = of("row.state")
    reason: str = of("row.reason")

    @strawberry.field
    def at(self) -> datetime:
        return moment(self.row.at)

    @resolver(description="The figures on which it was decided.")
    def figures(self) -> JSON:
        return dict(zip(self.row.figure_names, self.row.figure_values, strict=True))
