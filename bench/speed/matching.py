"""How fast a match is: seeds, replays and similar text."""

import asyncio
import json
import statistics
import time
from time import perf_counter

import numpy as np
import psutil

from bench.speed import peers
from bench.speed.rig import Rig
from bench.speed.timing import EMPTY, NO_WORK, Http, body, medians, report
from bench.speed.workloads import Fields, load
from wellworn.cli.server.child import running_server
from wellworn.connection.transport import run_sync
from wellworn.core.namespace import tenant_of
from wellworn.core.vectors import index as vectors
from wellworn.core.work import Work
from wellworn.graph.cache.tenant import REREAD_SECONDS
from wellworn.graph.operations.match import match
from wellworn.home import read_address

SEED = "query($w: WorkInput!) { match(work: $w) { id zone patternSeed { score pattern { id } } } }"
REPLAY = "query($w: WorkInput!) { match(work: $w) { id zone replay { output } } }"
LEVEL = "query($w: WorkInput!) { match(work: $w) { level precedents { id output } } }"
_CALLS = 1800
_SLOW_CALLS = 240
# Crystallizing 10,000 templates by the default policy would take a million runs. The match is the same.
QUICK_TO_REPLAY = {"observations": 3, "pairs": 1, "compression": 2.0, "auditRate": 0.0}


def _shelf(rig: Rig, tenant: str, size: int) -> list[Fields]:
    rig.client.set_policy(tenant, preset="solo")
    runs = [rig.made.candidate(tenant) for _ in range(size)]
    load(rig.client, runs)
    return [run["work"] for run in runs]


def _expecting(http: Http, field: str, value: str) -> peers.Lookup:
    def call(request: bytes) -> None:
        if (found := http(request)[field]) != value:
            raise RuntimeError(f"The {field} was {found}, not {value}.")

    return call


def _seed_requests(rig: Rig, tenant: str) -> list[bytes]:
    return [body(SEED, w=rig.made.spec_node(f"{tenant}/new")) for _ in range(_CALLS)]


def seeds(rig: Rig) -> None:
    few, many, http = rig.size(2_000), rig.size(100_000), rig.http
    baseline = peers.filter_and_score(rig.folder, _shelf(rig, "few", few))
    works, seed = (
        [rig.made.spec_node("few/new") for _ in range(_SLOW_CALLS)],
        _expecting(http, "zone", "ADAPT"),
    )
    own = [body(SEED, w=rig.made.spec_node("few/library")) for _ in range(_CALLS)]
    ours, drafted, floor, loop = medians(
        (seed, _seed_requests(rig, "few")), (seed, own), (http, [NO_WORK] * _CALLS), (baseline, works)
    )
    name, baseline_text = f"Seed among {few:,}, over HTTP", f"filter and loop, {loop:.1f} ms"
    report(name, f"{ours:.2f} ms", baseline_text, loop / ours, at_least=15)
    report(name, f"{ours:.2f} ms", f"a request with no work, {floor:.2f} ms", ours / floor, at_most=2)
    name = "The same in the project of those runs, which also gets drafts"
    report(name, f"{drafted:.2f} ms", baseline_text, loop / drafted, at_least=15)

    batches = [[rig.made.spec_node("few/new") for _ in range(1000)] for _ in range(12)]
    batch, loop = medians((rig.client.match_many, batches), (baseline, works))
    report(
        "1,000 spec nodes in one SDK call",
        f"{batch:.0f} ms",
        f"1,000 loops, {loop * 1000:.0f} ms",
        loop * 1000 / batch,
        at_least=100,
    )

    streams = [_seed_requests(rig, "few") * 2, [EMPTY] * 2 * _CALLS, [NO_WORK] * 2 * _CALLS]
    rates = [[http.rate(requests, 16) for requests in streams] for _ in range(5)]
    matches, empties, floor = map(statistics.median, zip(*rates, strict=True))
    name = "Matches a second, one worker"
    report(name, f"{matches:,.0f}", f"empty queries, {empties:,.0f}", matches / empties, at_least=0.7)
    report(name, f"{matches:,.0f}", f"requests with no work, {floor:,.0f}", matches / floor)

    _shelf(rig, "many", many)
    large, small = medians((seed, _seed_requests(rig, "many")), (seed, _seed_requests(rig, "few")))
    report(
        f"Seed among {many:,}",
        f"{large:.2f} ms",
        f"ours among {few:,}, {small:.2f} ms",
        large / small,
        at_most=2,
    )
    _fresh_worker(rig, many)


