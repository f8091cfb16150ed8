"""Lets other requests go on while a large batch is worked through."""

import asyncio
from collections.abc import Iterable
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")

_TURN_SECONDS = 0.0002


class Turns:
    def __init__(self) -> None:
        self._until = perf_counter() + _TURN_SECONDS

    async def give_way(self) -> None:
        """Pause if the event loop has been held for a turn."""
        if perf_counter() > self._until:
            await asyncio.sleep(0)
            self._until = perf_counter() + _TURN_SECONDS


async def in_turns(items: Iterable[T]) -> list[T]:
    """The items of a generator that takes time over each."""
    taken, turns = [], Turns()
    for item in items:
        taken.append(item)
        await turns.give_way()
    return taken
