"""Waits a short time for work that may need Neo4j, and lets it finish in the background if it is late."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

from wellworn.core.errors import Unavailable

T = TypeVar("T")


class Deadline:
    """Late work is not cancelled, or a cache that is slow to load would never load."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._late: dict[Hashable, set[asyncio.Task[Any]]] = {}

    async def run(self, kind: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Raises Unavailable if the work is late, and at once while earlier work of this kind still is."""
        if kind not in self._late:
            task = asyncio.create_task(work())
            await asyncio.wait([task], timeout=self._seconds)
            if task.done():
                return task.result()
            self._late.setdefault(kind, set()).add(task)
            task.add_done_callback(lambda _: self._forget(kind, task))
        raise Unavailable("Neo4j is slow to answer.")

    def _forget(self, kind: Hashable, task: asyncio.Task[Any]) -> None:
        if not task.cancelled():
            task.exception()  # Or asyncio would log it as never retrieved.
        self._late[kind].remove(task)
        if not self._late[kind]:
            del self._late[kind]

    async def cancel_late(self) -> None:
        tasks = [task for late in self._late.values() for task in late]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
