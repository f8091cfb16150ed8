"""How many model calls an error budget saves, and how many replays are wrong, beside a semantic cache.

    uv run --group bench python -m bench.budget DATA RESULTS [--rows NAME...] [--shuffles N] [--in-process]

Each stream starts from empty, with no verdicts. Wellworn is shown the right answer only where it did not replay.
The cache has the same embeddings, and the threshold that is best in hindsight for the same budget.
Each finished shuffle is kept in the folder RESULTS, and is not run again: empty it after a change of the code.
The public sets are their authors' constructed benchmarks, not production traffic.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

from bench import streams
from bench.budget_players import LocalPlayer, ServerPlayer
from bench.caches import Embeddings, SemanticCache
from wellworn import Client
from wellworn.cli.display import output
from wellworn.cli.display.output import percent
from wellworn.cli.server.scratch import scratch_server
from wellworn.core.work import Run

Stream = Callable[[Path, int], list[streams.Fields]]
_WORST_SHUFFLE = 1.25
_RECOVERY = 1_000


class Row(NamedTuple):
    stream: Stream
    budget: float
    goal: float = 0.0
    scored_from: Callable[[int], int] = lambda length: 0


def _public(name: str) -> Stream:
    return lambda data, seed: streams.public(name, data, seed)


def _after_change(length: int) -> int:
    return length // 2 + _RECOVERY


_banking = _public("banking77")
ROWS = {
    "banking77-2": Row(_banking, 0.02, 0.65),
    "banking77-1": Row(_banking, 0.01, 0.40),
    "snips-5": Row(_public("snips"), 0.05, 0.55),
    "snips-2": Row(_public("snips"), 0.02, 0.35),
    "advising-5": Row(_public("advising"), 0.05, 0.45),
    "advising-2": Row(_public("advising"), 0.02, 0.25),
    "constructed": Row(
        lambda _, seed: streams.constructed(seed=seed), 0.01, 0.90, lambda length: length // 2
    ),
    "workbench": Row(_public("workbench"), 0.02),
    "retail": Row(_public("retail"), 0.02),
    "rare-branches": Row(lambda _, seed: streams.rare_branches(seed=seed), 0.02),
}
STRESS_ROWS = {
    "sorted": Row(lambda data, seed: streams.in_bursts(_banking(data, seed), 10**6, seed), 0.02),
    "bursty": Row(lambda data, seed: streams.in_bursts(_banking(data, seed), 10, seed), 0.02),
    "new-labels": Row(lambda data, seed: streams.with_new_labels(_banking(data, seed), seed), 0.02),
    "changed-labels": Row(
        lambda data, seed: streams.with_changed_labels(_banking(data, seed), seed), 0.02, 0, _after_change
    ),
    "changed-rule": Row(lambda _, seed: streams.constructed(8_000, seed, drift=True), 0.01, 0, _after_change),
}


def measure(
    row: Row, runs: list[Run], player: LocalPlayer | ServerPlayer, embeddings: Embeddings
) -> Counter[str]:
    counts, start = Counter[str](), row.scored_from(len(runs))
    for place, run in enumerate(runs):
        answers = player.play(run)
        counts.update(requests=1, first=all(answer.right for answer in answers))
        for answer in answers if place >= start else ():
            counts.update(calls=1, replayed=answer.replayed, wrong=answer.replayed and not answer.right)
            if answer.confidence and 0.85 <= answer.confidence < 0.95:
                counts.update(marked=1, marked_right=answer.right)
    peer = SemanticCache(runs, embeddings)
    counts.update(scored=len(runs) - start, hits=peer.best(row.budget, start), nearest=peer.nearest_right())
    return counts


def summary(name: str, row: Row, shuffles: list[Counter[str]], in_process: bool) -> list[object]:
    total = sum(shuffles, Counter[str]())
    errors = [counts["wrong"] / max(counts["replayed"], 1) for counts in shuffles]
    held = sum(errors) / len(errors) <= row.budget and max(errors) <= _WORST_SHUFFLE * row.budget
    met = total["replayed"] >= row.goal * total["calls"]
    drafts = (
        [("first", "requests"), ("nearest", "requests"), ("marked_right", "marked")] if in_process else []
    )
    return [
        name,
        f"{row.budget:.0%}",
        percent(total["replayed"], total["calls"]),
        f"{row.goal:.0%}, {'met' if met else 'MISSED'}" if row.goal else None,
        f"{sum(errors) / len(errors):.2%}",
        f"{max(errors):.2%}",
        "held" if held else "BROKEN",
        percent(total["hits"], total["scored"]),
        *(percent(total[part], total[whole]) for part, whole in drafts),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    rows = ROWS | STRESS_ROWS
    parser.add_argument("--rows", nargs="+", choices=list(rows), default=list(ROWS))
    parser.add_argument("--shuffles", type=int, default=5)
    parser.add_argument("--in-process", action="store_true", help="with no server; also scores the drafts")
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    embeddings, table = Embeddings(options.results), []
    with ExitStack() as stack:
        client = cache(lambda: stack.enter_context(Client(*stack.enter_context(scratch_server()))))
        for name in options.rows:
            row, shuffles = rows[name], []
            for seed in range(options.shuffles):
                path = options.results / f"{name}-{seed}-{'local' if options.in_process else 'server'}.json"
                if not path.exists():
                    runs = [Run.parse(run | {"actor": "model"}) for run in row.stream(options.data, seed)]
                    player = (
                        LocalPlayer(embeddings, row.budget, seed)
                        if options.in_process
                        else ServerPlayer(client(), f"bench-{token_hex(4)}", row.budget)
                    )
                    path.write_text(json.dumps(measure(row, runs, player, embeddings)))
                    print(path.name, path.read_text(), flush=True)
                shuffles.append(Counter(json.loads(path.read_text())))
            table.append(summary(name, row, shuffles, options.in_process))
    columns = ["stream", ">budget", ">saved", ">goal", ">wrong", ">at worst", "", ">cache saves"]
    drafts = [">first draft right", ">nearest right", ">right at 0.9"] if options.in_process else []
    output.show(output.table(columns + drafts, table))


if __name__ == "__main__":
    main()
