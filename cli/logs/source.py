"""A log's text: read once, in pieces, with its beginning on view. It may be a pipe."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from wellworn.cli.logs.entry import Unreadable
from wellworn.core import limits
from wellworn.core.errors import BadInput

STANDARD_INPUT = "-"
PIECE_CHARS = 2**16
NOT_TEXT = "is not text in the encoding given (UTF-8 by default); set --encoding, such as cp1252 or utf-16"

_UNDECODED = re.compile("[\udc80-\udcff]")


def undecoded(text: str) -> bool:
    return not text.isascii() and _UNDECODED.search(text) is not None


class _Counted(io.FileIO):
    on_bytes: Callable[[int], None] | None = None

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        if size and self.on_bytes:
            self.on_bytes(size)
        return size


class Source:
    def __init__(self, text: TextIO) -> None:
        self.head = text.read(PIECE_CHARS).lstrip("\ufeff")
        self._first = io.StringIO(self.head)
        self._rest = text

    def read(self, chars: int) -> str:
        return self._first.read() or self._rest.read(chars)

    def lines(self) -> Iterator[str]:
        while True:
            line = self._first.readline()
            if not line.endswith("\n"):
                line += self._rest.readline(limits.BODY_BYTES)
            if len(line) >= limits.BODY_BYTES:
                raise Unreadable(f"has a line of over {limits.BODY_BYTES:,} characters")
            if not line:
                return
            yield line


@contextmanager
def opened(path: Path, encoding: str, on_bytes: Callable[[int], None] | None) -> Iterator[Source]:
    """Line ends become "\\n", in cells too. A byte that does not decode spoils only its own record."""
    piped = str(path) == STANDARD_INPUT
    with _Counted(0 if piped else path, closefd=not piped) as raw, io.BufferedReader(raw) as buffered:
        raw.on_bytes = on_bytes
        try:
            text = io.TextIOWrapper(buffered, encoding, errors="surrogateescape")
        except LookupError:
            raise Unreadable(f"{encoding!r} is not a text encoding") from None
        source = Source(text)
        if "\0" in source.head[:16]:
            raise Unreadable(NOT_TEXT)
        yield source


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    """Turn a fault of the whole file into an error that names it."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror or error}") from None
    except UnicodeError:
        raise BadInput(f"{path}: {NOT_TEXT}") from None
    except Unreadable as error:
        raise BadInput(f"{path}: {error}") from None
