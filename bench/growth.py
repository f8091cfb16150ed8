"""A worker's memory while every run is a one-off, and whether work that recurs still replays.

uv run python -m bench.growth [--runs N] [--index-rows N]

By default the worker's cache is a twentieth of its usual size, so that it fills early. The full size is
`--runs 200000 --index-rows 500000`.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from bench.speed.timing import report
from bench.speed.workloads import Workloads, load
from wellworn import Client
from wellworn.cli.server.child import running_server
from wellworn.home import read_address

NAMESPACE = "growth/shop"
STAGES = 8


def one_off(made: Workloads) -> dict:
    """Free text, answered in words that no other run has."""
    work = {"namespace": NAMESPACE, "nodeType": "request", "text": f"{made.sentence()}: {made.word()}"}
    return made.run(work, " ".join(made.word() for _ in range(30)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=16_000)
    parser.add_argument("--index-rows", type=int, default=25_000)
    options, made = parser.parse_args(), Workloads(seed=0)
    environment, step = {"WELLWORN_INDEX_ROWS": str(options.index_rows)}, options.runs // STAGES
    with (
        TemporaryDirectory() as home,
        running_server(Path(home), env=environment) as server,
        Client(*server) as client,
    ):
        worker = psutil.Process(int((read_address(Path(home)) or {})["pid"]))
        client.set_policy(NAMESPACE.partition("/")[0], {"auditRate": 0}, preset="solo")
        work, answer = made.request(NAMESPACE, "rare")
        load(client, [made.run(work, answer)])
        sizes = [worker.memory_info().rss]
        print("| one-off runs | worker's memory | for each run since the row above |\n|---|---|---|")
        for stage in range(1, STAGES + 1):
            load(client, (one_off(made) for _ in range(step)))
            sizes.append(worker.memory_info().rss)
            added = (sizes[-1] - sizes[-2]) / step
            print(f"| {stage * step:,} | {sizes[-1] / 1e6:.0f} MB | {added / 1e3:.1f} kB |", flush=True)
        load(client, (made.run(*made.request(NAMESPACE, "rare")) for _ in range(40)))
        replay = client.match(work).replay
    if not (replay and replay.output == answer and replay.observations == 41):
        raise SystemExit(f"The work that was recorded first lost its evidence: {replay}")
    print("\nThe work that was recorded first, and never again, replays once its template recurs.\n")
    # The first stage also loads the embedding model.
    first, last = (sizes[2] - sizes[1]) / 1e6, (sizes[-1] - sizes[-2]) / 1e6
    print("| work | Wellworn | beside | ratio | goal | |\n|---|---|---|---|---|---|")
    report("Growth in the last eighth", f"{last:.0f} MB", f"in the second, {first:.0f} MB", last / first)
    report(
        f"Memory at {step * STAGES:,} runs", f"{sizes[-1] / 1e6:.0f} MB", "1 GB", sizes[-1] / 1e9, at_most=1
    )


if __name__ == "__main__":
    main()
