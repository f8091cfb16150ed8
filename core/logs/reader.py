"""Tells a log's format from its content, and hands each record to that format's reader."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from functools import partial

from wellworn.core.canonical import Json
from wellworn.core.errors import WellwornError
from wellworn.core.logs import columns, json_stream, message_logs, pairs, run_inputs, spans, table
from wellworn.core.logs.options import Format, ReadOptions
from wellworn.core.logs.results import Entry, Problem, attempt
from wellworn.core.logs.text_stream import TextStream
from wellworn.core.logs.traces import Traces
from wellworn.core.logs.values import Object, shown
from wellworn.core.work import Run

_JSON = re.compile(r'^[ \t]*(\{\s*["}]|\[\s*[\[\]{])', re.MULTILINE)
_READERS: dict[Format, Callable[[Object, ReadOptions], Run]] = {
    "wellworn": run_inputs.run_of,
    "messages": message_logs.run_of,
    "pairs": lambda record, options: pairs.run_of(columns.fields(record, options), options),
}


def read(source: TextStream, options: ReadOptions, scratch: sqlite3.Connection) -> Iterator[Entry | Problem]:
    """Each run in a log, or why it could not be read. `scratch` is an empty database for gathering spans."""
    head = source.head
    if options.format not in (None, "csv") or not head.strip():
        return _read_json(source, options, scratch)
    guess = options.format is None
    if not (guess and _JSON.match(head.lstrip())) and (header := table.find_header(head, options)):
        return table.read(source, header, options)
    if guess and _JSON.search("\n".join(head.lstrip().split("\n", 5)[:5])):
        return _read_json(source, options, scratch)
    raise table.no_header(head)


def _read_json(
    source: TextStream, options: ReadOptions, scratch: sqlite3.Connection
) -> Iterator[Entry | Problem]:
    traces = Traces(scratch)
    for record in json_stream.records(source):
        if isinstance(record, Problem):
            yield record
        else:
            yield from _read_record(record.where, record.value, options, traces)
    yield from traces.entries(options)


def _read_record(where: str, value: Json, options: ReadOptions, traces: Traces) -> Iterator[Entry | Problem]:
    record = {"messages": value} if isinstance(value, list) else value
    if not isinstance(record, dict):
        yield Problem(where, f"is {shown(value)}, not a JSON object")
        return
    told = _format_of(record, options)
    if told is None and (inner := _wrapped(record)) and ", item" not in where:
        for number, item in enumerate(inner, 1):
            yield from _read_record(f"{where}, item {number}", item, options, traces)
    elif (chosen := options.format or told) is None:
        keys = ", ".join(map(shown, list(record)[:12])) or "none"
        yield Problem(where, f"holds no work, messages, spans, or request and outcome; its keys are {keys}")
    elif chosen != "otel":
        yield attempt(where, partial(_READERS[chosen], record, options))
    else:
        try:
            traces.add(where, record)
        except WellwornError as error:
            yield Problem(where, str(error))
        except RecursionError:
            yield Problem(where, "nests too deeply")


def _format_of(record: Object, options: ReadOptions) -> Format | None:
    if "work" in record:
        return "wellworn"
    pair = columns.has_pair(columns.find(tuple(record), options))
    if pair and (options.request_column or options.outcome_column):
        return "pairs"
    if message_logs.request_in(record) is not None:
        return "messages"
    if pair:
        return "pairs"
    return "otel" if spans.holds_spans(record) else None


def _wrapped(record: Object) -> list[Json]:
    """The records of an export such as {"count": 2, "runs": [...]}."""
    lists = [value for value in record.values() if isinstance(value, list) and value]
    return lists[0] if len(lists) == 1 and isinstance(lists[0][0], dict) else []