def _fresh_worker(rig: Rig, patterns: int) -> None:
    home, start = rig.folder / "fresh", perf_counter()
    name = f"A new worker at {patterns:,} patterns"
    with running_server(home, env=rig.environment) as server:
        taken, sizes = [perf_counter() - start], []
        for project in ("new", "library"):
            Http(server)(body(SEED, w=rig.made.spec_node(f"many/{project}")))
            taken.append(perf_counter() - start)
            sizes.append(psutil.Process(int((read_address(home) or {})["pid"])).memory_info().rss / 1e9)
    report(f"{name}: healthy", f"{taken[0]:.1f} s", "5 s", taken[0] / 5, at_most=1)
    report(f"{name}: first seed among all of them", f"{taken[1]:.1f} s", "5 s", taken[1] / 5, at_most=1)
    report(f"{name}: first drafts from as many templates", f"{taken[2]:.1f} s", "5 s", taken[2] / 5)
    report(f"{name}: memory", f"{sizes[0]:.2f} GB", "1 GB", sizes[0], at_most=1)
    report(f"{name}: memory with those templates", f"{sizes[1]:.2f} GB", "1 GB", sizes[1], at_most=1)


def replays(rig: Rig) -> None:
    made, size = rig.made, rig.size(10_000)
    rig.client.set_policy("replays", QUICK_TO_REPLAY)
    kinds = [made.word() for _ in range(size)]
    examples = [made.request("replays/shop", kind) for kind in kinds for _ in range(3)]
    load(rig.client, (made.run(*example) for example in examples))
    works = [made.request("replays/shop", made.random.choice(kinds))[0] for _ in range(_CALLS)]
    # The peers cannot answer new values, so they are asked what they have stored.
    prompts = [json.dumps(work["input"]) for work, _ in examples[::3]]
    asked = made.random.choices(prompts, k=_SLOW_CALLS)
    gptcache = peers.gptcache(rig.folder / "replays", prompts, rig.model)
    requests, replay = [body(REPLAY, w=work) for work in works], _expecting(rig.http, "zone", "REPLAY")
    with peers.litellm(prompts, asked) as litellm:
        ours, semantic, exact, floor = medians(
            (replay, requests), (gptcache, asked), (litellm, asked), (rig.http, [NO_WORK] * _CALLS)
        )
    name = f"Replay among {size:,} templates, over HTTP"
    report(name, f"{ours:.2f} ms", f"GPTCache, {semantic:.1f} ms", semantic / ours, at_least=15)
    report(name, f"{ours:.2f} ms", f"LiteLLM on Redis, {exact:.1f} ms", exact / ours, at_least=4)
    report(name, f"{ours:.2f} ms", f"a request with no work, {floor:.2f} ms", ours / floor)
    cache = peers.langchain(rig.folder, prompts)
    alone, langchain = asyncio.run(_in_process(rig, works, (cache, made.random.choices(prompts, k=_CALLS))))
    report(
        "The replay decision, in process",
        f"{alone:.3f} ms",
        f"LangChain's SQLiteCache, {langchain:.2f} ms",
        langchain / alone,
        at_least=2,
    )


