"""Learns how long descriptions are line-wrapped, to unwrap them for learning and rewrap them in drafts."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from wellworn.core.generalization.spec import IndexedSpec

_MARGIN = re.compile(r"[ \t]*(?:(?:\*|#|//+|--) )?")
_SHORTEST_LINE = 30
_OVERLAP = 16
_MOST_LINES = 24
_LEAST_SPACES = 3


class Wrap(NamedTuple):
    width: int
    """The maximum length of a line, excluding its margin."""
    margin: str
    """The prefix of continuation lines."""


def _prose(spec: IndexedSpec) -> list[str]:
    values = (value for value in spec.scalars.values() if type(value) is str)
    return [line for value in values for line in value.split("\n") if line.count(" ") >= _LEAST_SPACES]


def _breaks(prose: list[str], lines: list[str]) -> Iterator[tuple[str, int, str]]:
    """For each break within a sentence of the spec: the margin and width before it, and the margin after it."""
    whole = "\n".join(prose)
    for before, after in pairwise(lines if prose else ()):
        if len(before) >= _SHORTEST_LINE:
            first, later = (found[0] if (found := _MARGIN.match(line)) else "" for line in (before, after))
            start = after[len(later) :][:_OVERLAP]
            if start and f"{before[-_OVERLAP:]} {start}" in whole:
                yield first, len(before) - len(first), later


class Wrapping:
    def __init__(self, specs: list[IndexedSpec], texts: list[str]) -> None:
        widths: dict[str, int] = defaultdict(int)
        margins: dict[str, Counter[str]] = defaultdict(Counter)
        for spec, text in zip(specs, texts, strict=True):
            for first, width, later in _breaks(_prose(spec), text.split("\n")):
                widths[first] = max(widths[first], width)
                margins[first][later] += 1
        self._wraps = {
            first: Wrap(widths[first], seen.most_common(1)[0][0])
            for first, seen in sorted(margins.items(), key=lambda each: -len(each[0]))
        }
        # Try one width for all margins, one right edge for all, and a width per margin. Keep what joins most lines.
        widest = max(widths.values(), default=0)
        furthest = max((len(first) + width for first, width in widths.items()), default=0)
        options = [
            {first: wrap._replace(width=widest) for first, wrap in self._wraps.items()},
            {first: wrap._replace(width=furthest - len(first)) for first, wrap in self._wraps.items()},
            self._wraps,
        ]
        sizes = []
        for self._wraps in options if margins else ():
            sizes.append(
                sum(self.joined(spec, text).count("\n") for spec, text in zip(specs, texts, strict=True))
            )
        self._wraps = options[sizes.index(min(sizes))] if sizes else {}

    def _lines(self, line: str, prose: list[str]) -> list[str]:
        first = found[0] if (found := _MARGIN.match(line)) else ""
        wrap = self._wraps.get(first)
        if not wrap or len(line) - len(first) <= wrap.width or not any(each in line for each in prose):
            return [line]
        head, *rest = textwrap.wrap(
            line[len(first) :], wrap.width, expand_tabs=False, replace_whitespace=False
        )
        return [first + head, *(wrap.margin + each for each in rest)]

    def wrapped(self, spec: IndexedSpec, text: str) -> str:
        if not self._wraps:
            return text
        prose = _prose(spec)
        return "\n".join(each for line in text.split("\n") for each in self._lines(line, prose))

    def joined(self, spec: IndexedSpec, text: str) -> str:
        """Joins lines only where wrapping the result gives them back."""
        if not self._wraps:
            return text
        lines, prose, result, place = text.split("\n"), _prose(spec), [], 0
        while place < len(lines):
            line, count = self._join(lines, place, prose)
            result.append(line)
            place += count
        return "\n".join(result)

    def _join(self, lines: list[str], place: int, prose: list[str]) -> tuple[str, int]:
        line = lines[place]
        best = line, 1
        wrap = self._wraps.get(found[0] if (found := _MARGIN.match(line)) else "")
        for count, after in enumerate(lines[place + 1 : place + _MOST_LINES] if wrap else (), 2):
            assert wrap is not None
            rest = after.removeprefix(wrap.margin)
            if not rest.strip() or not after.startswith(wrap.margin):
                break
            joints = (
                gap for gap in ("", " ", "  ") if any(line[-8:] + gap + rest[:8] in each for each in prose)
            )
            line += next(joints, " ") + rest
            if (again := self._lines(line, prose)) == lines[place : place + count]:
                best = line, count
            elif again != [line] or len(lines[place + count - 2]) + len(rest) < wrap.width:
                break
        return best
