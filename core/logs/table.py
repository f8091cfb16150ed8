"""CSV and TSV: a header, perhaps under a title, then one run a row."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

from wellworn.core import limits
from wellworn.core.errors import BadInput
from wellworn.core.logs import columns, observations, pairs
from wellworn.core.logs.json_stream import Record
from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.results import PendingEntry, Problem, UnreadableLog
from wellworn.core.logs.text_stream import NOT_TEXT, TextStream, undecoded
from wellworn.core.messages.json_values import shown

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 50


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: tuple[str, ...]

    @property
    def padded(self) -> bool:
        """Spaces around every name show that those around cells are layout, and no part of the text."""
        return all(name != name.strip() for name in self.names[1:-1] or self.names[1:])


def _candidates(head: str) -> list[Header]:
    found = []
    for delimiter in _DELIMITERS:
        rows = csv.reader(io.StringIO(head), delimiter=delimiter)
        with suppress(csv.Error):
            found += [Header(rows.line_num, delimiter, tuple(row)) for row in islice(rows, _TITLE_ROWS)]
    return sorted(found, key=lambda header: header.line)


def find_header(head: str, options: ReadOptions) -> Header | None:
    for row in _candidates(head):
        if columns.has_pair(columns.find(row.names, options)) or "context.span_id" in row.names:
            return row
    return None


def lists_spans(names: tuple[str, ...]) -> bool:
    """Whether the rows are the spans of traces, as Phoenix, Langfuse and LangSmith export them."""
    return "context.span_id" in names or observations.is_header(names)


def no_header(head: str) -> UnreadableLog:
    widest = max((row.names for row in _candidates(head) if row.line <= 5), key=len, default=())
    return UnreadableLog(
        f"has no header with a request and an outcome (it begins {', '.join(map(shown, widest[:12]))}); "
        "name them with --request-column and --outcome-column"
    )


def read(source: TextStream, header: Header, options: ReadOptions) -> Iterator[PendingEntry | Problem]:
    found = columns.find(header.names, options)
    for role in columns.PAIR + columns.ABOUT:
        if (name := columns.named(role, options)) and role not in found:
            raise UnreadableLog(f"has no column {name!r}; it has {', '.join(map(shown, header.names))}")
    try:
        columns.check_distinct(found, header.names)
    except BadInput as error:
        raise UnreadableLog(str(error)) from None
    names = [name.strip() or f"column {number}" for number, name in enumerate(header.names, 1)]
    for row in _data_rows(source, header):
        if isinstance(row, Problem):
            yield row
        else:
            where, cells = row
            fields, others = columns.pick(found, cells), columns.unused(found, names, cells)
            yield PendingEntry(where, partial(pairs.entry_of, fields, others))


def objects(source: TextStream, header: Header) -> Iterator[Record | Problem]:
    """Each row as an object, without its empty cells."""
    for row in _data_rows(source, header):
        if isinstance(row, Problem):
            yield row
        else:
            yield Record(
                row[0], {name: cell for name, cell in zip(header.names, row[1], strict=False) if cell}
            )


def _data_rows(source: TextStream, header: Header) -> Iterator[tuple[str, list[str]] | Problem]:
    width = len(header.names)
    names = [name.strip() for name in header.names]
    for row in _rows(source, header):
        if isinstance(row, Problem):
            yield row
            continue
        where, cells = row
        bare = [cell.strip(" \t\n\xa0\ufeff\x1a") for cell in cells]
        if not any(bare) or bare == names:
            continue
        if any(bare[width:]):
            yield Problem(
                where, f"has {len(cells)} cells under {width} names; quote a cell that holds a separator"
            )
        elif any(map(undecoded, cells)):
            yield Problem(where, NOT_TEXT)
        else:
            yield where, (bare if header.padded else cells) + [""] * (width - len(cells))


def _rows(source: TextStream, header: Header) -> Iterator[tuple[str, list[str]] | Problem]:
    """A quote left open swallows the lines after it, so those are read again, once."""
    numbered = islice(enumerate(source.lines(), 1), header.line, None)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    retried = 0

    def lines() -> Iterator[str]:
        while line := again.popleft() if again else next(numbered, None):
            taken.append(line)
            yield line[1]

    csv.field_size_limit(max(csv.field_size_limit(), limits.BODY_BYTES))
    while True:
        try:
            for cells in csv.reader(
                lines(), delimiter=header.delimiter, skipinitialspace=header.padded, strict=True
            ):
                start = taken[0][0]
                taken.clear()
                if start <= retried and 0 < len(cells) < len(header.names):
                    yield Problem(f"line {start}", "has too few cells, and follows a broken quote")
                else:
                    yield f"line {start}", cells
            return
        except csv.Error as error:
            start, end = taken[0][0], taken[-1][0]
            message = f"has a quote that is left open or not doubled ({error})"
            if start >= retried:
                again.extendleft(reversed(taken[1:]))
                retried = end
            elif end > start:
                message += f"; skipped to line {end}"
            taken.clear()
            yield Problem(f"line {start}", message)
