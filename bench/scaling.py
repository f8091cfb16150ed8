"""Ten times the size should cost about ten times the time. Each case goes through the API, at two sizes.

uv run python -m bench.scaling                    # on a server of its own
uv run python -m bench.scaling --home DIR         # on the one that is running in that home

A backup copies all of a server, so that case always starts its own, and a Neo4j to restore into.
"""

import argparse
import asyncio
import secrets
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path

import psutil

import wellworn
from wellworn.cli.commands.backup import backup
from wellworn.cli.inputs.options import Connection
from wellworn.cli.server.child import running_server
from wellworn.graph.database.connection import connected
from wellworn.graph.local import LocalNeo4j
from wellworn.graph.operations.admin import backup_file
from wellworn.graph.operations.admin.restore import restore
from wellworn.graph.settings import Settings
from wellworn.home import read_address, read_admin_key

_RECORD = "mutation($runs: JSON!) { recordJson(runs: $runs) }"
_MATCH = "query($works: JSON!) { matchJson(works: $works) }"
_ACCEPT = {"evaluator": "checker", "accepted": True}
_FUNCTION = '''
def total_{n}(orders: list[dict], rate: float) -> float:
    """Add up what these orders are worth, with tax."""
    total = 0.0
    for order in orders:
        if order.get("cancelled") or order["amount"] <= {n}:
            continue
        total += order["amount"] * (1 + rate) - order.get("discount", 0)
    return round(total, 2)
'''

Phases = Iterable[tuple[str, Callable[[], object]]]
Measured = dict[str, tuple[float, float]]


class Project:
    def __init__(self, client: wellworn.Client) -> None:
        self._client, self._namespace = client, f"scaling-{secrets.token_hex(4)}/shop"

    def work(self, **fields: object) -> dict:
        return {"namespace": self._namespace, "nodeType": "task", **fields}

    def record(self, work: dict, **fields: object) -> None:
        run = {"work": work, "actor": "model", "verdict": _ACCEPT, **fields}
        if notes := self._client.query(_RECORD, runs=[run])["recordJson"][0]["notes"]:
            raise SystemExit(f"A file was not read: {notes}")

    def fill(self, numbers: range) -> None:
        for start in range(0, len(numbers), 500):
            runs = [
                {
                    "work": self.work(input={"order": f"o{n}"}),
                    "output": f"o{n} is packed",
                    "actor": "model",
                    "verdict": _ACCEPT,
                }
                for n in numbers[start : start + 500]
            ]
            self._client.query(_RECORD, runs=runs)

    def match(self, work: dict) -> dict:
        return self._client.query(_MATCH, works=[work])["matchJson"][0]

    def draft(self, work: dict) -> dict:
        if not (drafts := self.match(work)["drafts"]):
            raise SystemExit("A match gave no draft, so its time would show nothing.")
        return drafts[0]


