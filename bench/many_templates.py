"""What a request costs as the templates under one node type grow.

    uv run python -m bench.many_templates [--templates 1000 100000] [--requests N]

Each size is a tenant on one temporary server, loaded through the API with one accepted run a template.
The sizes are then asked in turn, so that they share whatever else the machine is doing.
"""

import argparse
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from wellworn import Client, Run, Verdict, Work
from wellworn.cli.server.scratch import scratch_server

_VERBS = ["show", "count", "export", "archive", "compare", "review", "merge", "forecast"]
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_STATES = "query($org: String) { flywheel(namespace: $org) { templateStates { learning crystallized } } }"


def _run(size: int, kind: int, value: int, wording: str = "{verb} the {topic} of account {value}") -> Run:
    """Work of one of many kinds. Each kind has its own words, and an answer that no other kind explains."""
    dice = random.Random(kind)
    topic = " ".join("".join(dice.choices(_SYLLABLES, k=3)) for _ in range(2))
    text = wording.format(verb=dice.choice(_VERBS), topic=topic, value=value)
    sql = f"SELECT * FROM t{dice.getrandbits(48):012x} WHERE account = {value}"
    return Run(
        Work(f"size{size}/shop", "sql", text=text), "model", output=sql, verdict=Verdict("checker", True)
    )


def _load(client: Client, size: int) -> int:
    for start in range(0, size, 500):
        client.record_many(
            _run(size, kind, 1000 + kind % 9000) for kind in range(start, min(start + 500, size))
        )
    return sum(client.query(_STATES, org=f"size{size}")["flywheel"]["templateStates"].values())


def _requests(client: Client, size: int, dice: random.Random) -> dict[str, Callable[[], object]]:
    known, other = (_run(size, dice.randrange(size), dice.randrange(10_000, 99_999)) for _ in range(2))
    reworded = _run(size, dice.randrange(size), 4711, "for account {value}, please {verb} the {topic}")
    new = _run(size, dice.randrange(10**6, 10**9), 4711)
    return {
        "an empty request": partial(client.query, "{ __typename }"),
        "match a known wording": partial(client.match, known.work),
        "match a paraphrase": partial(client.match, reworded.work),
        "match new work": partial(client.match, new.work),
        "record into a template": partial(client.record, other),
        "record a new template": partial(client.record, new),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--templates", type=int, nargs="+", default=[1_000, 100_000])
    parser.add_argument("--requests", type=int, default=100, help="of each kind, for each size")
    options = parser.parse_args()
    seconds: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with scratch_server() as server, Client(*server, timeout=600) as client:
        loaded = [_load(client, size) for size in options.templates]
        dice = random.Random(0)
        for _ in range(options.requests):
            for size in options.templates:
                for name, request in _requests(client, size, dice).items():
                    start = time.perf_counter()
                    request()
                    seconds[name][size].append(time.perf_counter() - start)
    print(f"{'median ms, by templates stored':<32}", *(f"{count:>9,}" for count in loaded), f"{'ratio':>7}")
    for name, by_size in seconds.items():
        medians = [statistics.median(times) * 1000 for times in by_size.values()]
        print(f"{name:<32}", *(f"{median:>9.2f}" for median in medians), f"{medians[-1] / medians[0]:>7.2f}")


if __name__ == "__main__":
    main()
