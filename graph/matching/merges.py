"""Merges a project's runs off the event loop, and keeps the result for other work with the same vote."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from wellworn.core.scaffold.voters import Voters
from wellworn.graph.cache.file_runs import FileRunCache

T = TypeVar("T")

_MOST_KEPT = 32


async def merged(merge: Callable[[Voters], T], voters: Voters, runs: FileRunCache) -> T:
    """The voters must all be in `runs`, which drops what it keeps whenever one of them changes."""
    kept, key = runs.merged, (merge, voters.cache_key)
    result: T
    if key in kept:
        result = kept[key]
    else:
        result = await asyncio.to_thread(merge, voters)
        if len(kept) >= _MOST_KEPT:
            kept.clear()
        kept[key] = result
    return result
