"""How fast a match is: a seed, a scaffold, a known replay and a new paraphrase."""

import json
from collections.abc import Callable
from time import perf_counter

import psutil

from bench.speed import peers
from bench.speed.rig import Rig
from bench.speed.timing import EMPTY, body, medians, report
from bench.speed.workloads import Fields, load
from wellworn import Client, Decision
from wellworn.cli.server.child import running_server
from wellworn.home import read_address

SEED = "query($w: WorkInput!) { match(work: $w) { id zone patternSeed { score pattern { id } } } }"
REPLAY = "query($w: WorkInput!) { match(work: $w) { id zone replay { output } } }"
ANSWER = """query($w: WorkInput!) { match(work: $w) {
    id zone replay { output confidence } drafts { output confidence } } }"""
_CALLS = 1800
_SLOW_CALLS = 240
_SIBLINGS = 30
# Crystallizing 10,000 templates by the default policy would take a million runs. The match is the same.
QUICK_TO_REPLAY = {"observations": 3, "pairs": 1, "compression": 2.0, "auditRate": 0.0}


def _by_sdk(rig: Rig, holds: Callable[[Decision], object]) -> peers.Lookup:
    """A match that must give what is being timed."""

    def call(work: Fields) -> None:
        if not holds(decision := rig.client.match(work)):
            raise RuntimeError(f"Not the decision to be timed: {decision.reason} {decision.lacking}")

    return call


def _add_patterns(rig: Rig, tenant: str, size: int) -> list[Fields]:
    rig.client.set_policy(tenant, preset="solo")
    runs = [rig.made.candidate(tenant) for _ in range(size)]
    load(rig.client, runs)
    return [run["work"] for run in runs]


def _spec_nodes(rig: Rig, tenant: str, count: int = _CALLS) -> list[Fields]:
    """New spec nodes that get a seed. Among few patterns, some do not."""
    works = [rig.made.spec_node(f"{tenant}/new") for _ in range(count)]
    decisions = rig.client.match_many(works)
    return [work for work, decision in zip(works, decisions, strict=True) if decision.pattern_seed]


def seeds(rig: Rig) -> None:
    size = rig.size(2_000)
    baseline = peers.filter_and_score(rig.folder, _add_patterns(rig, "seeds", size))
    seed = _by_sdk(rig, lambda decision: decision.pattern_seed)
    ours, loop, graphql, empty = medians(
        (seed, _spec_nodes(rig, "seeds")),
        (baseline, _spec_nodes(rig, "seeds", _SLOW_CALLS)),
        (rig.http, [body(SEED, w=work) for work in _spec_nodes(rig, "seeds")]),
        (rig.http, [EMPTY] * _CALLS),
    )
    name = f"A seed among {size:,}"
    report(
        f"{name}, by the SDK", f"{ours:.2f} ms", f"filter and loop, {loop:.1f} ms", loop / ours, at_least=30
    )
    report(
        f"{name}, by GraphQL",
        f"{graphql:.2f} ms",
        f"an empty query, {empty:.2f} ms",
        graphql / empty,
        at_most=3,
    )
    scaffold = _by_sdk(rig, lambda decision: len(decision.scaffold.files[0].content) > 12_000)
    for spec, project, flags in (("only an entity", "entities", False), ("new flags", "flags", True)):
        runs = [rig.made.source_file(f"{project}/shop", flags=flags) for _ in range(_SIBLINGS + _SLOW_CALLS)]
        load(rig.client, runs[:_SIBLINGS])
        scaffolded, seeded = medians(
            (scaffold, [run["work"] for run in runs[_SIBLINGS:]]), (seed, _spec_nodes(rig, "seeds"))
        )
        name = f"A match with a scaffold of a 15 kB file, for {spec}, by the SDK"
        report(name, f"{scaffolded:.2f} ms", f"a seed, {seeded:.2f} ms", scaffolded / seeded, at_most=5)


