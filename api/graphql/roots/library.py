"""Reading what is stored: runs, patterns, templates and trust."""

from functools import partial

import strawberry
from strawberry import ID

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import resolver
from wellworn.api.graphql.types.impl import Impl, load_impl
from wellworn.api.graphql.types.node_type import NodeType
from wellworn.api.graphql.types.paging import Connection, paged
from wellworn.api.graphql.types.pattern import Pattern, load_pattern
from wellworn.api.graphql.types.template import Template
from wellworn.core.evidence.verdicts import Standing
from wellworn.graph.access import reading
from wellworn.graph.nodes import patterns as stored_patterns
from wellworn.graph.nodes import templates as stored_templates
from wellworn.graph.operations.admin import deprecation
from wellworn.graph.operations.node_types import list_node_types


@strawberry.type
class LibraryQuery:
    @strawberry.field
    async def pattern(self, info: Info, id: ID) -> Pattern | None:
        return await load_pattern(info, id)

    @strawberry.field
    async def impl(self, info: Info, id: ID) -> Impl | None:
        return await load_impl(info, id)

    @strawberry.field
    async def template(self, info: Info, id: ID) -> Template | None:
        row = await info.context.load(stored_templates.Template, id)
        return Template(row=row) if row else None

    @resolver(
        description="An org's patterns, newest first; below the org, those for which that project has evidence."
    )
    async def patterns(
        self,
        info: Info,
        namespace: str,
        node_type: str | None = None,
        layer: str | None = None,
        state: stored_patterns.PromotionState | None = None,
        search: str | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> Connection[Pattern]:
        fetch = partial(
            reading.list_patterns,
            info.context.caller,
            namespace,
            node_type=node_type,
            layer=layer,
            state=state,
            search=search,
        )
        return await paged(
            fetch, first, after, position=lambda row: row.seq, node=lambda row: Pattern(row=row)
        )

    @resolver(
        description="The runs within a namespace, newest first. "
        "`search` is the start of an id, or any part of a run's content, in any letter case."
    )
    async def impls(
        self,
        info: Info,
        namespace: str,
        first: int = 50,
        after: str | None = None,
        search: str | None = None,
        node_type: str | None = None,
        standing: Standing | None = None,
        recalled: bool | None = None,
    ) -> Connection[Impl]:
        fetch = partial(
            reading.list_impls,
            info.context.caller,
            namespace,
            search=search,
            node_type=node_type,
            standing=standing,
            recalled=recalled,
        )
        return await paged(fetch, first, after, position=lambda row: row.seq, node=lambda row: Impl(row=row))

    @resolver(
        description="Those with accepted runs in a project or environment, by name. "
        "`after` takes the last name of the page before."
    )
    async def node_types(
        self, info: Info, namespace: str, first: int = 50, after: str | None = None
    ) -> list[NodeType]:
        found = await list_node_types(info.context.caller, namespace, after, first)
        return [NodeType(name=row.name, runs=row.runs, example_id=row.example_id) for row in found]

    @strawberry.field
    async def thread(self, info: Info, namespace: str, thread: str) -> list[Impl]:
        return [Impl(row=row) for row in await reading.thread(info.context.caller, namespace, thread)]

    @resolver(
        description="The 95% Wilson lower bound over the actor's judged runs in the org, fading with age."
    )
    async def trust(self, info: Info, namespace: str, actor: str, domain: str) -> float:
        return await reading.trust_of(info.context.caller, namespace, actor, domain)


@strawberry.type
class LibraryMutation:
    @resolver(description="Stops a pattern and its templates being offered.")
    async def deprecate(self, info: Info, pattern_id: ID, reason: str) -> Pattern:
        return Pattern(row=await deprecation.deprecate(info.context.caller, pattern_id, reason))

    @resolver(description="Takes back `deprecate`.")
    async def reinstate(self, info: Info, pattern_id: ID) -> Pattern:
        return Pattern(row=await deprecation.deprecate(info.context.caller, pattern_id, None))
