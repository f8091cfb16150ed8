"""Walking the graph, and finding the spec nodes and dependencies to start from."""

import strawberry
from strawberry import ID

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import resolver
from wellworn.api.graphql.types.lineage import (
    BrowserLink,
    Dependency,
    Kinds,
    Lineage,
    SpecNode,
    load_dependency,
    load_spec_node,
    walk,
)
from wellworn.api.graphql.types.paging import Connection, connection
from wellworn.graph.access.reading import page_size
from wellworn.graph.nodes import runs as stored_runs
from wellworn.graph.operations import browser, lineage
from wellworn.graph.operations.lineage import Direction


@strawberry.type
class LineageQuery:
    @resolver(
        name="lineage",
        description="From a run, a pattern, a spec node or a dependency. `search` (part of a label, or the start "
        "of an id) and `state` show only the nodes that fit, beside the first.",
    )
    async def walk_from(
        self,
        info: Info,
        id: ID,
        direction: Direction = Direction.BOTH,
        depth: int = 10,
        limit: int = 1000,
        kinds: Kinds = None,
        search: str | None = None,
        state: str | None = None,
    ) -> Lineage:
        return await walk(info, id, direction, depth, limit, kinds, search=search, state=state)

    @strawberry.field
    async def spec_node(self, info: Info, id: ID) -> SpecNode | None:
        return await load_spec_node(info, id)

    @strawberry.field
    async def dependency(self, info: Info, id: ID) -> Dependency | None:
        return await load_dependency(info, id)

    @resolver(description="The spec nodes within a namespace. `key` is exact; `search` is any part of one.")
    async def spec_nodes(
        self,
        info: Info,
        namespace: str,
        key: str | None = None,
        node_type: str | None = None,
        search: str | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> Connection[SpecNode]:
        rows = await lineage.search(
            info.context.caller,
            stored_runs.SpecNode,
            namespace,
            name=key,
            text=search,
            node_type=node_type,
            after=after,
            limit=page_size(first) + 1,
        )
        return connection(rows, first, cursor=lambda row: row.id, node=lambda row: SpecNode(row=row))

    @resolver(
        description="What the runs within a namespace name. `name` is exact; `search` is any part of one."
    )
    async def dependencies(
        self,
        info: Info,
        namespace: str,
        name: str | None = None,
        search: str | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> Connection[Dependency]:
        caller, limit = info.context.caller, page_size(first) + 1
        rows = await lineage.search(
            caller, stored_runs.Dependency, namespace, name=name, text=search, after=after, limit=limit
        )
        return connection(rows, first, cursor=lambda row: row.id, node=lambda row: Dependency(row=row))

    @resolver(
        description="Queries for Neo4j Browser: about one node, or with no id about the whole database.",
        graphql_type=list[BrowserLink],
    )
    async def browser_links(self, info: Info, id: ID | None = None) -> list[browser.BrowserQuery]:
        return await browser.links(info.context.caller, id)
