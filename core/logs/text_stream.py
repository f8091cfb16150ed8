"""A log's text, read once and in pieces, as a pipe requires. Its first piece is kept, to detect the format."""

import io
import re
from collections.abc import Iterator
from typing import TextIO

from wellworn.core import limits
from wellworn.core.logs.results import UnreadableLog

PIECE_CHARS = 2**16
NOT_TEXT = "is not text in the encoding given (UTF-8 by default); set --encoding, such as cp1252 or utf-16"

_UNDECODED = re.compile("[\udc80-\udcff]")


def undecoded(text: str) -> bool:
    return not text.isascii() and _UNDECODED.search(text) is not None


class TextStream:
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
                raise UnreadableLog(f"has a line of over {limits.BODY_BYTES:,} characters")
            if not line:
                return
            yield line
