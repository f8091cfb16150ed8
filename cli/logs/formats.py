"""Tells a log's format from its content, and hands each record to that format's reader."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from wellworn.cli.logs import columns, json_stream, messages, own, pairs, spans, table
from wellworn.cli.logs.defaults import Defaults, Format
from wellworn.cli.logs.entry import Entry, Problem, attempt
from wellworn.cli.logs.source import Source, naming_faults, opened
from wellworn.cli.logs.traces import Traces
from wellworn.cli.logs.values import Object, shown
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, WellwornError
from wellworn.core.work import Run

_JSON = re.compile(r'^[ \t]*(\{\s*["}]|\[\s*[\[\]{])', re.MULTILINE)
_READERS: dict[Format, Callable[[Object, Defaults], Run]] = {
    "wellworn": own.run_of,
    "messages": messages.run_of,
    "pairs": lambda record, defaults: pairs.run_of(columns.fields(record, defaults), defaults),
}


def read_file(
    path: Path, defaults: Defaults, on_bytes: Callable[[int], None] | None
) -> Iterator[Entry | Problem]:
    try:
        with naming_faults(path), opened(path, defaults.encoding, on_bytes) as source:
            yield from _read(source, defaults)
    except sqlite3.OperationalError as error:
        raise BadInput(f"{path}: its spans could not be gathered in a temporary file: {error}") from None


def _read(source: Source, defaults: Defaults) -> Iterator[Entry | Problem]:
    head = source.head
    if defaults.format not in (None, "csv") or not head.strip():
        return _read_json(source, defaults)
    guess = defaults.format is None
    if not (guess and _JSON.match(head.lstrip())) and (header := table.find_header(head, defaults)):
        return table.read(source, header, defaults)
    if guess and _JSON.search("\n".join(head.lstrip().split("\n", 5)[:5])):
        return _read_json(source, defaults)
    raise table.no_header(head)


def _read_json(source: Source, defaults: Defaults) -> Iterator[Entry | Problem]:
    with closing(Traces()) as traces:
        for record in json_stream.records(source):
            if isinstance(record, Problem):
                yield record
            else:
                yield from _read_record(record.where, record.value, defaults, traces)
        yield from traces.entries(defaults)


def _read_record(where: str, value: Json, defaults: Defaults, traces: Traces) -> Iterator[Entry | Problem]:
    record = {"messages": value} if isinstance(value, list) else value
    if not isinstance(record, dict):
        yield Problem(where, f"is {shown(value)}, not a JSON object")
        return
    told = _format_of(record, defaults)
    if told is None and (inner := _wrapped(record)) and ", item" not in where:
        for number, item in enumerate(inner, 1):
            yield from _read_record(f"{where}, item {number}", item, defaults, traces)
    elif (chosen := defaults.format or told) is None:
        keys = ", ".join(map(shown, list(record)[:12])) or "none"
        yield Problem(where, f"holds no work, messages, spans, or request and outcome; its keys are {keys}")
    elif chosen != "otel":
        yield attempt(where, partial(_READERS[chosen], record, defaults))
    else:
        try:
            traces.add(where, record)
        except WellwornError as error:
            yield Problem(where, str(error))
        except RecursionError:
            yield Problem(where, "nests too deeply")


def _format_of(record: Object, defaults: Defaults) -> Format | None:
    if "work" in record:
        return "wellworn"
    pair = columns.has_pair(columns.find(tuple(record), defaults))
    if pair and (defaults.request_column or defaults.outcome_column):
        return "pairs"
    if messages.request_in(record) is not None:
        return "messages"
    if pair:
        return "pairs"
    return "otel" if spans.holds_spans(record) else None


def _wrapped(record: Object) -> list[Json]:
    """The records of an export such as {"count": 2, "runs": [...]}."""
    lists = [value for value in record.values() if isinstance(value, list) and value]
    return lists[0] if len(lists) == 1 and isinstance(lists[0][0], dict) else []
