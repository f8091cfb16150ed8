"""`wellworn audit`."""

from wellworn.cli.display.output import show, show_json, table
from wellworn.cli.display.paging import show_first
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.core.canonical import Json

_TRAIL = """query($n: String, $first: Int!, $after: String) { audit(namespace: $n, first: $first, after: $after) {
  edges { node { at action namespace keyId subject arguments } } pageInfo { hasNextPage endCursor } } }"""


def audit(
    namespace: str | None = None, /, *, limit: int = 50, json: AsJson = False, connection: Connection = LOCAL
) -> None:
    """List admin actions, newest first.

    Parameters
    ----------
    namespace
        Default: all that your key covers.
    limit
        How many.
    """
    show_first(connection.client(), _TRAIL, limit, show_json if json else _show, n=namespace)


def _show(entries: list[Json]) -> None:
    rows = [
        (
            e["at"][:19].replace("T", " "),
            e["keyId"],
            e["action"],
            e["namespace"] or "(all)",
            e["subject"],
            e["arguments"],
        )
        for e in entries
    ]
    show(
        table(["UTC", "key", "action", "namespace", "of", "arguments"], rows) if rows else "No admin actions."
    )
