"""The kinds of work that a project has done, for a caller who needs to know what to ask for."""

from typing import NamedTuple

from wellworn.core.errors import BadInput
from wellworn.core.namespace import project_of
from wellworn.graph.access.caller import Caller
from wellworn.graph.access.reading import page_size, tenant_in


class NodeType(NamedTuple):
    name: str
    runs: int
    example_id: str | None


async def list_node_types(caller: Caller, namespace: str, after: str | None, first: int) -> list[NodeType]:
    """A project's own runs leave out those of its environments, as its matches do."""
    tenant = tenant_in(caller, namespace)
    if namespace == tenant:
        raise BadInput("namespace: must name a project, as in acme/shop", field="namespace")
    found = await caller.store.db.run(
        "impls/node_types",
        tenant=tenant,
        namespace=namespace,
        jobs=namespace != project_of(namespace),
        after=after or "",
        limit=page_size(first),
    )
    return [NodeType(*row) for row in found]
