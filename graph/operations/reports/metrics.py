"""What /metrics shows to one key: a series for each org or, for a limited key, for its own subtree."""

from dataclasses import dataclass

import orjson

from wellworn.core.namespace import tenant_of
from wellworn.graph.access.caller import Caller
from wellworn.graph.operations.reports import analytics, events
from wellworn.graph.operations.reports.savings import NodeTypeSavings, savings

_NODE_TYPES = 20


@dataclass(frozen=True)
class Matches:
    """One worker's matches in one scope, zone and level."""

    worker: str
    namespace: str
    zone: str
    level: str
    buckets: list[float]
    seconds: float


@dataclass(frozen=True)
class Metrics:
    totals: dict[str, dict[str, int]]
    matches: list[Matches]
    workers: int
    savings: list[NodeTypeSavings]


async def collect_metrics(caller: Caller) -> Metrics:
    own, store = events.readable(caller, None), caller.store
    # Store this worker's counts first. Otherwise a later scrape of another worker would show them falling.
    await store.meter.report(now=True)
    workers = await store.db.run("analytics/matches")
    matches = [
        Matches(worker.removeprefix("worker:"), own or tenant_of(scope), zone, level, series[:-1], series[-1])
        for worker, reported in workers
        for scope, zone, level, series in orjson.loads(reported)
        if caller.sees(scope)
    ]
    totals = await analytics.totals_of(caller, await events.top_namespaces(caller, own))
    return Metrics(totals, matches, len(workers), await savings(caller, None, None, _NODE_TYPES))
