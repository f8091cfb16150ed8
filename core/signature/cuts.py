"""Proposes cuts: ranges of a file to blank out in order to get past a syntax error."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from tree_sitter import Node

_NEARBY_NODES = 4
_ANCESTORS = 12
_BRACKETS = (b"()", b"[]", b"{}")
_DELIMITERS = re.compile(rb"[][(){}\"'`]")
_CLOSING_LINE = re.compile(rb"\s*(?:[])}]|</|/>)")
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class SourceCut(NamedTuple):
    """Bytes to blank out. `filler` takes their place where the grammar needs something there."""

    start: int
    end: int
    filler: bytes = b""

    def apply(self, source: bytes) -> bytes:
        blanks = source[self.start : self.end].translate(_BLANK)
        return source[: self.start] + self.filler + blanks[len(self.filler) :] + source[self.end :]


class Lines:
    """Finds blocks by indentation, which still works where the syntax tree is broken."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self._lines = source.splitlines(keepends=True)
        self._starts = list(accumulate(map(len, self._lines), initial=0))

    def text(self, cut: SourceCut) -> bytes:
        return self.source[cut.start : cut.end]

    def row(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self._lines)) - 1

    def indent(self, row: int) -> int:
        return len(self._lines[row]) - len(self._lines[row].lstrip())

    def starts_line(self, offset: int) -> bool:
        return not self.source[self._starts[self.row(offset)] : offset].strip()

    def block_end(self, header: int) -> int:
        """The last of the rows below `header` that are indented further, or `header` itself."""
        last = header
        for row in range(header + 1, len(self._lines)):
            if self._lines[row].strip():
                if self.indent(row) <= self.indent(header):
                    break
                last = row
        return last

    def blocks_around(self, offset: int) -> Iterator[SourceCut]:
        """Each block that holds this place, from the inside out: without its header, and with it."""
        deepest = len(self.source)
        for header in range(self.row(offset), -1, -1):
            if self._lines[header].strip() and self.indent(header) < deepest:
                deepest, last = self.indent(header), self.block_end(header)
                if last > header:
                    yield self._rows(header + 1, last)
                while last + 1 < len(self._lines) and self._closes(last + 1, header):
                    last = self.block_end(last + 1)
                yield self._rows(header, last)
            if not deepest:
                return

    def brackets_around(self, offset: int) -> Iterator[SourceCut]:
        """What each pair of brackets around this place holds, from the inside out."""
        opened = []
        for bracket in re.finditer(rb"([([{])|[])}]", self.source):
            if bracket[1]:
                opened.append(bracket.end())
            elif opened and (start := opened.pop()) <= offset <= bracket.start():
                yield SourceCut(start, bracket.start())

    def words_before(self, offset: int) -> list[SourceCut]:
        """The words before the offset on its line. One may be a keyword that the grammar does not know."""
        words = re.compile(rb"\w+(?= )").finditer(self.source, self._starts[self.row(offset)], offset)
        return [SourceCut(*word.span()) for word in words][-_NEARBY_NODES:]

    def _closes(self, row: int, header: int) -> bool:
        return self.indent(row) == self.indent(header) and bool(_CLOSING_LINE.match(self._lines[row]))

    def _rows(self, first: int, last: int) -> SourceCut:
        return SourceCut(self._starts[first] + self.indent(first), self._starts[last + 1] - 1)


def cuts_for(error: Node, lines: Lines) -> dict[SourceCut, int]:
    """Each cut to try, with the number of tokens that it removes."""
    cuts = (cut for cut in _candidate_cuts(error, lines) if _is_self_contained(cut, lines))
    return {cut: len(re.findall(rb"\w+|\S", lines.text(cut))) for cut in cuts}


def _candidate_cuts(error: Node, lines: Lines) -> Iterator[SourceCut]:
    """Among cuts of one size, the earlier is tried first."""
    if error.is_missing and not error.is_named and not _DELIMITERS.search(error.type.encode()):
        yield SourceCut(error.start_byte, error.start_byte, error.type.encode())
    inside = error.children[:_NEARBY_NODES] + error.children[_NEARBY_NODES:][-_NEARBY_NODES:]
    nearby = [node for node in (error.prev_sibling, *inside, error.next_sibling) if node]
    for first, node in enumerate(nearby):
        yield SourceCut(node.start_byte, node.end_byte)
        if not node.is_named:  # an operator with its operand, as in a default value
            yield from (SourceCut(node.start_byte, last.end_byte) for last in nearby[first + 1 :])
    yield from (SourceCut(nearby[0].start_byte, last.end_byte) for last in nearby[1:3])
    yield from lines.words_before(error.start_byte)
    for cut in _enclosing(error, lines):
        yield cut
        yield cut._replace(filler=b"0")


def _enclosing(error: Node, lines: Lines) -> Iterator[SourceCut]:
    node, parent = error, error.parent
    for _ in range(_ANCESTORS):
        if parent is None:
            break
        yield SourceCut(node.start_byte, node.end_byte)
        node, parent = parent, parent.parent
    yield from islice(lines.brackets_around(error.start_byte), _ANCESTORS)
    # Constructs that the parser could not finish appear in the error node as bare tokens.
    begun = [child for child in error.children if child.type in ("{", "(", "[", ":", "=", "=>")]
    for place in begun[:_NEARBY_NODES]:
        yield SourceCut(place.end_byte, lines.source.index(b"\n", place.end_byte))
        yield from lines.blocks_around(place.start_byte)
    yield from lines.blocks_around(error.start_byte)
    yield from lines.blocks_around(max(error.end_byte - 1, error.start_byte))


def _is_self_contained(cut: SourceCut, lines: Lines) -> bool:
    """Reject a cut that removes only a quote, a bracket, a block's header or the left side of an assignment.

    The parser could then read private content, such as a string's text, as declarations.
    """
    text = lines.text(cut)
    if not text.strip():
        return cut.start == cut.end and cut.filler not in (b"", b"0")
    if lines.starts_line(cut.start) and lines.source[cut.end : cut.end + 1] == b"\n":
        return lines.block_end(lines.row(cut.start)) <= lines.row(cut.end)
    balanced = all(text.count(opening) == text.count(closing) for opening, closing in _BRACKETS)
    return balanced and bool(text.strip(b"\"'`")) and not text.endswith(b"=")
