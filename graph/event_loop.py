"""Tools for long work on the event loop: yielding to other requests, and prefetching pages from Neo4j."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from time import perf_counter
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")

_SLICE_SECONDS = 0.0002
_SENDING_SECONDS = 0.001
"""A query takes the driver several rounds of the event loop to send."""


class TimeSlicer:
    def __init__(self) -> None:
        self._until = perf_counter() + _SLICE_SECONDS

    async def yield_if_due(self) -> None:
        """Yield to the event loop if the current time slice is used up."""
        if perf_counter() > self._until:
            await asyncio.sleep(0)
            self._until = perf_counter() + _SLICE_SECONDS


async def collect_yielding(items: Iterable[T]) -> list[T]:
    """Collect the items of a slow generator, yielding to the event loop between them."""
    taken, slicer = [], TimeSlicer()
    for item in items:
        taken.append(item)
        await slicer.yield_if_due()
    return taken


async def read_ahead(read: Callable[[K], Awaitable[tuple[T, K | None]]], first: K) -> AsyncGenerator[T, None]:
    """Yield pages, prefetching the next.

    `read(key)` returns a page and the next key, or None for the last.
    """
    reading = asyncio.ensure_future(read(first))
    try:
        while True:
            page, key = await reading
            if key is None:
                yield page
                return
            reading = asyncio.ensure_future(read(key))
            await asyncio.wait([reading], timeout=_SENDING_SECONDS)
            yield page
    finally:
        reading.cancel()
        await asyncio.gather(reading, return_exceptions=True)
