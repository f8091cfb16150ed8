"""How close a scaffold and a seed come to real sibling files, against copying the nearest earlier file.

    uv run --group bench python -m bench.siblings [--spec entity|described] [--family WORD] [--files FILE.jsonl]

Each family is a project. Every file is matched in production mode and then recorded as accepted, and is scored
from the sixth on. Packages are downloaded with pip, go, mvn and npm. With NEO4J_URI, NEO4J_USERNAME and
NEO4J_PASSWORD it adds new tenants to that database.
"""

import argparse
import os
import secrets
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from bench.siblings_baseline import Node, baseline, declared, jaccard, line_ratio, signature_members
from bench.siblings_data import FAMILIES, SPECS, listed, nodes
from wellworn import Client
from wellworn.cli.server.child import running_server
from wellworn.core.scaffold.members import syntax_tree
from wellworn.core.signature.languages import language_of

FIRST_SCORED = 5
MATCH = """query ($work: WorkInput!) {
  match(work: $work, mode: PRODUCTION) { patternSeed { signature } scaffold { files { content } } }
}"""
RECORD = "mutation ($run: RunInput!) { record(runs: [$run]) { duplicate } }"


def scores(node: Node, scaffold: str | None, seed: dict | None) -> Counter[str]:
    """A missing scaffold or seed scores 0."""
    work, file = node
    found = Counter(files=1)
    if scaffold is not None:
        found["scaffold"] = line_ratio(scaffold, file["content"])
        found["parses"] = bool(syntax_tree(scaffold, language_of(Path(file["path"]))))
    if seed is not None:
        found["seeded"] = 1
        found["seed"] = jaccard(signature_members(seed), declared(node, work))
    return found


def stream(client: Client, namespace: str, family: list[Node], first_scored: int) -> Counter[str]:
    totals = Counter(baseline(family, first_scored))
    for position, (work, file) in enumerate(family):
        placed = work | {"namespace": namespace}
        if position >= first_scored:
            decision = client.query(MATCH, work=placed)["match"]
            scaffold, seed = decision["scaffold"], decision["patternSeed"]
            totals.update(
                scores((work, file), scaffold and scaffold["files"][0]["content"], seed and seed["signature"])
            )
        verdict = {"evaluator": "checker", "accepted": True}
        client.query(RECORD, run={"work": placed, "actor": "author", "files": [file], "verdict": verdict})
    return totals


def pooled(parts: Iterable[Counter[str]]) -> Counter[str]:
    totals = Counter[str]()
    for part in parts:
        totals.update(part)
    return totals


def heading(title: str) -> None:
    print(
        f"\n| {title} | files | scaffold | nearest file | times | parses | seed | nearest signature | times | seeded |"
    )
    print("|---" * 10 + "|")


def row(name: str, totals: Counter[str]) -> None:
    mean = defaultdict(float, {key: value / max(totals["files"], 1) for key, value in totals.items()})

    def compared(ours: str, theirs: str) -> str:
        return f"{mean[ours]:.3f} | {mean[theirs]:.3f} | {mean[ours] / (mean[theirs] or 1):.2f}"

    scaffold, seed = compared("scaffold", "nearest file"), compared("seed", "nearest signature")
    print(
        f"| {name} | {totals['files']} | {scaffold} | {mean['parses']:.0%} | {seed} | {mean['seeded']:.0%} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--spec", action="append", choices=SPECS, help="both unless given")
    parser.add_argument("--family", default="", help="only the families with this in their name")
    parser.add_argument(
        "--shuffle", type=int, default=1, help="which files, in which order; 0 was used to tune"
    )
    parser.add_argument(
        "--files",
        type=Path,
        help="also these, scored from the second of each project and node type: JSON Lines with\n"
        "project, nodeType, input, language, path and content",
    )
    options = parser.parse_args()
    families = [family for family in FAMILIES if options.family in family.name]
    database = {name: value for name, value in os.environ.items() if name.startswith("NEO4J_")}
    with tempfile.TemporaryDirectory() as home, running_server(Path(home), env=database) as server:
        client = Client(server.url, server.admin_key, timeout=120)

        def run(family: list[Node], first_scored: int = FIRST_SCORED) -> Counter[str]:
            return stream(client, f"siblings-{secrets.token_hex(4)}/project", family, first_scored)

        for spec in options.spec or SPECS:
            heading(f"{spec} spec nodes")
            results = []
            for family in families:
                results.append((family, run(nodes(family, spec, options.shuffle))))
                row(family.name + " (held out)" * family.held_out, results[-1][1])
            for name, wanted in (("tuned on", [False]), ("held out", [True]), ("all", [False, True])):
                row(f"**{name}**", pooled(totals for family, totals in results if family.held_out in wanted))
        if options.files:
            heading("your files")
            row(options.files.name, pooled(run(family, 1) for family in listed(options.files)))


if __name__ == "__main__":
    main()