def many_seeds(rig: Rig) -> None:
    few, many = rig.size(2_000), rig.size(100_000)
    _add_patterns(rig, "few", few)
    _add_patterns(rig, "many", many)
    seed = _by_sdk(rig, lambda decision: decision.pattern_seed)
    large, small = medians((seed, _spec_nodes(rig, "many")), (seed, _spec_nodes(rig, "few")))
    report(
        f"A seed among {many:,}",
        f"{large:.2f} ms",
        f"among {few:,}, {small:.2f} ms",
        large / small,
        at_most=2,
    )

    home, start = rig.folder / "fresh", perf_counter()
    with running_server(home, env=rig.environment) as server, Client(*server) as client:
        client.match(rig.made.spec_node("many/new"))
        taken = perf_counter() - start
        memory = psutil.Process(int((read_address(home) or {})["pid"])).memory_info().rss / 1e9
    name = f"A new worker at {many:,} patterns"
    report(f"{name}: first seed", f"{taken:.1f} s", "5 s", taken / 5, at_most=1)
    report(f"{name}: memory", f"{memory:.2f} GB", "1 GB", memory, at_most=1)


def replays(rig: Rig) -> None:
    made, size = rig.made, rig.size(10_000)
    rig.client.set_policy("replays", QUICK_TO_REPLAY)
    examples = [
        made.request("replays/shop", kind) for kind in {made.word() for _ in range(size)} for _ in range(3)
    ]
    load(rig.client, (made.run(*example) for example in examples))
    works = made.random.choices([work for work, _ in examples[::3]], k=_CALLS)
    prompts = [json.dumps(work["input"]) for work, _ in examples[::3]]
    asked = made.random.choices(prompts, k=_SLOW_CALLS)
    gptcache = peers.gptcache(rig.folder / "replays", prompts, rig.model)
    with peers.litellm(prompts, asked) as litellm:
        replay = _by_sdk(rig, lambda decision: decision.replay)
        ours, semantic, exact = medians((replay, works), (gptcache, asked), (litellm, asked))
    name = f"A known replay among {size:,} templates, by the SDK"
    report(name, f"{ours:.2f} ms", f"GPTCache, {semantic:.1f} ms", semantic / ours, at_least=15)
    report(name, f"{ours:.2f} ms", f"LiteLLM on Redis, {exact:.1f} ms", exact / ours, at_least=4)


def _add_paraphrases(rig: Rig, tenant: str, size: int) -> tuple[list[str], list[Fields]]:
    """Record distinct labelled sentences under a budget. Returns them, and the work of some new ones."""
    made, sentences = rig.made, dict[str, None]()
    while len(sentences) < size + 3 * _SLOW_CALLS:
        sentences[made.sentence()] = None
    stored, new = list(sentences)[:size], list(sentences)[size:]
    rig.client.set_policy(tenant, max_error=0.02, audit_rate=0)
    work = {"namespace": f"{tenant}/shop", "nodeType": "ask"}
    load(rig.client, (made.run(work | {"text": text}, made.label(text)) for text in stored))
    rig.wait_until_embedded()
    return stored, [work | {"text": text} for text in new]


def paraphrases(rig: Rig, history: int) -> None:
    size = rig.size(10_000)
    stored, works = _add_paraphrases(rig, "texts", size)
    gptcache = peers.gptcache(rig.folder / "texts", stored, rig.model)
    answer, texts = (
        _by_sdk(rig, lambda decision: decision.replay or decision.drafts),
        [w["text"] for w in works[::3]],
    )
    ours, theirs, model, graphql, empty = medians(
        (answer, works[::3]),
        (gptcache, texts),
        (lambda text: rig.model.embed([text]), texts),
        (rig.http, [body(ANSWER, w=work) for work in works[1::3]]),
        (rig.http, [EMPTY] * _CALLS),
    )
    name = f"A new paraphrase among {size:,}"
    report(f"{name}, by the SDK", f"{ours:.1f} ms", f"GPTCache, {theirs:.1f} ms", theirs / ours, at_least=2)
    report(
        f"{name}, by the SDK", f"{ours:.1f} ms", f"the embedding model alone, {model:.1f} ms", ours / model
    )
    report(
        f"{name}, by GraphQL",
        f"{graphql:.1f} ms",
        f"an empty query, {empty:.2f} ms",
        graphql / empty,
        at_most=6,
    )
    if history > size:
        _, more = _add_paraphrases(rig, "moretexts", history)
        large, small = medians((answer, more[::3]), (answer, works[2::3]))
        beside = f"among {size:,}, {small:.1f} ms"
        report(f"A new paraphrase among {history:,}", f"{large:.1f} ms", beside, large / small, at_most=1.5)
