"""Finds the identifiers and names in a thread's texts, and files them so that a program can copy them.

An identifier is filed under its format: "W1234567" and "W7654321" are both "A8". So "the order id that the user
gave" is one path in every thread, whichever turn had it and however that was worded.
"""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache

from wellworn.core.canonical import Json
from wellworn.core.templates.spans import Span

LONGEST_TEXT = 8_000
_MOST_MENTIONS = 48
_MOST_UNUSED = 6
_TOKEN = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+|#?\w++(?:[-/]\w++)*+")
_IDENTIFIER = re.compile(r"[^\W\d]\d|\d[^\W\d]|\w[-/_]\d|\d[-/]\w|\d{3}|#\d|@|^[A-Z]{3,}$")
_ORDINAL_OR_TIME = re.compile(r"\d\d?(?:st|nd|rd|th|[AaPp][Mm])")
_HEX = re.compile(r"(?=[-a-f]*\d)[\da-f-]{16,}")
_PIECE = re.compile(r"[^\W_]+")
_NAME = re.compile(r"""\b(\w++):? (?:["'“]([^"'”\n]{2,80})["'”]|([A-Z][a-z]++(?: [A-Z][a-z]++){0,3}+)\b)""")

Mention = tuple[str, Span]
"""An identifier's format, and its place in a text."""


def _piece_format(found: re.Match[str]) -> str:
    piece = found[0]
    if piece.isdigit():
        return "0" * (1 + (len(piece) > 2) + (len(piece) > 5))
    return f"A{len(piece)}" if piece.isupper() else "a" if piece.isalpha() else "a0"


def _format(token: str) -> str:
    if "@" in token:
        return "email"
    return f"hex{len(token)}" if _HEX.fullmatch(token) else _PIECE.sub(_piece_format, token)


@lru_cache(maxsize=256)
def identifiers_in(text: str) -> list[Mention]:
    """`text` is at most LONGEST_TEXT long. Each call of a thread reads the same turns, so results are cached."""
    found = [
        (_format(token[0]), token.span())
        for token in _TOKEN.finditer(text)
        if len(token[0]) <= 100 and _IDENTIFIER.search(token[0]) and not _ORDINAL_OR_TIME.fullmatch(token[0])
    ]
    return found[:_MOST_MENTIONS]


def values_in(text: str) -> Iterator[tuple[str, str]]:
    """Each identifier's format and value. A tool may take "#123" with or without its sign."""
    for format, (start, end) in identifiers_in(text[:LONGEST_TEXT]):
        if text[start] == "#":
            yield format[1:], text[start + 1 : end]
        yield format, text[start:end]


def first_of_each_format(texts: Iterable[str]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for text in texts:
        for format, value in values_in(text):
            if len(found) < _MOST_MENTIONS:
                found.setdefault(format, value)
    return found


def unused_by_format(texts: Iterable[str], used: Container[str]) -> dict[str, list[Json]]:
    """The identifiers that no call has taken yet."""
    found: dict[str, list[Json]] = {}
    for text in texts:
        for format, value in values_in(text):
            if value not in used and value.lstrip("#") not in used and len(found) < _MOST_MENTIONS:
                values = found.setdefault(format, [])
                if value not in values and len(values) < _MOST_UNUSED:
                    values.append(value)
    return found


def names_by_word_before(texts: Iterable[str]) -> dict[str, Json]:
    """Capitalized and quoted phrases have no format, so "to Paris" is filed under "to"."""
    found: dict[str, Json] = {}
    for text in texts:
        for before, quoted, name in _NAME.findall(text[:LONGEST_TEXT]):
            if len(found) < _MOST_MENTIONS:
                found.setdefault(before.lower()[:20], quoted or name)
    return found


def with_numbers(values: dict[str, Json]) -> dict[str, Json]:
    """Adds each identifier that is all digits as a number too, for a tool that takes it as one."""
    numbers = {
        f"{format} as a number": [int(value) for value in found] if type(found) is list else int(found)
        for format, found in values.items()
        if all(
            re.fullmatch(r"[1-9][0-9]{2,14}", value) for value in (found if type(found) is list else [found])
        )
    }
    return values | numbers
