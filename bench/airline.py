"""How many of an agent's tool calls Wellworn drafts rightly, and whether a budget holds, on real runs.

    uv run --group bench python -m bench.airline DATA CACHE [--in-process] [--tuning-half] [--shuffle SEED]

The runs are tau-bench's 200 of GPT-4o as an airline's agent: four for each of 50 tasks, with a simulated user.
They are played from empty, and every call of the model is the reference, whether or not its run solved the task.
The predictor was tuned on the tasks with even numbers alone. The folder CACHE keeps embeddings between runs.
"""

import argparse
import json
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from random import Random
from secrets import token_hex

from bench.budget_players import LocalPlayer, ServerPlayer, calls_of
from bench.caches import Embeddings
from wellworn import Client
from wellworn.cli.display import output
from wellworn.cli.display.output import percent
from wellworn.cli.server.scratch import scratch_server
from wellworn.core.logs import ReadOptions
from wellworn.core.logs.message_logs import entry_of
from wellworn.core.messages.conversation import USER_STEP
from wellworn.core.work import Run

BUDGET = 0.05
ALL_CALLS = "all model calls"


def airline_runs(data: Path) -> list[tuple[int, Run]]:
    """Each run with its task's number, read as `wellworn import` reads it. A draft needs an accepted run."""
    records = json.loads((data / "tau-bench/historical_trajectories/gpt-4o-airline.json").read_bytes())
    options = ReadOptions(namespace="bench/airline", node_type="agent", actor="model")
    return [
        (record["task_id"], entry_of({"messages": record["traj"], "id": place, "verdict": True}, options).run)
        for place, record in enumerate(records)
    ]


def measure(runs: list[tuple[int, Run]], player: LocalPlayer | ServerPlayer) -> dict[str, Counter[str]]:
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    seen: set[int] = set()
    for task, run in runs:
        answers = player.play(run)
        for place, call in enumerate(calls_of(run)):
            names = [ALL_CALLS]
            if tools := [step.op for step in call.outcome.steps if step.op != USER_STEP]:
                half = "held-out" if task % 2 else "tuning"
                names += ["all tool calls", f"{half} tasks", f"tool: {tools[0]}"]
                names += [] if task in seen else ["task not seen before", f"{half} tasks, not seen before"]
            for name in names:
                rows[name].update(calls=1)
                # After a wrong replay the log no longer says how the run went on.
                for answer in answers[place : place + 1]:
                    wrong = answer.replayed and not answer.right
                    rows[name].update(right=answer.right, replayed=answer.replayed, wrong=wrong)
        seen.add(task)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--in-process", action="store_true", help="with no server")
    parser.add_argument("--tuning-half", action="store_true", help="only the tasks with even numbers")
    parser.add_argument("--shuffle", type=int, help="a seed; without it the runs keep the log's order")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    runs = [(task, run) for task, run in airline_runs(options.data) if not (options.tuning_half and task % 2)]
    if options.shuffle is not None:
        Random(options.shuffle).shuffle(runs)
    with ExitStack() as stack:
        if options.in_process:
            rows = measure(runs, LocalPlayer(Embeddings(options.cache), BUDGET, options.shuffle or 0))
        else:
            client = stack.enter_context(Client(*stack.enter_context(scratch_server())))
            rows = measure(runs, ServerPlayer(client, f"bench-{token_hex(4)}", BUDGET))
    table = [
        [name, row["calls"], row["right"], percent(row["right"], row["calls"]), row["replayed"], row["wrong"]]
        for name, row in sorted(rows.items(), key=lambda item: (item[0].startswith("tool:"), item[0]))
    ]
    columns = ["", ">calls", ">first draft right", ">share", f">replayed at {BUDGET:.0%}", ">wrong"]
    output.show(output.table(columns, table))


if __name__ == "__main__":
    main()
