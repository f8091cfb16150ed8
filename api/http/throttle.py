"""How many requests each key may make in a second, on one worker."""

from collections.abc import Callable
from time import monotonic

from wellworn.core.errors import TooLarge


class Throttled(TooLarge):
    """The key is over its rate limit. Nothing was done, so the request can be retried in a second."""


class Throttle:
    def __init__(self, limit: int, clock: Callable[[], float] = monotonic) -> None:
        self._limit, self._clock = limit, clock
        self._counts: dict[str, int] = {}
        self._until = 0.0

    def count(self, key_id: str) -> None:
        if (now := self._clock()) >= self._until:
            self._counts, self._until = {}, now + 1
        made = self._counts[key_id] = self._counts.get(key_id, 0) + 1
        if made > self._limit:
            raise Throttled(f"This key may make {self._limit:,} requests a second. Try again in a second.")
