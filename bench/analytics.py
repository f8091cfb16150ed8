"""Whether the overview and /api/flywheel stay as fast as history grows.

    uv run python -m bench.analytics [--impls N]

Two orgs get the same 90 days, 20 projects and 12 node types: one with 10,000 runs, and one with N. Patterns, templates,
state changes and pipeline runs grow with the runs. The rows are made up, and go through the product's own writer, which
keeps the sums. With NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD it adds the two orgs to that database.
"""

import argparse
import asyncio
import operator
import os
import secrets
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from random import Random

import urllib3

from bench.speed.timing import medians
from wellworn.cli.server.child import RunningServer, running_server
from wellworn.core.evidence.trust import DAY
from wellworn.core.policy import Zone
from wellworn.core.work import Run
from wellworn.graph.access.caller import ADMIN_KEY, Caller
from wellworn.graph.access.reading import read
from wellworn.graph.access.store import Store
from wellworn.graph.local import LocalNeo4j
from wellworn.graph.nodes import tallies
from wellworn.graph.nodes.patterns import Event, PatternTemplate, PromotionState
from wellworn.graph.nodes.rows import Row
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.templates import Template, TemplateState
from wellworn.graph.operations.record import record
from wellworn.graph.settings import Settings
from wellworn.graph.unit_of_work import Write

SMALL, DAYS, PROJECTS, NODE_TYPES = 10_000, 90, 20, 12
RUNS_A_PATTERN, RUNS_A_PIPELINE, BATCH = 10, 100, 2_000
CALLS = 360  # the first sixth warms up
NOW = time.time()
FRAME = {
    "query": """{ whoami { namespace roles } orgs: namespaces(level: 1) { namespace }
    projects: namespaces(level: 2) { namespace } environments: namespaces(level: 3, first: 200) { namespace } }"""
}


class History:
    """Copies of the rows of one real run, varied."""

    def __init__(self, impl: Impl, pattern: PatternTemplate, template: Template, size: int) -> None:
        self.impl, self.pattern, self.template, self.size = impl, pattern, template, size

    async def write(self, start: int, write: Write) -> None:
        dice, org = Random(start), write.tenant

        def put(model: Row, name: str, **fields: object) -> Row:
            return write.put(model.copy(id=f"{name}_{org}", seq=write.next_seq(), **fields))

        for n in range(max(start, 1), min(start + BATCH, self.size)):
            at, project = NOW - DAYS * DAY * (1 - n / self.size), f"{org}/p{dice.randrange(PROJECTS)}"
            founds, newest = n % RUNS_A_PATTERN == 1, (n - 1) // RUNS_A_PATTERN
            # Old patterns are used most, and each is used now and then.
            number = newest if founds else int(newest * dice.random() ** 3)
            node_type, pattern_id = f"type{number % NODE_TYPES}", f"pat_{number}_{org}"
            zone = Zone.CREATE if founds else dice.choice([Zone.ADAPT, Zone.REPLAY])
            run = {"namespace": project, "node_type": node_type, "at": at, "zone": zone, "founder": founds}
            run |= {"pattern_id": pattern_id, "seeds": {} if founds else {pattern_id: zone}}
            run |= {"attempts": dice.choice([1, 1, 2]), "reused": zone is Zone.REPLAY}
            impl = put(self.impl, f"impl_{n}", pipeline_run=f"build {n // RUNS_A_PIPELINE}", **run)
            for place, counts in tallies.of_run(impl):
                write.tallied[place].add(counts, at=at)
            if not founds:
                continue
            proven = number % 5 == 0
            state = PromotionState.VALIDATED if proven else PromotionState.CANDIDATE
            put(self.pattern, f"pat_{number}", node_type=node_type, state=state, support={f"{project} -": 1})
            state = TemplateState.CRYSTALLIZED if proven else TemplateState.LEARNING
            where = {"scope": project, "origin": project, "pattern_id": pattern_id}
            put(self.template, f"tpl_{number}", state=state, observations=dice.randrange(1, 999), **where)
            if proven:
                change = {
                    "was": "CANDIDATE",
                    "state": "VALIDATED",
                    "reason": "made up",
                    "pattern_id": pattern_id,
                }
                event = Event(id="", tenant=org, seq=0, at=at, figure_names=[], figure_values=[], **change)
                put(event, f"evt_{number}")


