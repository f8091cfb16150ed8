"""How fast recording is, and what it does to matches.

Real work is timed apart, against version 0.1.0:

uv run --group bench python -m bench.speed.writing [--scale N]
"""

import statistics
from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice, takewhile
from math import inf
from pathlib import Path
from secrets import randbelow, token_hex
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import psutil
from neo4j import Driver

from bench import siblings_data
from bench.speed.baseline import COMMIT, baseline_server
from bench.speed.matching import REPLAY
from bench.speed.rig import Rig, rigged
from bench.speed.timing import Http, body, p99, report, times
from bench.speed.workloads import Fields, load
from wellworn.home import read_address

_BATCHES = 15
RECORD = "mutation($r: JSON!) { recordJson(runs: $r) }"
_ROUNDS = 5
# The floors write under the same lock, and keep no evidence.
_BARE = """CYPHER 5
MERGE (t:Wellworn {id: 'tenant:bare'}) SET t.revision = coalesce(t.revision, 0) + 1
WITH t MATCH (p:Wellworn {id: 'bare pattern'}) MATCH (d:Wellworn {id: 'bare dependency'})
UNWIND $rows AS row
CREATE (i:Wellworn:Impl) SET i = row.Impl
CREATE (i)-[:IMPLEMENTS]->(s:Wellworn:SpecNode) SET s = row.SpecNode
CREATE (i)-[:INSTANCE_OF]->(p) CREATE (i)-[:DEPENDS_ON]->(d)
WITH row WHERE row.Question IS NOT NULL
CREATE (q:Wellworn:Question) SET q = row.Question"""
_STORED = """MATCH (n:Wellworn) WHERE n.tenant = 'batches' AND n.kind = $kind AND n.id > ''
RETURN properties(n) LIMIT 1"""


def _runs(rig: Rig, tenant: str, count: int, kinds: int = 20) -> list[Fields]:
    requests = (rig.made.request(f"{tenant}/shop", f"kind{'x' * (n % kinds)}") for n in range(count))
    return [rig.made.run(*request) | {"dependencies": ["model@1"]} for request in requests]


def _least_rows(runs: list[Fields]) -> list[Fields]:
    """The least that could stand for a run: its content, a spec node, and three edges."""
    return [
        {"Impl": {"id": token_hex(12), "content": str(run)}, "SpecNode": {"id": token_hex(12)}}
        for run in runs
    ]


def _same_rows(driver: Driver, count: int) -> list[Fields]:
    """The three nodes that Wellworn stored for a run, with all their properties, under new ids."""
    kinds = ("Impl", "SpecNode", "Question")
    nodes = {kind: driver.execute_query(_STORED, kind=kind).records[0][0] for kind in kinds}
    apart = dict.fromkeys(("tenant", "patternId", "templateId", "boundaryId", "namespace"), "bare")
    return [
        {
            kind: {name: apart.get(name, value) for name, value in node.items()} | {"id": token_hex(12)}
            for kind, node in nodes.items()
        }
        for _ in range(count)
    ]


def _bare(driver: Driver, rows: list[Fields]) -> None:
    with driver.session(database="neo4j") as session:
        session.run(_BARE, rows=rows).consume()


def _transact(driver: Driver, rows: list[Fields]) -> None:
    with driver.session(database="neo4j") as session:
        session.execute_write(lambda tx: tx.run(_BARE, rows=rows).consume())


def recording(rig: Rig, history: int) -> None:
    with rig.driver() as driver:
        driver.execute_query("CREATE (:Wellworn {id: 'bare pattern'}), (:Wellworn {id: 'bare dependency'})")
        stored = 0
        for size in (rig.size(10_000), rig.size(history)):
            while stored < size:
                stored += len(rig.http(body(RECORD, r=_runs(rig, "batches", 1000))))
            _batches(rig, driver, f"Runs a second in batches, at {stored:,} runs")
        _singles(rig, driver)
    _during_import(rig)


def _batches(rig: Rig, driver: Driver, name: str) -> None:
    ours, same, least, used = [], [], [], np.zeros(2)
    for _ in range(_BATCHES):
        batch, before = body(RECORD, r=_runs(rig, "batches", 1000)), rig.processor_seconds()
        ours += times(rig.http, [batch])
        used += np.subtract(rig.processor_seconds(), before)
        same += times(partial(_bare, driver), [_same_rows(driver, 1000)])
        least += times(partial(_bare, driver), [_least_rows(_runs(rig, "bare", 1000))])
    rate, of_same, of_least = (1e6 / statistics.median(taken) for taken in (ours, same, least))
    worker, neo4j = used * 1000 / _BATCHES
    spent = f"{rate:,.0f}, at {worker:.0f} µs of the worker's processor and {neo4j:.0f} of Neo4j's"
    floor = f"only the content and edges by one UNWIND, {of_least:,.0f}"
    report(name, spent, floor, rate / of_least, at_least=0.25)
    report(name, f"{rate:,.0f}", f"a run's three main nodes by one UNWIND, {of_same:,.0f}", rate / of_same)