async def _in_process(rig: Rig, works: list[Fields], peer: tuple[peers.Lookup, list[str]]) -> list[float]:
    async with rig.in_process() as caller:

        def decide(work: Fields) -> None:
            decision = run_sync(match(caller, Work.parse(work)))
            if decision.replay is None or not decision.replay.offer.outcome.output:
                raise RuntimeError(decision.lacking)

        await match(caller, Work.parse(works[0]))
        await asyncio.sleep(2 * REREAD_SECONDS)
        # The tenant cache is now settled, and the timing fits in one lease, so no match waits.
        await caller.store.index.poll()
        await caller.tenant_cache(tenant_of(works[0]["namespace"]))
        return medians((decide, works), peer)


def _wordings(rig: Rig, tenant: str, size: int) -> tuple[list[str], list[bytes]]:
    """Fill a tenant with distinct sentences, and give them with requests for new ones."""
    made, sentences = rig.made, dict[str, None]()
    while len(sentences) < size + _SLOW_CALLS:
        sentences[made.sentence()] = None
    stored, new = list(sentences)[:size], list(sentences)[size:]
    work = {"namespace": f"{tenant}/shop", "nodeType": "ask"}
    load(rig.client, (made.run(work | {"text": text}, made.word()) for text in stored))
    with rig.driver() as driver:  # A large write is embedded in the background.
        while driver.execute_query("MATCH (w:Wording {embeddedBy: 'none'}) RETURN w.id LIMIT 1").records:
            time.sleep(1)
    # Another `produces` gives another boundary, so the cascade falls through to similarity.
    return stored, [body(LEVEL, w=work | {"text": text, "produces": "other"}) for text in new]


def similar_text(rig: Rig) -> None:
    few, many, semantic = rig.size(10_000), rig.size(100_000), _expecting(rig.http, "level", "SEMANTIC")
    for tenant in ("texts", "moretexts"):  # Every request is then a hit, also at a small scale.
        rig.client.set_policy(tenant, similarity=0.3)
    stored, requests = _wordings(rig, "texts", few)
    gptcache = peers.gptcache(rig.folder / "texts", stored, rig.model)
    texts = [json.loads(request)["variables"]["w"]["text"] for request in requests]
    ours, theirs, model = medians(
        (semantic, requests), (gptcache, texts), (lambda text: rig.model.embed([text]), texts)
    )
    name = f"Similar text among {few:,}, over HTTP"
    report(name, f"{ours:.1f} ms", f"GPTCache, {theirs:.1f} ms", theirs / ours, at_least=4)
    report(name, f"{ours:.1f} ms", f"the embedding model alone, {model:.1f} ms", ours / model)
    _, more = _wordings(rig, "moretexts", many)
    large, small = medians((semantic, more), (semantic, requests))
    report(
        f"Similar text among {many:,}",
        f"{large:.1f} ms",
        f"ours among {few:,}, {small:.1f} ms",
        large / small,
        at_most=1.5,
    )
    recall = asyncio.run(_recall(rig, "moretexts"))
    report(f"Its recall@10 among {many:,}", f"{recall:.3f}", "an exact search, 1", recall, at_least=0.95)


async def _recall(rig: Rig, tenant: str) -> float:
    query = "MATCH (w:Wording {tenant: $tenant}) RETURN collect([w.id, w.vector])"
    async with rig.in_process() as caller, caller.store.db.session() as session:
        ids, packed = zip(*(await (await session.run(query, tenant=tenant)).value())[0], strict=True)
        index = (await (await caller.tenant_cache(tenant)).wordings(f"{tenant}/shop", rig.model.name)).vectors
    index.settle()
    matrix = np.frombuffer(b"".join(packed), np.int8).reshape(len(ids), -1).astype(np.float32)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    found = []
    for vector in map(vectors.pack, rig.model.embed([rig.made.sentence() for _ in range(100)])):
        exact = {ids[row] for row in np.argsort(matrix @ np.frombuffer(vector, np.int8))[-10:]}
        found.append(len(exact & {wording for wording, _ in index.nearest(vector, 10)}) / 10)
    return statistics.mean(found)
