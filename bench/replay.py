"""How much of a stream is drafted or replayed, and how much of that wrongly, beside two caches.

    uv run python -m bench.replay DATA [--streams NAME...] [--policies NAME...] [--limit N] [--live]

Each request is matched, scored against its right outcome, and then recorded as accepted, through the code of
`wellworn backtest` on a temporary server. Two actors take turns under the default policy; solo has one.
Every tool call may replay. In the drift stream, and with --live in all, only audits check replays.
The public sets are their authors' constructed benchmarks, not production traffic.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bench import caches, streams
from wellworn import Client
from wellworn.cli import output
from wellworn.cli.backtest.playing import Backtest, Plan
from wellworn.cli.backtest.report import zones_over_time
from wellworn.cli.backtest.tally import Call
from wellworn.cli.output import percent
from wellworn.cli.scratch import scratch_server
from wellworn.core.policy import ANY_OPERATION, Zone
from wellworn.core.work import Run, Verdict
from wellworn.graph.memory.embedding import Embedder

CONSTRUCTED = ["constructed", "drift"]
ACTORS = {"default": ["model-a", "model-b"], "solo": ["model-a"]}

_ACCEPTED = Verdict(evaluator="gold", accepted=True)
_STATES = "query($id: ID!) { pattern(id: $id) { templates { state } } }"
_COLUMNS = ["", ">unchecked answers", ">wrong", ">wrong share", ">first answer right", ">one of three"]


def load(name: str, data: Path, limit: int | None) -> list[Run]:
    if name in CONSTRUCTED:
        fields = streams.constructed(limit or 20_000, drift=name == "drift")
    else:
        fields = streams.public(name, data)[:limit]
    return [Run.parse(run | {"actor": "model"}) for run in fields]


class Drift:
    """Follows the requests whose right answer has changed."""

    def __init__(self, client: Client, runs: Sequence[Run]) -> None:
        self._client = client
        unchanged = load("constructed", Path(), len(runs))
        self.changed = {place for place, run in enumerate(runs) if run != unchanged[place]}
        self.seen = self.audits = self.wrong = 0
        self.fell = "never fell"
        self.successor = "never replayed"

    def note(self, call: Call) -> None:
        self.seen += 1
        self.wrong += call.zone is Zone.REPLAY and not call.first
        if call.audit and not call.first:
            self.audits += 1
            templates = self._client.query(_STATES, id=call.pattern_id)["pattern"]["templates"]
            if any(template["state"] == "RETIRED" for template in templates):
                self.fell = f"fell at audit {self.audits}, on changed request {self.seen:,}"
        if call.zone is Zone.REPLAY and call.first and self.successor == "never replayed":
            self.successor = f"crystallized, and first replayed on changed request {self.seen:,}"

    def __str__(self) -> str:
        return (
            f"Of {self.seen:,} requests with a changed answer, {self.wrong:,} were replayed wrongly. "
            f"The old template {self.fell}. Its successor {self.successor}."
        )


def play(client: Client, name: str, runs: Sequence[Run], preset: str, live: bool) -> list[object]:
    """Prints what is particular to the stream, and returns its row. A request is right if all its calls are."""
    drift = Drift(client, runs) if name == "drift" else None
    plan = Plan(
        preset=preset, policy={"replayOperations": [ANY_OPERATION]}, check_replays=not (live or drift)
    )
    counts, actors = Counter[str](), ACTORS[preset]
    with Backtest(client, plan) as backtest, output.progress() as progress:
        for place, run in enumerate(progress.track(runs, description=f"{name}, {preset}")):
            calls = backtest.play(
                run.model_copy(update={"actor": actors[place % len(actors)], "verdict": _ACCEPTED})
            )
            replays = [call for call in calls if call.zone is Zone.REPLAY]
            counts["replayed"] += bool(replays)
            counts["wrong"] += not all(call.first for call in replays)
            counts["first"] += all(call.first for call in calls)
            counts["any"] += all(any(call.offers) for call in calls)
            counts["late"] += place >= len(runs) // 2 and len(replays) == len(calls)
            if drift and place in drift.changed:
                drift.note(calls[0])
    if name in CONSTRUCTED:
        late = percent(counts["late"], len(runs) - len(runs) // 2)
        output.show(
            "",
            zones_over_time(backtest.tally.periods()),
            f"Under {preset}, {late} of the second half was replayed whole.",
        )
        output.show(*[str(drift)] if drift else [], "")
    return [
        f"Wellworn, {preset}",
        counts["replayed"],
        counts["wrong"],
        percent(counts["wrong"], counts["replayed"]),
        percent(counts["first"], len(runs)),
        percent(counts["any"], len(runs)),
    ]


def cache_rows(runs: Sequence[Run], embedder: Embedder) -> list[list[object]]:
    semantic = caches.semantic(runs, embedder)
    named = {"exact cache": caches.exact(runs)}
    named |= {f"semantic cache, cosine ≥ {least:.2f}": semantic[least] for least in caches.COSINES}
    rows: list[list[object]] = [
        [
            name,
            hits.total(),
            hits["wrong"],
            percent(hits["wrong"], hits.total()),
            percent(hits["right"], len(runs)),
            None,
        ]
        for name, hits in named.items()
    ]
    return [
        *rows,
        ["nearest answer, as a draft", None, None, None, percent(semantic[-1]["right"], len(runs)), None],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    names = [*streams.PUBLIC, *CONSTRUCTED]
    parser.add_argument("--streams", nargs="+", choices=names, default=names)
    parser.add_argument(
        "--policies", nargs="+", choices=list(ACTORS), help="default: both; for constructed streams, default"
    )
    parser.add_argument("--limit", type=int, help="requests a stream")
    parser.add_argument("--live", action="store_true", help="leave replays unchecked, as a pipeline does")
    options = parser.parse_args()
    embedder = Embedder()
    embedder.load()
    with scratch_server() as server, Client(*server) as client:
        for name in options.streams:
            runs = load(name, options.data, options.limit)
            output.show("", output.text(f"{name}: {len(runs):,} requests", "bold"))
            rows = cache_rows(runs, embedder)
            for preset in options.policies or (["default"] if name in CONSTRUCTED else list(ACTORS)):
                rows.append(play(client, name, runs, preset, options.live))
            output.show(output.table(_COLUMNS, rows))


if __name__ == "__main__":
    main()
