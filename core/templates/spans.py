"""Which spans of a request's text an outcome copies."""

import re
from collections.abc import Iterable

from wellworn.core.naming import FORMS
from wellworn.core.templates.nodes import AS_IS
from wellworn.core.templates.paths import Path
from wellworn.core.templates.sources import CopyableValues, CopySource, Piece, PossibleCopy

Span = tuple[int, int]

# Words that a request and its answer share by chance.
_COMMON_WORDS = """about all and any are but can did does for from had has have her his how into its
may not off our out please she should than that the their them then there these they this those was
were what when where which who why will with would yes you your"""
_COMMON = frozenset(_COMMON_WORDS.split())
_CHUNK = re.compile(
    r"(?P<name>(?<=[^.!?\n] )[A-Z]\w*+(?![@.:/-]\w)(?: [A-Z]\w*+(?![@.:/-]\w))*+)|\w++(?:[@.:/-]\w++)*+"
)
_QUOTED = re.compile(r"""(?<=["'`%])[^"'`%\n]{1,200}+(?=["'`%])""")
_CASES = (AS_IS, "lower", "upper")
_MOST_CHUNKS = 20_000
_SEARCH_BUDGET = 20_000_000


class Spans:
    """Offers spans as sources under the path ("span", start, end), and numbers those that are taken."""

    def __init__(self, text: str, sources: CopyableValues) -> None:
        self.text = text
        self.taken: list[Span] = []
        self._sources = sources
        self._lowered = text.lower() if len(text.lower()) == len(text) else text
        self._owner: list[Span | None] = [None] * len(text)
        self._whole: dict[str, CopySource | None] = {}
        self._plain: set[Span] = set()
        self._searched = 0
        seen: set[str] = set()
        for chunk in _CHUNK.finditer(text):
            word = chunk[0]
            if word in seen or word.lower() in _COMMON or (word.isalpha() and len(word) < 3):
                continue
            if len(seen) == _MOST_CHUNKS:
                break
            seen.add(word)
            if chunk["name"]:
                sources.add_name(("span", *chunk.span()), word)
                continue
            sources.add_spelling(word, CopySource(("span", *chunk.span()), AS_IS))
            if word.isalpha():
                self._plain.add(chunk.span())

    def reserve(self, values: Iterable[str]) -> None:
        """Locate whole values in the text, longest first, so that a short one is not found inside a long one."""
        for value in sorted(values, key=len, reverse=True):
            self.whole(value)

    def reserve_quoted(self, text: str) -> None:
        self.reserve(quoted for quoted in _QUOTED.findall(text) if any(map(str.isalnum, quoted)))

    def whole(self, value: str) -> CopySource | None:
        """A span that equals the value and overlaps no other claimed span, if there is one."""
        if value not in self._whole:
            self._whole[value] = reading = self._find(value) if value.strip() else None
            if reading:
                self._sources.add_spelling(value, reading)
        return self._whole[value]

    def _find(self, value: str) -> CopySource | None:
        self._searched += len(self.text)
        for haystack, needle in ((self.text, value), (self._lowered, value.lower())):
            start, tries = haystack.find(needle) if self._searched < _SEARCH_BUDGET else -1, 0
            while start >= 0 and (tries := tries + 1) < 50:
                span = start, start + len(needle)
                form = next((name for name in _CASES if FORMS[name](self.text[slice(*span)]) == value), None)
                if form and _between_words(self.text, *span) and self._claim(span):
                    return CopySource(("span", *span), form)
                start = haystack.find(needle, start + 1)
        return None

    def _claim(self, span: Span) -> bool:
        start, end = span
        if self._owner[start] != span:
            if any(self._owner[start:end]):
                return False
            self._owner[start:end] = [span] * (end - start)
        return True

    def take(self, path: Path) -> Path | None:
        """The path under which a program copies the span; None if it overlaps another."""
        span = _span(path)
        if not self._claim(span):
            return None
        if span not in self.taken:
            self.taken.append(span)
        return "spans", self.taken.index(span)

    def refine(self, pieces: list[Piece], *, in_code: bool) -> list[Piece]:
        """Drop spans that are not whole words (except in code), and merge spans that are adjacent in the request."""
        refined: list[Piece] = [pieces[0]]
        for found, after in zip(pieces[1::2], pieces[2::2], strict=True):
            before = refined.pop()
            assert isinstance(found, PossibleCopy) and isinstance(before, str) and isinstance(after, str)
            if not in_code and (before[-1:].isalnum() or after[:1].isalnum() or (refined and not before)):
                found = PossibleCopy(
                    found.text, [reading for reading in found.readings if reading.path[0] != "span"]
                )
            if not found.readings:
                refined.append(before + found.text + after)
            elif refined and (joined := self._joined(refined[-1], before, found)):
                refined[-1:] = [joined, after]
            else:
                refined += [before, found, after]
        return refined

    def _joined(self, first: Piece, between: str, second: PossibleCopy) -> PossibleCopy | None:
        assert isinstance(first, PossibleCopy)
        if {first.readings[0].path[0], second.readings[0].path[0]} != {"span"}:
            return None
        left, right = _span(first.readings[0].path), _span(second.readings[0].path)
        # In "order 123" the word only labels the value. Values that stand whole elsewhere stay apart.
        labelled = left in self._plain and right not in self._plain
        if labelled or self._owner[left[0]] or self._owner[right[0]] or right[0] - left[1] != len(between):
            return None
        if not (self.text.startswith(between + second.text, left[1]) and first.readings[0].form == AS_IS):
            return None
        return PossibleCopy(
            first.text + between + second.text, [CopySource(("span", left[0], right[1]), AS_IS)]
        )


def _span(path: Path) -> Span:
    _, start, end = path
    assert isinstance(start, int) and isinstance(end, int)
    return start, end


def _between_words(text: str, start: int, end: int) -> bool:
    return not any(0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum() for edge in (start, end))
