"""How often a spec node gets a seed of the right shape, and a draft that is the generator's very output.

    uv run python -m bench.seeds DATA [--corpus NAME] [--shuffles N]

Each spec is a project of one tenant. The first two thirds run in development mode; the rest run in production
mode and are scored. With NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD it adds new tenants to that database.
"""

import argparse
import os
import random
import secrets
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from bench.openapi import CORPORA, Project, projects
from wellworn import Client
from wellworn.cli.server.child import RunningServer, running_server

MATCH = """query ($work: WorkInput!, $mode: Mode!) {
  match(work: $work, mode: $mode) { id patternSeed { pattern { id } } drafts { files { path content } } }
}"""
RECORD = "mutation ($run: RunInput!) { record(runs: [$run]) { extracted pattern { id } } }"


def stream(server: RunningServer, corpus: list[Project], shuffle: int) -> Counter[str]:
    """Match each spec node, score the answer, then record the generator's code as accepted."""
    client, tenant = Client(server.url, server.admin_key), f"seeds-{secrets.token_hex(4)}"
    commonest = Counter(node.shape for project in corpus for node in project.nodes).most_common(1)[0][0]
    shapes: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for position, project in enumerate(random.Random(shuffle).sample(corpus, len(corpus))):
        scored = position >= len(corpus) * 2 // 3
        for node in project.nodes:
            work = node.work | {"namespace": f"{tenant}/{project.name}"}
            mode = "PRODUCTION" if scored else "DEVELOPMENT"
            decision = client.query(MATCH, work=work, mode=mode)["match"]
            run = {"work": work, "actor": "generator", "files": node.files, "followed": [decision["id"]]}
            verdict = {"evaluator": "checker", "accepted": True}
            (recorded,) = client.query(RECORD, run=run | {"verdict": verdict})["record"]
            pattern = recorded["pattern"]["id"]
            if recorded["extracted"]:
                shapes[pattern] = node.shape
            drafts = decision["drafts"]
            facts = {"nodes": True, "patterns": recorded["extracted"], "drafted": bool(drafts)}
            facts["exact"] = bool(drafts) and drafts[0]["files"] == node.files
            if scored:
                seed = decision["patternSeed"] and decision["patternSeed"]["pattern"]["id"]
                right, uncommon = shapes.get(seed) == node.shape, node.shape != commonest
                facts |= {"scored": True, "seeded": bool(seed), "right": right, "joined": seed == pattern}
                facts |= {"common": not uncommon, "uncommon": uncommon, "uncommon right": uncommon and right}
            counts.update(fact for fact, holds in facts.items() if holds)
    return counts


def report(name: str, counts: Counter[str], shuffles: int) -> None:
    print(f"\n{name}: {counts['patterns'] / shuffles:.0f} patterns for {counts['nodes'] // shuffles} nodes")
    for label, part, whole in [
        ("a seed of the right shape", "right", "scored"),
        ("  by always giving the commonest shape", "common", "scored"),
        ("  among nodes of the other shapes", "uncommon right", "uncommon"),
        ("seeded runs that join their seed", "joined", "seeded"),
        ("all nodes: any draft", "drafted", "nodes"),
        ("all nodes: first draft equals the output", "exact", "nodes"),
    ]:
        share = counts[part] / max(counts[whole], 1)
        print(f"  {label:42}{share:7.1%}  {counts[part]} of {counts[whole]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds the openapi-* folders")
    parser.add_argument("--corpus", action="append", choices=CORPORA, help="all three unless given")
    parser.add_argument("--shuffles", type=int, default=5)
    options = parser.parse_args()
    corpora = {name: projects(options.data, name) for name in options.corpus or CORPORA}
    database = {name: value for name, value in os.environ.items() if name.startswith("NEO4J_")}
    print(f"{options.shuffles} shuffles, pooled; one match and one record a node, over HTTP.")
    print("The code comes from generators, which are more regular than a model.")
    with (
        tempfile.TemporaryDirectory() as home,
        running_server(Path(home), env=database) as server,
        ThreadPoolExecutor() as threads,
    ):
        for name, corpus in corpora.items():
            streams = threads.map(partial(stream, server, corpus), range(options.shuffles))
            report(name, sum(streams, Counter()), options.shuffles)


if __name__ == "__main__":
    main()