def _singles(rig: Rig, driver: Driver) -> None:
    count, rates = rig.size(3000), []
    for _ in range(_ROUNDS):
        ours = rig.http.rate([body(RECORD, r=[run]) for run in _runs(rig, "singles", count, kinds=1)], 32)
        rates.append(
            (ours, *(_bare_rate(rig, partial(write, driver), count) for write in (_transact, _bare)))
        )
    ours, bare, automatic = map(statistics.median, zip(*rates, strict=True))
    name = "Single records a second, 32 clients, one pattern"
    report(name, f"{ours:,.0f}", f"one bare transaction each, {bare:,.0f}", ours / bare, at_least=2)
    report(
        name,
        f"{ours:,.0f}",
        f"the same, auto-committed in one round trip, {automatic:,.0f}",
        ours / automatic,
    )


def _bare_rate(rig: Rig, write: Callable[[list[Fields]], None], count: int) -> float:
    rows, start = _least_rows(_runs(rig, "bare", count)), perf_counter()
    with ThreadPoolExecutor(32) as pool:
        list(pool.map(write, ([row] for row in rows)))
    return count / (perf_counter() - start)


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


def _source_runs(rig: Rig, count: int) -> list[Fields]:
    """The files of the sibling families, as `wellworn learn` records them."""
    runs = [
        rig.made.run(work | {"namespace": "files/shop", "nodeType": family.name}, None) | {"files": [file]}
        for family in siblings_data.FAMILIES
        for work, file in siblings_data.nodes(family, "entity")
    ]
    return rig.made.random.sample(runs, min(count, len(runs)))


def source_files(rig: Rig, old: Http) -> None:
    runs, taken = _source_runs(rig, rig.size(400)), np.zeros(2)
    for start in range(0, len(runs), 100):
        batch = body(RECORD, r=runs[start : start + 100])
        # The first batch pays for imports and query plans.
        taken += np.array([*times(rig.http, [batch]), *times(old, [batch])]) * bool(start or len(runs) <= 100)
    size = sum(len(run["files"][0]["content"].encode()) for run in runs[100:] or runs)
    ours, theirs = size / 1000 / taken
    beside = f"commit {COMMIT}, {theirs:.2f} MB"
    report("Real source files a second, in batches", f"{ours:.2f} MB", beside, ours / theirs, at_least=5)


def _cost_of_prompts(rig: Rig, http: Http, home: Path, field: str) -> tuple[float, float]:
    """The worker's processor milliseconds, and its kB held, for each prompt."""
    worker, made, count = psutil.Process(int((read_address(home) or {})["pid"])), rig.made, rig.size(300)

    def record(runs: int) -> np.ndarray:
        for _ in range(runs // 10):
            prompts = (". ".join(made.sentence() for _ in range(700))[:40_000] for _ in range(10))
            works = ({"namespace": f"prompts/{field}", "nodeType": "ask", field: text} for text in prompts)
            http(body(RECORD, r=[made.run(work, f"{made.sentence()}. {_fresh(rig, 8)}") for work in works]))
        return np.array([sum(worker.cpu_times()[:2]) * 1000, worker.memory_info().rss / 1000])

    before = record(50)
    milliseconds, held = (record(count) - before) / (count // 10 * 10)
    return milliseconds, held


def _fresh(rig: Rig, words: int) -> str:
    return " ".join(rig.made.word() for _ in range(words))


def long_prompts(rig: Rig, old: Http) -> None:
    for field in ("input", "text"):
        ours = _cost_of_prompts(rig, rig.http, rig.folder / "home", field)
        theirs = _cost_of_prompts(rig, old, rig.folder / "baseline/home", field)
        for what, unit, own, other in zip(("processor", "memory"), ("ms", "kB"), ours, theirs, strict=True):
            name, beside = f"A 40 kB prompt as `{field}`: {what}", f"commit {COMMIT}, {other:.0f} {unit}"
            report(name, f"{own:.0f} {unit}", beside, own / other if other > 0 else inf, at_most=0.25)


def free_text(rig: Rig) -> None:
    def runs(count: int) -> list[Fields]:
        texts = [rig.made.sentence() for _ in range(count)]
        work = {"namespace": "text/shop", "nodeType": "intent"}
        return [rig.made.run(work | {"text": text}, rig.made.label(text)) for text in texts]

    load(rig.client, runs(rig.size(1_000)))
    count, recorded, decided = rig.size(200), [], []
    for _ in range(_ROUNDS):
        recorded += times(rig.client.record_many, [runs(count)])
        decided += times(rig.client.match, [run["work"] for run in runs(count // 2)])
    ours, decision = statistics.median(recorded) / count, statistics.median(decided)
    name = "A run of free text with learning, in batches"
    report(name, f"{ours:.1f} ms", f"its decision, {decision:.1f} ms", ours / decision, at_most=2)


def main() -> None:
    parser = ArgumentParser(description="Times the recording of source files, long prompts and free text.")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size")
    scale = parser.parse_args().scale
    with TemporaryDirectory() as folder, rigged(Path(folder), randbelow(10**6), scale) as rig:
        print("| work | Wellworn | beside | ratio | goal | |\n|---|---|---|---|---|---|")
        with baseline_server(rig.folder / "baseline") as server:
            long_prompts(rig, Http(server))  # First, or it would reuse memory that other work has freed.
            source_files(rig, Http(server))
        free_text(rig)


if __name__ == "__main__":
    main()
