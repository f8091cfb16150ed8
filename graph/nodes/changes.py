"""A tenant's change log, from which each worker keeps its cache current."""

from wellworn.graph.nodes.rows import Row


class Change(Row):
    """The cached rows that one write changed.

    A revision is a tenant's write counter: each transaction adds one. Only the last `CHANGES_KEPT` changes
    are stored, in a ring buffer.
    """

    revision: int
    ids: list[str]
    parts: list[str]
    """For each of `ids`, the name of the cache partition that the row is in, or was in."""
    revokes: bool = False
    """Whether the write withdrew something that workers may be serving. See `Write.revokes`."""


CHANGES_KEPT = 512


def change_id(tenant: str, revision: int) -> str:
    return f"change:{tenant}:{revision % CHANGES_KEPT}"
