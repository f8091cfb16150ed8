"""Times `wellworn learn` on 2,000 files of Home Assistant, beside a bare tree-sitter parse of the same files.

uv run --group bench python -m bench.learn [--files N] [--folder DIR]
"""

import argparse
import json
import subprocess
import time
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from tree_sitter import Parser

from bench import siblings_data
from bench.speed.rig import Rig, rigged
from wellworn.cli.learn.files import SourceTree
from wellworn.cli.server.child import SERVE_COMMAND
from wellworn.core.signature.languages import language_of

GOAL = 10


def unpack(folder: Path, count: int) -> Path:
    """The first integrations by name, which keeps each one's files together."""
    with zipfile.ZipFile(siblings_data._download(siblings_data.FAMILIES[0])) as wheel:
        names = [
            n for n in wheel.namelist() if n.startswith("homeassistant/components/") and n.endswith(".py")
        ]
        wheel.extractall(folder, sorted(names)[:count])
    return folder


def bare_parse_seconds(folder: Path, paths: list) -> float:
    start = time.perf_counter()
    for path in paths:
        Parser(language_of(path).grammar).parse((folder / path).read_bytes())
    return time.perf_counter() - start


def learn(rig: Rig, folder: Path, *options: str) -> tuple[list[float], int]:
    """Seconds on the clock, then of processor time in the command, the worker and Neo4j; and the files learned."""

    def readings() -> list[float]:
        return [time.perf_counter(), sum(psutil.Process().cpu_times()[2:4]), *rig.processor_seconds()]

    command = [
        *SERVE_COMMAND[:-1],
        "learn",
        folder,
        "--namespace=bench/learn",
        f"--home={rig.folder / 'home'}",
    ]
    before = readings()
    printed = subprocess.run([*command, "--json", *options], check=True, stdout=subprocess.PIPE).stdout
    seconds = [end - start for start, end in zip(before, readings(), strict=True)]
    return seconds, sum(len(family["paths"]) for family in json.loads(printed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--folder", type=Path, help="another repository, taken whole")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch, rigged(Path(scratch), seed=0, scale=1) as rig:
        folder = arguments.folder or unpack(Path(scratch, "repository"), arguments.files)
        paths = [file.path for file in SourceTree(folder, "utf-8", lambda *_: None)]
        bare = min(bare_parse_seconds(folder, paths) for _ in range(3))
        print(f"A bare parse of {len(paths):,} files takes {bare:.2f} s. The goal is {GOAL} times that.\n")
        print("| run | files in families | seconds | times the parse | processor: command | worker | Neo4j |")
        print("|---|---|---|---|---|---|---|")
        for name, options in [("dry run", ["--dry-run"]), ("first run", []), ("second run", [])]:
            (clock, *used), learned = learn(rig, folder, *options)
            cells = [
                name,
                f"{learned:,}",
                f"{clock:.1f}",
                f"{clock / bare:.1f}",
                *(f"{each:.1f}" for each in used),
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
