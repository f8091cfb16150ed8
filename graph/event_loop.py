"""Long work on the event loop: it lets other requests go on, and waits for Neo4j no more than it must."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from time import perf_counter
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")

_TURN_SECONDS = 0.0002
_SENDING_SECONDS = 0.001
"""A query takes the driver several rounds of the event loop to send."""


class TimeSlicer:
    def __init__(self) -> None:
        self._until = perf_counter() + _TURN_SECONDS

    async def yield_if_due(self) -> None:
        """Pause if the event loop has been held for a turn."""
        if perf_counter() > self._until:
            await asyncio.sleep(0)
            self._until = perf_counter() + _TURN_SECONDS


async def collect_yielding(items: Iterable[T]) -> list[T]:
    """The items of a generator that takes time over each."""
    taken, turns = [], TimeSlicer()
    for item in items:
        taken.append(item)
        await turns.yield_if_due()
    return taken


async def read_ahead(read: Callable[[K], Awaitable[tuple[T, K | None]]], first: K) -> AsyncGenerator[T, None]:
    """Each page that `read` gives, with the key of the next. That one is on its way while this one is used."""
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
