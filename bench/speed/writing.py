"""How fast recording is, and what it does to matches."""

import statistics
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice, takewhile
from time import perf_counter

import numpy as np
from neo4j import Driver

from bench.speed.matching import REPLAY
from bench.speed.rig import Rig
from bench.speed.timing import Http, body, p99, report, times
from bench.speed.workloads import Fields

_BATCHES = 15
RECORD = "mutation($r: JSON!) { recordJson(runs: $r) }"
# The floor: a run, its spec node and their edges, under the same lock, with no evidence kept.
_BARE = """CYPHER 5
MERGE (t:Wellworn {id: 'tenant:bare'}) SET t.revision = coalesce(t.revision, 0) + 1
WITH t MATCH (p:Wellworn {id: 'bare pattern'}) MATCH (d:Wellworn {id: 'bare dependency'})
UNWIND $rows AS row
CREATE (i:Wellworn:Impl {id: row.id, tenant: 'bare', content: row.content})
CREATE (i)-[:IMPLEMENTS]->(:Wellworn:SpecNode {id: 'spec ' + row.id, tenant: 'bare'})
CREATE (i)-[:INSTANCE_OF]->(p) CREATE (i)-[:DEPENDS_ON]->(d)"""


def _runs(rig: Rig, tenant: str, count: int, kinds: int = 20) -> list[Fields]:
    requests = (rig.made.request(f"{tenant}/shop", f"kind{'x' * (n % kinds)}") for n in range(count))
    return [rig.made.run(*request) | {"dependencies": ["model@1"]} for request in requests]


def _bare(driver: Driver, runs: list[Fields]) -> None:
    with driver.session(database="neo4j") as session:
        session.run(_BARE, rows=[{"id": run["thread"], "content": str(run)} for run in runs]).consume()


def recording(rig: Rig, history: int) -> None:
    with rig.driver() as driver:
        driver.execute_query("CREATE (:Wellworn {id: 'bare pattern'}), (:Wellworn {id: 'bare dependency'})")
        _singles(rig, driver)
        stored = 0
        for size in (rig.size(10_000), rig.size(history)):
            while stored < size:
                stored += len(rig.http(body(RECORD, r=_runs(rig, "batches", 1000))))
            ours, floor, used = [], [], np.zeros(2)
            for _ in range(_BATCHES):
                batch, before = body(RECORD, r=_runs(rig, "batches", 1000)), rig.processor_seconds()
                ours += times(rig.http, [batch])
                used += np.subtract(rig.processor_seconds(), before)
                floor += times(lambda runs: _bare(driver, runs), [_runs(rig, "bare", 1000)])
            rate, bare = 1e6 / statistics.median(ours), 1e6 / statistics.median(floor)
            name = f"Runs a second in batches, at {stored:,} runs"
            worker, neo4j = used * 1000 / _BATCHES
            profile = f"{rate:,.0f}; a run takes {worker:.0f} µs of the worker and {neo4j:.0f} of Neo4j"
            report(name, profile, f"one bare UNWIND, {bare:,.0f}", rate / bare, at_least=0.25)
    _during_import(rig)


def _singles(rig: Rig, driver: Driver) -> None:
    count, rates = rig.size(3000), []
    for _ in range(2):  # The first round warms up.
        ours = rig.http.rate([body(RECORD, r=[run]) for run in _runs(rig, "singles", count, kinds=1)], 32)
        runs, start = _runs(rig, "bare", count), perf_counter()
        with ThreadPoolExecutor(32) as pool:
            list(pool.map(lambda run: _bare(driver, [run]), runs))
        rates = [ours, count / (perf_counter() - start)]
    name = "Single records a second, 32 clients, one pattern"
    report(
        name,
        f"{rates[0]:,.0f}",
        f"one bare transaction each, {rates[1]:,.0f}",
        rates[0] / rates[1],
        at_least=2,
    )


def _during_import(rig: Rig) -> None:
    requests = cycle([body(REPLAY, w=run["work"]) for run in _runs(rig, "batches", 2000)])
    idle = p99(times(rig.http, islice(requests, 5000)))
    batches = [body(RECORD, r=_runs(rig, "batches", 500)) for _ in range(20)]
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(times, Http(rig.server), batches)
        busy = p99(times(rig.http, takewhile(lambda _: not importing.done(), requests)))
    importing.result()
    report(
        "Match p99 while an import runs",
        f"{busy:.2f} ms",
        f"our idle p99, {idle:.2f} ms",
        busy / idle,
        at_most=5,
    )