def source_file(project: Project, characters: int) -> Phases:
    code = "".join(_FUNCTION.format(n=n) for n in range(characters // len(_FUNCTION)))
    work = project.work(input={"name": "Order"})
    yield "record", lambda: project.record(work, files=[{"path": "totals.py", "content": code}])
    yield "match", lambda: project.draft(work)


def thread(project: Project, length: int) -> Phases:
    def steps(user: str) -> list[dict]:
        return [
            {"op": "read", "primitive": "GET", "args": {"page": f"{user}-{n}"}, "result": f"{user}-{n + 1}"}
            for n in range(length)
        ]

    for user, phase in (("ada", "record"), ("alan", "record another")):
        work = project.work(input={"start": f"{user}-0"})
        yield phase, lambda work=work, user=user: project.record(work, steps=steps(user), output="done")
    work, taken = project.work(input={"start": "grace-0"}), steps("grace")
    yield "match at the last step", lambda: project.draft(work | {"steps": taken})
    # Each match is sent all the steps so far, so ten times the steps are a hundred times the input.
    yield "match at every step", lambda: [project.draft(work | {"steps": taken[:n]}) for n in range(length)]


def repetitive_text(project: Project, characters: int) -> Phases:
    """Twenty values to copy, amid words that fit anywhere."""

    def asked(prefix: str) -> tuple[dict, list[str]]:
        values = [f"{prefix}{letter * 3}" for letter in "bcdfghjklmnpqrstvwxz"]
        filler = " and so on" * (characters // 10 // len(values))
        return project.work(text="".join(f"{filler} {value}" for value in values)), values

    def teach() -> None:
        for work, values in map(asked, ("ada", "alan")):
            project.record(work, output=values)

    def fill() -> None:
        if project.draft(work)["output"] != values:
            raise SystemExit("The draft's holes were not filled, so its time would show nothing.")

    work, values = asked("grace")
    yield "record two", teach
    yield "match", fill
    unlike = work | {"text": work["text"] + " and so"}
    yield "match one that nearly fits", lambda: project.match(unlike)


CASES = ((source_file, 100_000), (thread, 50), (repetitive_text, 10_000))


def measure(phases: Phases, worker: psutil.Process) -> Measured:
    """For each phase, the seconds that it took, and the worker's CPU seconds. A quick match is repeated."""
    found = {}
    for name, phase in phases:
        if name.startswith("match") and "every" not in name:
            phase()  # The first builds the worker's index.
        cpu, began, rounds = sum(worker.cpu_times()[:2]), time.perf_counter(), 0
        while not rounds or (name.startswith("match") and time.perf_counter() - began < 1):
            phase()
            rounds += 1
        found[name] = (time.perf_counter() - began) / rounds, (sum(worker.cpu_times()[:2]) - cpu) / rounds
    return found


@contextmanager
def serving(home: Path | None) -> Iterator[tuple[wellworn.Client, str, psutil.Process]]:
    """A client, its key and the server's worker."""
    with ExitStack() as stack:
        if home is None:
            home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            stack.enter_context(running_server(home))
        address, key = read_address(home), read_admin_key(home)
        client = stack.enter_context(wellworn.Client(address["url"], key, timeout=300))
        yield client, key, psutil.Process(int(address["pid"]))


def report(case: str, small: Measured, large: Measured) -> None:
    for phase, (seconds, cpu) in small.items():
        more, more_cpu = large[phase]
        ratios = f"{more / seconds:7.1f}x{more_cpu / max(cpu, 1e-6):7.1f}x"
        print(f"{f'{case}: {phase}':58}{seconds * 1000:9.1f}{more * 1000:11.1f}{ratios}", flush=True)


def requests(home: Path | None) -> None:
    with serving(home) as (client, _, worker):
        for case, size in CASES:
            _, small, large = (measure(case(Project(client), n), worker) for n in (size, size, 10 * size))
            report(f"{case.__name__} of {size:,}", small, large)


def backups(runs: int) -> None:
    """Each size is done twice, and the first time warms up. A restore's CPU time is this process's."""
    with (
        serving(None) as (client, key, worker),
        tempfile.TemporaryDirectory() as folder,
        LocalNeo4j(Path(folder, "target")) as target,
    ):
        project, file = Project(client), Path(folder, "all.backup")
        settings = Settings(
            neo4j_uri=target.uri,
            neo4j_password=target.password,
            neo4j_username=target.username,
            neo4j_database="neo4j",
        )

        def save() -> None:
            with redirect_stdout(StringIO()):
                backup(file, force=True, connection=Connection(url=client.url, api_key=key))

        def load() -> None:
            asyncio.run(restore(settings, file, backup_file.check(file)))

        def copy() -> Measured:
            asyncio.run(empty(settings))
            return measure([("backup", save)], worker) | measure([("restore", load)], psutil.Process())

        found = []
        for first, last in ((0, runs), (runs, 10 * runs)):
            project.fill(range(first, last))
            copy()
            found.append(copy())
        report(f"an org of {runs:,} runs", *found)


async def empty(settings: Settings) -> None:
    async with connected(settings) as db:
        while await db.run("instance/read") and await db.run("backup/clear", limit=5_000):
            pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--home", type=Path, help="of a running server with one worker")
    parser.add_argument("--runs", type=int, default=2_000, help="in the smaller backup")
    options = parser.parse_args()
    print(f"{'':58}{'ms':>9}{'ms at 10x':>11}{'time':>8}{'CPU':>8}")
    requests(options.home)
    backups(options.runs)


if __name__ == "__main__":
    main()
