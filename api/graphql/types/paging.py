"""Cursor paging. A cursor is the position of a row, so a page costs the same wherever it lies."""

from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import strawberry

from wellworn.core.errors import BadInput
from wellworn.graph.access.reading import ShortPage, page_size
from wellworn.graph.nodes.rows import END

N = TypeVar("N")
R = TypeVar("R")


@strawberry.type
class PageInfo:
    has_next_page: bool
    end_cursor: str | None


@strawberry.type
class Edge(Generic[N]):
    cursor: str
    node: N


@strawberry.type
class Connection(Generic[N]):
    edges: list[Edge[N]]
    page_info: PageInfo


async def paged(
    fetch: Callable[..., Awaitable[list[R]]],
    first: int,
    after: str | None,
    *,
    position: Callable[[R], int | None],
    node: Callable[[R], N],
) -> Connection[N]:
    """One page of `fetch(before=, limit=)`, which lists rows in descending order of position."""
    rows = await fetch(before=END if after is None else _position(after), limit=page_size(first) + 1)
    return connection(rows, first, cursor=lambda row: f"{position(row):x}", node=node)


def connection(
    rows: list[R], first: int, *, cursor: Callable[[R], str], node: Callable[[R], N]
) -> Connection[N]:
    """`rows` were asked for with a limit of one more than `first`, which tells whether more follow."""
    edges = [Edge(cursor=cursor(row), node=node(row)) for row in rows[:first]]
    end = edges[-1].cursor if edges else None
    more = len(rows) > first or isinstance(rows, ShortPage)
    return Connection(edges=edges, page_info=PageInfo(has_next_page=more, end_cursor=end))


def _position(cursor: str) -> int:
    try:
        if 0 <= (position := int(cursor, 16)) <= END:
            return position
    except ValueError:
        pass
    raise BadInput("after: not a cursor that this list gave", field="after")
