"""Readers that turn a pipeline's logs into runs. Light to import: the readers load at the first `read`."""

from collections.abc import Callable, Iterator
from pathlib import Path

from wellworn.cli.logs.defaults import Defaults
from wellworn.cli.logs.entry import Entry, Problem

__all__ = ["Defaults", "Entry", "Problem", "read"]


def read(
    path: Path, defaults: Defaults, on_bytes: Callable[[int], None] | None = None
) -> Iterator[Entry | Problem]:
    """Each run in a log, or why it could not be read. Iterating raises BadInput if the file is unreadable.

    `on_bytes` gets the size of each piece as it is read, so the calls add up to the file's size.
    """
    from wellworn.cli.logs.formats import read_file

    return read_file(path, defaults, on_bytes)
