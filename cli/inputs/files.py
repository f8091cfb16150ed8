"""Opens the files that commands read, and names the file in any error."""

import io
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from wellworn.core.errors import BadInput
from wellworn.core.logs import Entry, Problem, ReadOptions
from wellworn.core.logs.results import UnreadableLog
from wellworn.core.logs.text_stream import NOT_TEXT, TextStream

STANDARD_INPUT = "-"


class _CountingFile(io.FileIO):
    on_bytes: Callable[[int], None] | None = None

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        if size and self.on_bytes:
            self.on_bytes(size)
        return size


@contextmanager
def opened(path: Path, encoding: str, on_bytes: Callable[[int], None] | None) -> Iterator[TextStream]:
    """Line ends become "\\n", in cells too. A byte that does not decode spoils only its own record."""
    piped = str(path) == STANDARD_INPUT
    with _CountingFile(0 if piped else path, closefd=not piped) as raw, io.BufferedReader(raw) as buffered:
        raw.on_bytes = on_bytes
        try:
            text = io.TextIOWrapper(buffered, encoding, errors="surrogateescape")
        except LookupError:
            raise UnreadableLog(f"{encoding!r} is not a text encoding") from None
        source = TextStream(text)
        if "\0" in source.head[:16]:
            raise UnreadableLog(NOT_TEXT)
        yield source


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    """Turn an error that affects the whole file into a BadInput that names the file."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror or error}") from None
    except UnicodeError:
        raise BadInput(f"{path}: {NOT_TEXT}") from None
    except UnreadableLog as error:
        raise BadInput(f"{path}: {error}") from None


class LogReader:
    """Reads logs one after another, and pairs a batch's requests with its results across them."""

    def __init__(self, options: ReadOptions) -> None:
        from wellworn.core.logs.batches import Batches  # slow to import, and most commands read no log

        self._options = options
        self._scratch = _temporary_database()
        self.batches = Batches(self._scratch)

    def close(self) -> None:
        self._scratch.close()

    def read(self, path: Path, on_bytes: Callable[[int], None] | None = None) -> Iterator[Entry | Problem]:
        """Each run in a log, or why it could not be read. Iterating raises BadInput if the file is unreadable.

        `on_bytes` gets the size of each piece as it is read, so the calls add up to the file's size.
        """
        from wellworn.core.logs.reader import read

        self.batches.file = str(path)
        try:
            with (
                naming_faults(path),
                opened(path, self._options.encoding, on_bytes) as source,
                closing(_temporary_database()) as scratch,
            ):
                yield from read(source, self._options, scratch, self.batches)
        except sqlite3.OperationalError as error:
            raise BadInput(
                f"{path}: its records could not be gathered in a temporary file: {error}"
            ) from None


def read_log(
    path: Path, options: ReadOptions, on_bytes: Callable[[int], None] | None = None
) -> Iterator[Entry | Problem]:
    """As `LogReader.read`, for a log that stands alone."""
    with closing(LogReader(options)) as reader:
        yield from reader.read(path, on_bytes)
        yield from (problem for _, problem in reader.batches.unpaired())


def _temporary_database() -> sqlite3.Connection:
    return sqlite3.connect("", check_same_thread=False)
