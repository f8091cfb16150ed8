"""How often the first draft is a generator's very output, beside the nearest earlier file with its entity renamed.

    uv run --group bench python -m bench.generators [DATA] [--corpus NAME] [--in-process]

Each spec node is matched, scored, and then recorded as accepted. The small generators are scored after 100 nodes.
The OpenAPI schemas in DATA are scored from the first node on, with each spec as a project of its own.
With NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD it adds new tenants to that database.
"""

import argparse
import os
import secrets
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path

from bench import code_generators, openapi
from bench.siblings_baseline import jaccard, renamed
from wellworn import Client
from wellworn.cli.server.child import running_server
from wellworn.core.canonical import Json
from wellworn.core.generalization import Generalizer
from wellworn.core.prediction import example_of, request_of
from wellworn.core.templates import Rules
from wellworn.core.templates.paths import leaves
from wellworn.core.work import Outcome, Work

MATCH = "query ($work: WorkInput!) { match(work: $work) { id drafts { files { path content } } } }"
RECORD = "mutation ($run: RunInput!) { record(runs: [$run]) { extracted } }"
LEARNED, SCORED = 100, 100
SMALL = {each.__name__: each for each in code_generators.TUNED + code_generators.HELD_OUT}
SCHEMAS = ("typescript-schemas", "python-schemas")

Files = list[dict[str, str]]
Node = tuple[Json, Files]


def is_renamed(earlier: Node, node: Node) -> bool:
    """Whether either way of renaming gives the files' contents. The entity is an input's first value."""
    old, new = ({"input": {"entity": next(iter(spec.values()))}} for spec, _ in (earlier, node))
    ways = zip(*([text for _, text in renamed((old, file), new)] for file in earlier[1]), strict=True)
    return tuple(file["content"] for file in node[1]) in ways


def through(client: Client, nodes: list[Node]) -> Iterator[Files | None]:
    """Each node's first draft, from a server."""
    namespace = f"generators-{secrets.token_hex(4)}/project"
    for spec, files in nodes:
        work = {"namespace": namespace, "nodeType": "module", "input": spec}
        decision = client.query(MATCH, work=work)["match"]
        run = {"work": work, "actor": "generator", "files": files, "followed": [decision["id"]]}
        client.query(RECORD, run=run | {"verdict": {"evaluator": "checker", "accepted": True}})
        yield decision["drafts"][0]["files"] if decision["drafts"] else None


def in_process(nodes: list[Node]) -> Iterator[Files | None]:
    """Each node's draft from the learned generator alone."""
    generalizer = Generalizer()
    for number, (spec, files) in enumerate(nodes):
        request = request_of(Work(namespace="org/project", node_type="module", input=spec), Rules(), None)
        found = generalizer.predict(request, [])
        yield [file.model_dump() for file in found[0].outcome.files] if found else None
        generalizer.put(str(number), number, example_of(request, Outcome(files=files)))
        if fit := generalizer.due_fit():
            fit.run()
            fit.apply()


def score(
    drafts: Callable[[list[Node]], Iterator[Files | None]], nodes: list[Node], unscored: int
) -> Counter[str]:
    counts, facts = (
        Counter[str](),
        [{(path, repr(value)) for path, value in leaves(spec)} for spec, _ in nodes],
    )
    for number, draft in islice(enumerate(drafts(nodes)), unscored, None):
        nearest = max(range(number), key=lambda other: jaccard(facts[number], facts[other]), default=None)
        counts.update(nodes=1, drafted=int(draft is not None), exact=int(draft == nodes[number][1]))
        counts["nearest"] += nearest is not None and is_renamed(nodes[nearest], nodes[number])
    return counts


def report(name: str, counts: Counter[str]) -> None:
    shares = (f"{counts[key] / counts['nodes']:9.1%}" for key in ("exact", "drafted", "nearest"))
    print(f"{name:34}{counts['nodes']:6}", *shares, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?", help="the folder that holds the openapi-* folders")
    parser.add_argument("--corpus", action="append", choices=[*SMALL, *SCHEMAS], help="all unless given")
    parser.add_argument(
        "--in-process", action="store_true", help="the learned generator alone, with no server"
    )
    options = parser.parse_args()
    names = options.corpus or [*SMALL, *(SCHEMAS if options.data else ())]
    if not options.data and set(names) & set(SCHEMAS):
        parser.error("the OpenAPI schemas need DATA")
    database = {name: value for name, value in os.environ.items() if name.startswith("NEO4J_")}
    with ExitStack() as stack:
        drafts = in_process
        if not options.in_process:
            home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            server = stack.enter_context(running_server(home, env=database))
            drafts = partial(through, Client(server.url, server.admin_key, timeout=120))
        print(f"{'':34} nodes     exact any draft   nearest")
        for name in names:
            if generator := SMALL.get(name):
                nodes = list(code_generators.nodes(generator, LEARNED + SCORED, seed=2027))
                report(
                    name + " (held out)" * (generator in code_generators.HELD_OUT),
                    score(drafts, nodes, LEARNED),
                )
            else:
                projects = openapi.projects(options.data, name)
                specs = ([(node.full_input, node.files) for node in project.nodes] for project in projects)
                report(name, sum((score(drafts, nodes, 0) for nodes in specs), Counter()))


if __name__ == "__main__":
    main()
