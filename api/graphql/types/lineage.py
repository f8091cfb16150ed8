"""A lineage, and the spec nodes and dependencies that it leads to."""

from enum import StrEnum
from typing import Annotated, Any

import strawberry
from strawberry import ID, Private

from wellworn.api.graphql.answer_limit import SHORT
from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.types.impl import Impl, load_impl, runs_of
from wellworn.api.graphql.types.paging import Connection
from wellworn.api.graphql.types.pattern import Pattern, load_pattern
from wellworn.graph.nodes import runs as stored_runs
from wellworn.graph.nodes.rows import Row
from wellworn.graph.operations import browser, lineage

Kinds = Annotated[
    list[str] | None,
    strawberry.argument(
        description="Show only these of Impl, PatternTemplate, SpecNode and Dependency. The walk passes all."
    ),
]


@strawberry.enum(description="What a node is to the one that was asked about. The last four are not descent.")
class Relation(StrEnum):
    SELF = "SELF"
    ANCESTOR = "ANCESTOR"
    DESCENDANT = "DESCENDANT"
    PATTERN = "PATTERN"
    INSTANCE = "INSTANCE"
    SUCCESSOR = "SUCCESSOR"
    PREDECESSOR = "PREDECESSOR"


@strawberry.type(description="A ready query for Neo4j Browser.")
class BrowserLink:
    name: str
    title: str
    query: str
    url: str | None = strawberry.field(description="Null where the server knows no address for Browser.")


@strawberry.type(description="What was wanted: one key of the caller's own graph, or one request.")
class SpecNode:
    row: Private[stored_runs.SpecNode]

    id: ID = of("row.id")
    name: str = of("row.name")
    namespace: str = of("row.namespace")
    node_type: str = of("row.node_type")
    key: str | None = of("row.key")

    @resolver(description="The runs that implement it, newest first.")
    async def impls(self, info: Info, first: int = 50, after: str | None = None) -> Connection[Impl]:
        return await runs_of(info, self.row, first, after)


@strawberry.type(description="A model, tool or package at a version. It belongs to a tenant.")
class Dependency:
    row: Private[stored_runs.Dependency]

    id: ID = of("row.id")
    name: str = of("row.name")

    @resolver(description="The runs that name it, newest first.")
    async def impls(self, info: Info, first: int = 50, after: str | None = None) -> Connection[Impl]:
        return await runs_of(info, self.row, first, after)


async def load_spec_node(info: Info, node_id: str) -> SpecNode | None:
    row = await info.context.load(stored_runs.SpecNode, node_id)
    return SpecNode(row=row) if row else None


async def load_dependency(info: Info, node_id: str) -> Dependency | None:
    row = await info.context.load(stored_runs.Dependency, node_id)
    return Dependency(row=row) if row else None


@strawberry.type(description="Of `impl`, `pattern`, `specNode` and `dependency`, the one of its kind is set.")
class LineageNode:
    id: ID
    kind: str = strawberry.field(
        description="Impl, PatternTemplate, SpecNode, Dependency or Origin.", metadata=SHORT
    )
    label: str = strawberry.field(metadata=SHORT)
    depth: int = strawberry.field(description="How many edges lie between it and the node asked about.")
    relation: Relation
    state: str | None = strawberry.field(
        description="RECALLED, else a run's standing or a pattern's state.", metadata=SHORT
    )

    @strawberry.field
    async def impl(self, info: Info) -> Impl | None:
        return await load_impl(info, self.id) if self.kind == "Impl" else None

    @strawberry.field
    async def pattern(self, info: Info) -> Pattern | None:
        return await load_pattern(info, self.id) if self.kind == "PatternTemplate" else None

    @strawberry.field
    async def spec_node(self, info: Info) -> SpecNode | None:
        return await load_spec_node(info, self.id) if self.kind == "SpecNode" else None

    @strawberry.field
    async def dependency(self, info: Info) -> Dependency | None:
        return await load_dependency(info, self.id) if self.kind == "Dependency" else None


@strawberry.type(description="An edge as the graph holds it: from the descendant to its ancestor.")
class LineageEdge:
    source: ID
    target: ID
    type: str = strawberry.field(metadata=SHORT)


@strawberry.type
class Lineage:
    found: Private[lineage.Lineage]

    truncated: bool = of("found.truncated", "Whether `depth` or `limit` left a node out.")

    @resolver(name="nodes", description="The nearest first.")
    def reached(self) -> list[LineageNode]:
        return [
            LineageNode(id=id, kind=kind, label=label, depth=depth, relation=relation, state=state)
            for id, kind, label, depth, relation, state in self.found.nodes
        ]

    @resolver(description="Draws these nodes and edges in Neo4j Browser.", graphql_type=BrowserLink)
    def browser_link(self, info: Info) -> browser.BrowserQuery:
        return browser.lineage_link(info.context.caller, self.found)

    @resolver(description="Every edge between two of the nodes.")
    def edges(self) -> list[LineageEdge]:
        return [
            LineageEdge(source=ID(source), target=ID(target), type=kind)
            for source, target, kind in self.found.edges
        ]


async def walk(
    info: Info,
    node_id: str,
    direction: lineage.Direction,
    depth: int,
    limit: int,
    kinds: list[str] | None = None,
    **filters: str | None,
) -> Lineage:
    caller = info.context.caller
    return Lineage(found=await lineage.lineage(caller, node_id, direction, depth, limit, kinds, **filters))


async def targets(
    info: Info, run: Row, kind: type[stored_runs.SpecNode | stored_runs.Dependency]
) -> list[Any]:
    """A run's spec node, or its dependencies."""
    shown: Any = SpecNode if kind is stored_runs.SpecNode else Dependency
    return [
        shown(row=row)
        for row in (await info.context.neighbours.load(run.id)).targets
        if isinstance(row, kind)
    ]
