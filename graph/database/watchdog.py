"""Cancels calls to a frozen or disconnected Neo4j, which would otherwise hang without a socket error."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from wellworn.core.errors import Unavailable

SILENCE_SECONDS = 4.0
# Silence is counted in ticks of the event loop, so a pause of this process is not blamed on Neo4j.
_TICK_SECONDS = 0.25
_SILENT = "Neo4j does not answer. Try again shortly."


class Watchdog:
    """A slow query is left alone for as long as Neo4j answers a ping, or anything else."""

    def __init__(self, ping: Callable[[], Coroutine[Any, Any, bool]]) -> None:
        self._ping = ping
        self._waiting: set[asyncio.Timeout] = set()
        self._answered = False
        self._silent = False
        self._task: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def guard(self) -> AsyncIterator[None]:
        if self._silent:
            raise Unavailable(_SILENT)
        self._task = self._task or asyncio.create_task(self._watch())
        try:
            async with asyncio.timeout(None) as limit:
                self._waiting.add(limit)
                try:
                    yield
                finally:
                    self._waiting.discard(limit)
        except TimeoutError:
            raise Unavailable(_SILENT) from None
        self._answered = True

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _watch(self) -> None:
        while True:
            self._answered = False
            await asyncio.sleep(2 * _TICK_SECONDS)
            if self._silent or (self._waiting and not self._answered):
                await self._probe()

    async def _probe(self) -> None:
        ping = asyncio.create_task(self._ping())
        try:
            for _ in range(round(SILENCE_SECONDS / _TICK_SECONDS)):
                if not ping.done():
                    await asyncio.wait([ping], timeout=_TICK_SECONDS)
            self._silent = not (ping.done() or self._answered)
            if self._silent or not (self._answered or ping.result()):
                for limit in self._waiting:
                    if not limit.expired():
                        limit.reschedule(0)
        finally:
            ping.cancel()
            await asyncio.wait([ping])
