"""Each feature through each interface, on a small org and on a large one.

uv run python -m bench.interfaces [--runs 20000]

A figure is the median milliseconds on the small org, then the large org's time over that. The pages need chromium.
"""

import json
import os
import secrets
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from bench import chromium
from bench.speed.rig import Rig, rigged
from bench.speed.timing import body, medians
from bench.speed.workloads import ACCEPT, Fields, load
from wellworn.cli.commands.ui import sign_in_link

_SMALL = 200
_CALLS = {"GraphQL": 120, "SDK": 120, "CLI": 6, "page": 6}
_PATTERNS = (
    "query($n: String!) { patterns(namespace: $n, first: 20) { edges { node { id state observations } } } }"
)
_FLYWHEEL = "query($n: String!) { flywheel(namespace: $n) { totals { runs } } }"


@dataclass
class Org:
    """Its runs come in kinds of 100, so that a pattern and its lineage are the same size in both."""

    rig: Rig
    name: str
    pattern: str = ""
    impl: str = ""

    def fill(self, runs: int) -> "Org":
        load(self.rig.client, (self.run(f"kind{n // 100}") for n in range(runs - 1)))
        last = self.rig.client.record(self.run("kind1"))
        self.pattern, self.impl = last.pattern.id, last.impl.id
        return self

    def work(self) -> Fields:
        return self.rig.made.request(f"{self.name}/shop", "kind0")[0]

    def run(self, kind: str = "kind0") -> Fields:
        return self.rig.made.run(*self.rig.made.request(f"{self.name}/shop", kind))


def features(rig: Rig, page: Page) -> dict[str, dict[str, Callable[[Org], object]]]:
    client = rig.client
    environment = os.environ | {"WELLWORN_URL": rig.server.url, "WELLWORN_API_KEY": rig.server.admin_key}

    def ask(query: str, **variables: object) -> object:
        return rig.http(body(query, **variables))

    def command(*words: str, given: Fields | None = None) -> None:
        program, text = str(Path(sys.executable).with_name("wellworn")), json.dumps(given or {})
        subprocess.run(
            [program, *words], input=text.encode(), env=environment, check=True, capture_output=True
        )

    def visit(path: str, org: Org) -> None:
        page.evaluate(f"location.hash = '#/{path}?ns={org.name}'; location.reload()")
        page.wait_for_selector('main[aria-busy="false"] h1')

    def verdict() -> Fields:
        return ACCEPT | {"evaluator": rig.made.word()}

    return {
        "match": {
            "GraphQL": lambda o: ask(
                "query($w: WorkInput!) { match(work: $w) { id drafts { output } } }", w=o.work()
            ),
            "SDK": lambda o: client.match(o.work()),
            "CLI": lambda o: command("match", "-", given=o.work()),
        },
        "record": {
            "GraphQL": lambda o: ask(
                "mutation($r: [RunInput!]!) { record(runs: $r) { duplicate } }", r=[o.run()]
            ),
            "SDK": lambda o: client.record(o.run()),
            "CLI": lambda o: command("record", "-", given=o.run()),
        },
        "judge": {
            "GraphQL": lambda o: ask(
                "mutation($i: ID!, $v: VerdictInput!) { judge(implId: $i, verdict: $v) { accepted } }",
                i=o.impl,
                v=verdict(),
            ),
            "SDK": lambda o: client.judge(o.impl, verdict()),
            "CLI": lambda o: command("judge", o.impl, "accept", "--evaluator", rig.made.word()),
        },
        "pattern list": {
            "GraphQL": lambda o: ask(_PATTERNS, n=o.name),
            "SDK": lambda o: client.query(_PATTERNS, n=o.name),
            "CLI": lambda o: command("pattern", "list", o.name),
            "page": lambda o: visit("patterns", o),
        },
        "lineage": {
            "GraphQL": lambda o: ask(
                "query($i: ID!) { lineage(id: $i) { nodes { id } edges { type } } }", i=o.pattern
            ),
            "SDK": lambda o: client.lineage(o.pattern),
            "CLI": lambda o: command("lineage", o.pattern),
            "page": lambda o: visit(f"lineage/{o.pattern}", o),
        },
        "recall preview": {
            "GraphQL": lambda o: ask(
                'mutation($i: ID!) { recall(id: $i, reason: "x") { implCount } }', i=o.pattern
            ),
            "SDK": lambda o: client.recall(o.pattern, "x"),
            "CLI": lambda o: command("recall", o.pattern),
        },
        "analytics": {
            "GraphQL": lambda o: ask(_FLYWHEEL, n=o.name),
            "SDK": lambda o: client.query(_FLYWHEEL, n=o.name),
            "CLI": lambda o: command("stats", o.name),
            "page": lambda o: visit("overview", o),
        },
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20_000, help="of the large org")
    runs = parser.parse_args().runs
    with (
        TemporaryDirectory() as folder,
        rigged(Path(folder), secrets.randbelow(10**6), 1) as rig,
        sync_playwright() as playwright,
    ):
        orgs = [Org(rig, "small").fill(_SMALL), Org(rig, "large").fill(runs)]
        page = playwright.chromium.launch(executable_path=chromium.PATH, args=chromium.FLAGS).new_page()
        page.goto(sign_in_link(*rig.server))
        page.wait_for_selector("main h1")
        print(f"| {_SMALL} runs, then {runs:,} | {' | '.join(_CALLS)} |\n|---|{'---|' * len(_CALLS)}")
        for feature, calls in features(rig, page).items():
            cells = dict.fromkeys(_CALLS, "")
            for interface, call in calls.items():
                small, large = medians(*((call, [org] * _CALLS[interface]) for org in orgs))
                cells[interface] = f"{small:.3g} ms, {large / small:.2f}x"
            print(f"| {feature} | {' | '.join(cells.values())} |", flush=True)


if __name__ == "__main__":
    main()
