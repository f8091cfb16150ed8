"""Where a node came from and what came of it, as nodes and edges. No walk passes what the key may not see."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from wellworn.core import limits
from wellworn.core.errors import BadInput, NotFound, TooLarge
from wellworn.core.evidence.verdicts import Standing
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.access.reading import may_see, select, select_runs, tenant_in
from wellworn.graph.database.connection import bounds
from wellworn.graph.nodes.patterns import PatternTemplate, PromotionState
from wellworn.graph.nodes.rows import END, Row, revive
from wellworn.graph.nodes.runs import Dependency, Impl, SpecNode
from wellworn.graph.nodes.shared import Origin

Node = Impl | PatternTemplate | SpecNode | Dependency | Origin
KINDS = [kind.__name__ for kind in (Impl, PatternTemplate, SpecNode, Dependency, Origin)]

STATES = ["RECALLED", *Standing, *PromotionState]

_FEW_RUNS = 20_000
_MOST_FILTERED = 100_000
"""How many nodes a walk reads in each direction when it has a filter."""
_SPELLINGS = {kind.lower(): kind for kind in KINDS} | {
    "run": "Impl",
    "pattern": "PatternTemplate",
    "spec": "SpecNode",
}


class Direction(StrEnum):
    ANCESTORS = "ANCESTORS"
    DESCENDANTS = "DESCENDANTS"
    BOTH = "BOTH"


@dataclass(frozen=True)
class Lineage:
    nodes: list[list[Any]]
    """Each as [id, kind, caption, depth, relation, state], nearest first."""
    edges: list[list[str]]
    """Each as [source, target, type]."""
    truncated: bool
    parameters: dict[str, Any]
    """Those of the query that found it, with the depth and the number of nodes shown."""


@dataclass(frozen=True)
class Neighbours:
    targets: list[Row]
    """A run's spec node and dependencies, or a pattern's successor."""
    superseded: list[Row]


async def find(caller: Caller, node_id: str) -> Node:
    await caller.store.wait_for_run(node_id)
    found = await caller.store.db.run("rows/read", ids=[node_id[: limits.NAME_CHARS]])
    row = revive(found[0]) if found and found[0].get("kind") in KINDS else None
    if not isinstance(row, Node) or not may_see(caller, row):
        raise NotFound("id: no such run, pattern, spec node or dependency", field="id")
    return row


async def lineage(
    caller: Caller,
    node_id: str,
    direction: Direction,
    depth: int,
    limit: int,
    kinds: Sequence[str] | None,
    *,
    search: str | None = None,
    state: str | None = None,
) -> Lineage:
    caller.require(Role.READ)
    _check("depth", depth, 0, limits.LINEAGE_DEPTH)
    _check("limit", limit, 1, limits.LINEAGE_NODES)
    labels = None if kinds is None else list(set(map(_kind, kinds)))
    if state and state not in STATES:
        raise BadInput(f"state: must be one of {', '.join(STATES)}", field="state")
    if len(search or "") > limits.NAME_CHARS:
        raise TooLarge(f"search: at most {limits.NAME_CHARS} characters", field="search")
    start = await find(caller, node_id)
    parameters = dict(
        id=start.id,
        ancestors=direction is not Direction.DESCENDANTS,
        descendants=direction is not Direction.ANCESTORS,
        kinds=labels,
        search=search or None,
        state=state or None,
        limit=limit + 1,
        walked=_MOST_FILTERED if search or state else limit + 1,
        **bounds(start.tenant, caller.key.namespace),
    )
    reached, edges = await caller.store.db.run("lineage/walk", **parameters)
    # Cypher takes no parameter for a walk's length, so the depth is cut here.
    nodes = [node for node in reached[:limit] if node[3] <= depth]
    if truncated := len(nodes) < len(reached):
        kept = {node[0] for node in nodes}
        edges = [edge for edge in edges if edge[0] in kept and edge[1] in kept]
    return Lineage(nodes, edges, truncated, parameters | {"depth": depth, "shown": limit})


def _check(field: str, value: int, least: int, most: int) -> None:
    if value < least:
        raise BadInput(f"{field}: must be at least {least}", field=field)
    if value > most:
        raise TooLarge(f"{field}: at most {most}", field=field)


def _kind(name: str) -> str:
    if kind := _SPELLINGS.get(name.lower().replace("_", "").replace("-", "")):
        return kind
    raise BadInput(f"kinds: each must be one of {', '.join(KINDS)}", field="kinds")


async def neighbours(caller: Caller, ids: Sequence[str]) -> list[Neighbours]:
    """One result for each id."""
    caller.require(Role.READ)
    found = await caller.store.db.run("lineage/neighbours", ids=list(ids), limit=limits.PAGE)
    return [
        Neighbours(*([row for row in map(revive, side) if may_see(caller, row)] for side in sides))
        for sides in found
    ]


async def runs_of(caller: Caller, node: Row, *, before: int = END, limit: int) -> list[Impl]:
    """Those that a pattern seeded, that implement a spec node, or that have a dependency."""
    where = bounds(node.tenant, caller.key.namespace)
    return await select_runs(
        caller, "lineage/runs", id=node.id, few=_FEW_RUNS, before=before, limit=limit, **where
    )


async def search(
    caller: Caller,
    kind: type[SpecNode | Dependency],
    namespace: str,
    *,
    name: str | None,
    text: str | None,
    node_type: str | None = None,
    after: str | None,
    limit: int,
) -> list[Any]:
    filters = {"kind": kind.__name__, "name": name, "search": text, "nodeType": node_type}
    where = {"tenant": tenant_in(caller, namespace), "subtree": namespace}
    after = (after or "")[: limits.NAME_CHARS]
    return await select(caller, kind, "lineage/find", after=after, limit=limit, **filters, **where)
