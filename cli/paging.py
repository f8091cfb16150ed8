"""The first so many nodes of a GraphQL connection."""

from wellworn import Client
from wellworn.cli.output import complain
from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput


def first_nodes(client: Client, query: str, limit: int, /, **variables: Json) -> list[Json]:
    """`query` has one field, and takes `$first` and `$after`. If some are left out, standard error says so."""
    if limit < 1:
        raise BadInput(f"--limit must be at least 1, not {limit}.", field="limit")
    nodes: list[Json] = []
    after = None
    while len(nodes) < limit:
        first = min(limit - len(nodes), limits.PAGE)
        (page,) = client.query(query, first=first, after=after, **variables).values()
        nodes += [edge["node"] for edge in page["edges"]]
        if not page["pageInfo"]["hasNextPage"]:
            return nodes
        after = page["pageInfo"]["endCursor"]
    complain(f"There are more than {limit:,}. Raise --limit to see them.")
    return nodes
