"""Lineage and recall over HTTP, against the bare driver on the same graph.

    uv run python -m bench.lineage [--impls N] [--home DIR] [--rounds N] [--no-apply]

The graph is built in a Neo4j of its own, and kept for the next run if --home is given.
"""

import argparse
import operator
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from neo4j import GraphDatabase, Session

from bench.large_graph import LargeGraph, large_graph
from bench.speed.timing import medians
from wellworn import Client
from wellworn.cli.server.child import running_server
from wellworn.home import read_address

DESCENT = "(:Wellworn {id: $id})<-[:DERIVED_FROM|ONCE_DERIVED_FROM|SEEDED_BY*0..]-(n)"
BARE_LINEAGE = f"""MATCH {DESCENT} WITH DISTINCT n WITH collect(n) AS nodes
RETURN [[n IN nodes | [n.id, n.kind, n.name]], COLLECT {{
  UNWIND nodes AS n MATCH (n)-[edge]->(other) WHERE other IN nodes RETURN [n.id, other.id, type(edge)] }}]"""
BARE_COUNT = f"MATCH {DESCENT} WITH DISTINCT n WHERE n:Impl RETURN count(n)"
BARE_PAGE = f"""MATCH {DESCENT} WITH DISTINCT n WHERE n:Impl WITH n ORDER BY n.seq DESC LIMIT 100
RETURN collect([n.id, n.namespace, n.key, n.thread])"""

LINEAGE = """query($id: ID!) { lineage(id: $id, direction: DESCENDANTS, depth: 200) {
  nodes { id kind label } edges { source target type } truncated } }"""
PREVIEW = """mutation($id: ID!) { recall(id: $id, reason: "bench") {
  implCount patternCount artifacts { edges { node { id namespace key thread } } pageInfo { endCursor } } } }"""
APPLY = """mutation($id: ID!) { recall(id: $id, reason: "bench", dryRun: false) { id state } }"""
UNDO = "mutation($id: ID!) { recall: undoRecall(id: $id) { id state } }"


def compare(
    name: str, bare: Callable[[], object], served: Callable[[], object], rounds: int, most: int
) -> None:
    calls = max(6, rounds * 6 // 5)  # the first sixth warms up
    floor, ours = medians((operator.call, [bare] * calls), (operator.call, [served] * calls))
    print(f"{name:<52}{floor:>9.1f} ms{ours:>9.1f} ms{ours / floor:>8.2f}  (target {most})")


def lineages(client: Client, session: Session, graph: LargeGraph, rounds: int) -> None:
    for name, node_id in (("lineage", graph.leaf), ("40 diamonds", graph.diamonds)):

        def bare(node_id: str = node_id) -> list:
            return session.run(BARE_LINEAGE, id=node_id).single().value()

        def served(node_id: str = node_id) -> dict:
            return client.query(LINEAGE, id=node_id)["lineage"]

        (nodes, edges), found = bare(), served()
        assert (len(found["nodes"]), len(found["edges"]), found["truncated"]) == (
            len(nodes),
            len(edges),
            False,
        )
        compare(f"{name}: {len(nodes):,} nodes, {len(edges):,} edges", bare, served, 5 * rounds, 3)


def preview(client: Client, session: Session, graph: LargeGraph, rounds: int) -> None:
    def bare() -> list:
        return [session.run(query, id=graph.root).single().value() for query in (BARE_COUNT, BARE_PAGE)]

    def served() -> dict:
        return client.query(PREVIEW, id=graph.root)["recall"]

    (count, page), found = bare(), served()
    assert found["implCount"] == count
    assert [edge["node"]["id"] for edge in found["artifacts"]["edges"]] == [row[0] for row in page]
    compare(f"recall preview: {count:,} runs, first page", bare, served, rounds, 2)


def applied(client: Client, graph: LargeGraph, server: psutil.Process) -> None:
    def memory() -> int:
        return (
            sum(process.memory_info().rss for process in (server, *server.children(recursive=True))) // 2**20
        )

    def see_through(mutation: str, node_id: str, end: str) -> str:
        recall = client.query(mutation, id=node_id)["recall"]
        while recall["state"] != end:
            time.sleep(0.5)
            recall = client.query("query($id: ID!) { recall(id: $id) { id state } }", id=recall["id"])[
                "recall"
            ]
        return recall["id"]

    target = graph.root
    for name, mutation, end in (("applied", APPLY, "APPLIED"), ("undone", UNDO, "UNDONE")):
        before = peak = memory()
        began = time.perf_counter()
        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(see_through, mutation, target, end)
            while not work.done():
                peak = max(peak, memory())
                time.sleep(0.1)
        target = work.result()
        print(
            f"recall {name} in {time.perf_counter() - began:.0f} s; server memory {before} MB, peak {peak} MB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--impls", type=int, default=1_000_000)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--no-apply", action="store_true", help="skip applying the recall and undoing it")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        large_graph(options.home or Path(scratch, "graph"), options.impls) as graph,
        running_server(Path(scratch, "server"), env=graph.env) as server,
        Client(server.url, server.admin_key) as client,
        GraphDatabase.driver(
            graph.database.uri,
            auth=(graph.database.username, graph.database.password),
            telemetry_disabled=True,
            notifications_min_severity="OFF",
        ) as driver,
        driver.session(database="neo4j") as session,
    ):
        print(f"{f'{options.impls:,} runs; medians':<52}{'bare driver':>12}{'Wellworn':>12}{'ratio':>8}")
        lineages(client, session, graph, options.rounds)
        preview(client, session, graph, options.rounds)
        if not options.no_apply:
            applied(client, graph, psutil.Process(int(read_address(Path(scratch, "server"))["pid"])))


if __name__ == "__main__":
    main()
