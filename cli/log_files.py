"""The logs that `import` and `backtest` are given: one stream of runs, with its problems told as they come."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.progress import Progress

from wellworn.cli import output
from wellworn.cli.input_files import STANDARD_INPUT, read_log
from wellworn.core.errors import BadInput
from wellworn.core.logs import Entry, Problem, ReadOptions

PROBLEMS_KEPT = 1_000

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

    def __iter__(self) -> Iterator[Entry]:
        sizes = [path.stat().st_size if path.is_file() else 0 for path in self._paths]
        task = self._progress.add_task("", total=sum(sizes) if all(sizes) else None)
        for path in self._paths:
            self._progress.update(task, description=output.text(path.name).plain)
            item = None
            try:
                for item in read_log(path, self._defaults, partial(self._progress.advance, task)):
                    if isinstance(item, Problem):
                        self.report(f"{path}, {item.where}", item.message)
                    else:
                        yield replace(item, where=f"{path}, {item.where}")
                if item is None:
                    self.report(str(path), "holds no runs")
            except BadInput as error:
                self.report(str(path), str(error).removeprefix(f"{path}: "))

    def report(self, where: str, message: str) -> None:
        self.failed += 1
        if len(self.problems) < PROBLEMS_KEPT:
            self.problems.append({"where": where, "message": message})
        self._progress.console.print(output.text(f"{where}: {message}"), soft_wrap=True)
