"""Reads the logs given to `import` and `backtest` as one stream of runs, and prints problems as they occur."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.progress import Progress

from wellworn.cli.display import output
from wellworn.cli.inputs.files import STANDARD_INPUT, LogReader
from wellworn.core.errors import BadInput
from wellworn.core.logs import Entry, Problem, ReadOptions

PROBLEMS_KEPT = 1_000
NOTES_SHOWN = 30

Files = list[Path]
LogOptions = Annotated[ReadOptions, Parameter(name="*", group="Reading the log")]
AS_WRITTEN = ReadOptions()


class LogFiles:
    def __init__(self, paths: Sequence[Path], defaults: ReadOptions, progress: Progress) -> None:
        for path in paths:
            if path.is_dir():
                raise BadInput(
                    f"{path} is a folder. Name the logs in it or, for source code, run: "
                    f"wellworn learn {shlex.quote(str(path))} --namespace org/project"
                )
            if str(path) != STANDARD_INPUT and not path.exists():
                raise BadInput(f"{path}: there is no such file")
        self._paths, self._defaults, self._progress = paths, defaults, progress
        self.failed = 0
        self.problems: list[dict[str, str]] = []
        self.notes = Counter[str]()

    def __iter__(self) -> Iterator[Entry]:
        sizes = [path.stat().st_size if path.is_file() else 0 for path in self._paths]
        task = self._progress.add_task("", total=sum(sizes) if all(sizes) else None)
        with closing(LogReader(self._defaults)) as reader:
            for path in self._paths:
                self._progress.update(task, description=output.text(path.name).plain)
                yield from self._read(reader, path, partial(self._progress.advance, task))
            for file, problem in reader.batches.unpaired():
                self.report(f"{file}, {problem.where}", problem.message)
        for note, count in self.notes.most_common(NOTES_SHOWN):
            self._print(f"{note} ({output.counted(count, 'run')})")
        if len(self.notes) > NOTES_SHOWN:
            self._print(f"There are {len(self.notes) - NOTES_SHOWN:,} more notes like these.")

    def _read(self, reader: LogReader, path: Path, on_bytes: Callable[[int], None]) -> Iterator[Entry]:
        item, halves = None, reader.batches.halves
        try:
            for item in reader.read(path, on_bytes):
                if isinstance(item, Problem):
                    self.report(f"{path}, {item.where}", item.message)
                else:
                    self.notes.update(item.notes)
                    yield replace(item, where=f"{path}, {item.where}")
            if item is None and reader.batches.halves == halves:
                self.report(str(path), "holds no runs")
        except BadInput as error:
            self.report(str(path), str(error).removeprefix(f"{path}: "))

    def report(self, where: str, message: str) -> None:
        self.failed += 1
        if len(self.problems) < PROBLEMS_KEPT:
            self.problems.append({"where": where, "message": message})
        self._print(f"{where}: {message}")

    def _print(self, line: str) -> None:
        self._progress.console.print(output.text(line), soft_wrap=True)
