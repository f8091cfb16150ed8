"""The values of a JSON file, one at a time: JSON Lines, an array's items, or indented documents in a row.

The standard decoder runs over a sliding window. ijson's C parser turns a lone surrogate into "?" and
crashes on a 5,000-digit integer, and both of its parsers give up on the whole file at one NaN.
"""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.logs.results import Problem
from wellworn.core.logs.text_stream import NOT_TEXT, PIECE_CHARS, TextStream, undecoded
from wellworn.core.messages.spellings import is_message

VALUE_CHARS = 2**28

_DECODER = json.JSONDecoder()
_MARGIN = 256  # longer than any token, but a string, that the window's edge may cut
_TOKEN = re.compile(r"[^\s,\ufeff\x1a]")
_OPENING = re.compile(r"\[\s*")
_NEXT_RECORD = re.compile(r'\n(?=[^\s\]}]|[ \t]+\{")')


class Record(NamedTuple):
    where: str
    value: Json


class _Window:
    def __init__(self, source: TextStream) -> None:
        self._source = source
        self.text = ""
        self.at = 0
        self.line = 1

    def _grow(self) -> bool:
        start = max(self.at - _MARGIN, 0)
        more = self._source.read(max(PIECE_CHARS, len(self.text) - self.at))
        if more:
            self.text, self.at = self.text[start:] + more, self.at - start
        return bool(more)

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def seek(self, pattern: re.Pattern[str]) -> str:
        """Move to the pattern's next match and return its first character, or "" at the end."""
        while not (found := pattern.search(self.text, self.at)):
            self.move(max(self.at, len(self.text) - _MARGIN))
            if not self._grow():
                self.move(len(self.text))
                return ""
        self.move(found.start())
        if len(self.text) - self.at < _MARGIN:
            self._grow()
        return self.text[self.at]

    def indent(self) -> str | None:
        """The blanks before this point, if nothing else is on its line."""
        _, newline, before = self.text[max(self.at - _MARGIN, 0) : self.at].rpartition("\n")
        return before if newline and not before.strip() else None

    def decode(self, ahead: int = 0) -> tuple[Json, int]:
        """The value that starts here, or `ahead` of here, and its end."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at + ahead)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self.text) - _MARGIN
                if cut and len(self.text) - self.at > VALUE_CHARS:
                    raise BadInput(f"is one JSON value of over {VALUE_CHARS:,} characters") from None
                line = self.line + self.text.count("\n", self.at, error.pos)
                if not (cut and self._grow()):
                    cause = error.msg.removesuffix(" at").removesuffix(" starting")
                    raise BadInput(f"is not valid JSON: {cause} on line {line}") from None
            except RecursionError:
                raise BadInput("nests too deeply") from None
            except ValueError:
                raise BadInput("holds an integer with too many digits; send it as a string") from None
            else:
                if end < len(self.text) - _MARGIN or not self._grow():
                    return value, end

    def take(self, where: str) -> Record | Problem:
        value, end = self.decode()
        spoiled = undecoded(self.text[self.at : end])
        self.move(end)
        return Problem(where, NOT_TEXT) if spoiled else Record(where, value)


def records(source: TextStream) -> Iterator[Record | Problem]:
    window = _Window(source)
    while first := window.seek(_TOKEN):
        where = f"line {window.line}"
        if first == "[" and _lists_records(window):
            yield from _items(window)
            continue
        try:
            yield window.take(where)
        except BadInput as error:
            yield Problem(where, str(error))
            window.seek(_NEXT_RECORD)


def _lists_records(window: _Window) -> bool:
    """Whether a "[" opens a list of records. It may instead open one conversation, or a bad line."""
    opening = _OPENING.match(window.text, window.at)
    gap = opening[0] if opening else "["
    try:
        item = window.decode(len(gap))[0]
        return not is_message(item) or "conversation_id" in item or "session_id" in item
    except BadInput:
        return "\n" in gap or window.text.startswith("]", window.at + len(gap))


def _items(window: _Window) -> Iterator[Record | Problem]:
    window.move(window.at + 1)
    for number in count(1):
        where = f"item {number}"
        first = window.seek(_TOKEN)
        if not first:
            yield Problem(where, "the file ends before its array is closed")
            return
        if first == "]":
            window.move(window.at + 1)
            return
        indent = window.indent()
        try:
            yield window.take(where)
        except BadInput as error:
            if indent is None:
                yield Problem(where, f"{error}; the rest of its array is skipped")
                window.seek(_NEXT_RECORD)
                return
            yield Problem(where, str(error))
            if not window.seek(re.compile(rf"\n(?={indent}[\[{{]|\])")):
                return
