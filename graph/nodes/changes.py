"""A tenant's change log, from which each worker keeps its cache current."""

from wellworn.graph.nodes.rows import Row


class Change(Row):
    """What one revision did to the in-memory index. A tenant's changes form a ring."""

    revision: int
    ids: list[str]
    parts: list[str]
    revokes: bool = False


CHANGES_KEPT = 512


def change_id(tenant: str, revision: int) -> str:
    return f"change:{tenant}:{revision % CHANGES_KEPT}"
