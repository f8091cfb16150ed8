"""Counts the wrong answers of the decorator with no error budget, beside those of an exact cache.

uv run python -m bench.wrong_answers                          # on a server of its own
uv run python -m bench.wrong_answers --calls 400 --seeds 1    # a short run

The seeds fix the requests; the server draws its audits by chance. The exit status is 1 if a goal is missed.
"""

import argparse
import secrets
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from random import Random

import wellworn
from bench.wrong_answers_cases import CASES, signed_in
from wellworn.cli.server.child import running_server

PRESETS = ("default", "solo")
_REGULARS = 20
_REPEATED_SHARE = 0.7
_RARE_SHARE = 0.05
"""Of the new requests, and of all calls that come from a second user."""
_TIMEOUT_SECONDS = 300
_COLUMNS = (
    "preset",
    "case",
    "calls",
    "replayed",
    "drafted",
    "wrong",
    "wrong before an audit",
    "exact cache: hits; wrong",
)


class Stream:
    """The calls of one case under one seed, in a project of their own."""

    def __init__(self, client: wellworn.Client, org: str, name: str, seed: int, overtrust: bool) -> None:
        self.name, self.counts = name, Counter[str]()
        self._client, self._random = client, Random(f"{name} {seed}")
        self._case = case = CASES[name](f"WRONG_ANSWERS_{name}_{seed}")
        self._regulars = [case.request(self._random, False) for _ in range(_REGULARS)]
        # The default preset replays nothing that only one evaluator has judged.
        self._decorated = [
            wellworn.reuse(
                f"{org}/{name}-{seed}",
                verify=case.verify,
                conclusive=case.conclusive or overtrust,
                actor=f"model {name} {seed}",
                evaluator=evaluator,
                client=client,
                timeout=_TIMEOUT_SECONDS,
            )(case.function)
            for evaluator in ("first checker", "second checker")
        ]
        self._cache: dict[str, str] = {}
        self._own_runs: list[wellworn.Call] = []
        self._awaits_audit = False

    def call(self) -> None:
        random, case = self._random, self._case
        repeated = random.random() < _REPEATED_SHARE
        args = (
            random.choice(self._regulars) if repeated else case.request(random, random.random() < _RARE_SHARE)
        )
        signed_in.set("DE-2002" if random.random() < _RARE_SHARE else "DE-1001")
        right, answer, call = case.function(*args), random.choice(self._decorated)(*args), wellworn.last()
        if call.decision is None:
            raise SystemExit(f"{self.name} got no decision, so it would count as right for nothing.")
        if case.erases and call.source == "function":
            self._own_runs.append(call)
        self._awaits_audit &= not call.decision.audit
        self.counts.update(["calls", call.source])
        self.counts["before audit" if self._awaits_audit else "wrong"] += answer != right
        self.counts["cache hit"] += repr(args) in self._cache
        self.counts["cache wrong"] += self._cache.setdefault(repr(args), right) != right

    def change(self) -> None:
        self._case.change()
        self._awaits_audit = self._case.unannounced
        for call in self._own_runs:
            self._client.erase(call.impl_id())


def measure(
    client: wellworn.Client, preset: str, names: list[str], calls: int, seeds: int, overtrust: bool = False
) -> dict[str, Counter[str]]:
    """The streams take turns, so that the server stores their runs in batches."""
    org = f"wrong-{secrets.token_hex(4)}"
    client.set_policy(org, preset=preset)
    streams = [Stream(client, org, name, seed, overtrust) for name in names for seed in range(seeds)]
    for number in range(calls):
        if number == calls // 2:
            wellworn.flush(_TIMEOUT_SECONDS)
            for stream in streams:
                stream.change()
        for stream in streams:
            stream.call()
    wellworn.flush(_TIMEOUT_SECONDS)
    return {name: sum((one.counts for one in streams if one.name == name), Counter()) for name in names}


def misses(name: str, counts: Counter[str]) -> list[str]:
    missed = {
        "gave wrong answers": counts["wrong"],
        "never replayed": not counts["replay"],
        "returned no draft": name == "conclusive_check" and not counts["draft"],
    }
    return [goal for goal, failed in missed.items() if failed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--calls", type=int, default=2000, help="for each case, seed and preset")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--presets", nargs="+", choices=PRESETS, default=PRESETS)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument(
        "--overtrust", action="store_true", help="call the weak verifiers conclusive, to see what that costs"
    )
    parser.add_argument("--url", help="of a running server, on which it makes new orgs")
    parser.add_argument("--key")
    options = parser.parse_args()
    if bool(options.url) != bool(options.key):
        parser.error("--url and --key go together")
    missed = []
    with ExitStack() as stack:
        url, key = options.url, options.key
        if not url:
            url, key = stack.enter_context(
                running_server(Path(stack.enter_context(tempfile.TemporaryDirectory())))
            )
        client = stack.enter_context(wellworn.Client(url, key, _TIMEOUT_SECONDS))
        print("| " + " | ".join(_COLUMNS) + " |\n" + "|---" * len(_COLUMNS) + "|")
        for preset in options.presets:
            results = measure(client, preset, options.cases, options.calls, options.seeds, options.overtrust)
            for name, counts in results.items():
                replayed, drafted, hits = (
                    counts[key] / counts["calls"] for key in ("replay", "draft", "cache hit")
                )
                print(
                    f"| {preset} | {name} | {counts['calls']:,} | {replayed:.0%} | {drafted:.0%} | {counts['wrong']:,} "
                    f"| {counts['before audit']:,} | {hits:.0%}; {counts['cache wrong']:,} |",
                    flush=True,
                )
                missed += [f"{name} {goal} under the {preset} preset." for goal in misses(name, counts)]
    if missed:
        raise SystemExit("\n".join(missed))


if __name__ == "__main__":
    main()
