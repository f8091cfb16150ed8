"""Shows the first nodes of a paginated GraphQL connection."""

from collections.abc import Callable

from wellworn import Client
from wellworn.cli.display.output import print_error
from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput


def show_first(
    client: Client, query: str, limit: int, show: Callable[[list[Json]], None], /, **variables: Json
) -> None:
    """`query` has one field, and takes `$first` and `$after`. If some are left out, standard error says so."""
    if limit < 1:
        raise BadInput(f"--limit must be at least 1, not {limit}.", field="limit")
    nodes: list[Json] = []
    more, after = True, None
    while more and len(nodes) < limit:
        first = min(limit - len(nodes), limits.PAGE)
        (page,) = client.query(query, first=first, after=after, **variables).values()
        nodes += [edge["node"] for edge in page["edges"]]
        more, after = page["pageInfo"]["hasNextPage"], page["pageInfo"]["endCursor"]
    show(nodes)
    if more:
        print_error(f"There are more than {limit:,}. Raise --limit to see them.")