async def fill(settings: Settings, org: str, size: int) -> None:
    store = Store(settings)
    await store.open()
    try:
        caller = Caller(store, ADMIN_KEY)
        run = {"work": {"namespace": f"{org}/p0", "nodeType": "type0"}, "actor": "model", "output": "done"}
        (real,) = await record(
            caller, [Run.parse(run | {"verdict": {"evaluator": "test", "accepted": True}})]
        )
        (template,) = await read(caller, Template, [real.impl.template_id])
        history = History(real.impl, real.pattern, template, size)
        for start in range(0, size, BATCH):
            await caller.write(org, partial(history.write, start))
    finally:
        await store.close()


def requests(server: RunningServer, org: str, size: int) -> dict[str, Callable[[], object]]:
    """Each is sent with a key of that org."""
    http = urllib3.PoolManager(retries=False)

    def send(key: str, path: str, body: object = None) -> dict:
        headers = {"authorization": f"Bearer {key}"}
        answer = http.request("POST" if body else "GET", server.url + path, json=body, headers=headers).json()
        assert "errors" not in answer, answer
        return answer

    new_key = {"query": f'mutation {{ createKey(namespace: "{org}", roles: [READ]) {{ secret }} }}'}
    ask = partial(send, send(server.admin_key, "/graphql", new_key)["data"]["createKey"]["secret"])
    assert ask("/api/flywheel")["totals"]["runs"] == size
    week = datetime.fromtimestamp(NOW - 7 * DAY, UTC).date()
    return {
        "/api/flywheel": partial(ask, "/api/flywheel"),
        "/api/flywheel, last 7 days": partial(ask, f"/api/flywheel?since={week}"),
        "/api/flywheel, one project": partial(ask, f"/api/flywheel?namespace={org}/p3"),
        "the overview's requests": lambda: (ask("/graphql", FRAME), ask("/api/flywheel")),
    }


def in_turns(*calls: Callable[[], object]) -> list[float]:
    return medians(*((operator.call, [call] * CALLS) for call in calls))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--impls", type=int, default=1_000_000)
    size = parser.parse_args().impls
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = {name: value for name, value in os.environ.items() if name.startswith("NEO4J_")}
        if "NEO4J_URI" not in database:
            neo4j = stack.enter_context(LocalNeo4j(home / "database"))
            database = {"NEO4J_URI": neo4j.uri, "NEO4J_PASSWORD": neo4j.password}
        server = stack.enter_context(running_server(home / "server", env=database))

        def org_of(runs: int) -> dict[str, Callable[[], object]]:
            org = f"analytics-{secrets.token_hex(4)}"
            print(f"Storing {runs:,} runs and {runs // RUNS_A_PATTERN:,} patterns...", flush=True)
            asyncio.run(fill(Settings(**database), org, runs))
            return requests(server, org, runs)

        small = org_of(SMALL)
        alone = {name: in_turns(call)[0] for name, call in small.items()}
        large = org_of(size)
        print(
            "\nMedian ms over HTTP. The small org is timed before the large one is stored, and again in turns with it."
        )
        print(
            f"The ratio is to the faster of those two.\n{'':30}{SMALL:>10,}{'again':>10}{size:>12,}{'ratio':>8}"
        )
        for name, before in alone.items():
            again, grown = in_turns(small[name], large[name])
            print(f"{name:30}{before:10.1f}{again:10.1f}{grown:12.1f}{grown / min(before, again):8.2f}")


if __name__ == "__main__":
    main()
