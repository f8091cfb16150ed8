"""One worker's count of its matches. A match only adds to memory; upkeep shares the counts through Neo4j."""

import asyncio
from bisect import bisect_left
from time import monotonic

import orjson

from wellworn.core.namespace import ROOT, scope_of
from wellworn.graph.database.connection import Database

BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5)
"""Upper bounds in seconds. One more bucket takes the rest."""
GATEWAY_CALLS, GATEWAY_RUNS = "gateway calls", "gateway runs"
"""In place of a zone, these mark the gateway's counts. The level is then what became of the call or the run."""
_MAX_SERIES = 10_000
_REPORT_SECONDS = 2.0


class Meter:
    def __init__(self, db: Database, worker_id: str) -> None:
        self._db, self._id = db, worker_id
        self._series: dict[tuple[str, str, str], list[float]] = {}
        """By scope, zone and level: a count for each bucket, then the sum of the seconds."""
        self._unreported = False
        self._reported_at = 0.0
        self._reporting = asyncio.Lock()

    def note(self, namespace: str, zone: str, level: str, seconds: float) -> None:
        key = (scope_of(namespace), zone, level)
        if key not in self._series:
            # Limit the number of series: a caller can match in any number of made-up namespaces.
            key = key if len(self._series) < _MAX_SERIES else (ROOT, zone, level)
            self._series.setdefault(key, [0] * (len(BUCKETS) + 2))
        series = self._series[key]
        series[bisect_left(BUCKETS, seconds)] += 1
        series[-1] += seconds
        self._unreported = True

    async def report(self, *, now: bool = False) -> None:
        async with self._reporting:
            if not (self._unreported and (now or monotonic() > self._reported_at + _REPORT_SECONDS)):
                return
            self._unreported, self._reported_at = False, monotonic()
            matches = orjson.dumps([(*key, series) for key, series in self._series.items()]).decode()
            try:
                await self._db.run("analytics/report_matches", id=self._id, matches=matches)
            except BaseException:
                self._unreported = True
                raise
