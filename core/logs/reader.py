"""Tells a log's format from its content, and hands each record to that format's reader."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from wellworn.core.canonical import Json
from wellworn.core.errors import WellwornError
from wellworn.core.logs import (
    batches,
    columns,
    date_order,
    json_stream,
    message_logs,
    observations,
    pairs,
    promptfoo,
    run_inputs,
    sessions,
    spans,
    table,
)
from wellworn.core.logs.options import Format, ReadOptions
from wellworn.core.logs.results import Entry, PendingEntry, Problem
from wellworn.core.logs.text_stream import TextStream
from wellworn.core.logs.traces import Traces
from wellworn.core.messages.json_values import Object, as_object, shown
from wellworn.core.messages.response import is_response

_JSON = re.compile(r'^[ \t]*(\{\s*["}]|\[\s*[\[\]{])', re.MULTILINE)
_READERS: dict[Format, Callable[[Object, ReadOptions], Entry]] = {
    "wellworn": run_inputs.entry_of,
    "messages": message_logs.entry_of,
    "pairs": pairs.entry_of_object,
}
_LIST_KEYS = ("results", "data", "runs", "samples", "items", "records", "rows", "traces", "examples", "logs")

_Found = Iterator[PendingEntry | Problem]


def read(
    source: TextStream, options: ReadOptions, scratch: sqlite3.Connection, halves: batches.Batches
) -> Iterator[Entry | Problem]:
    """Each run in a log, or why it could not be read.

    `scratch` is an empty database for records that must wait for others. `halves` keeps the requests and
    results of batches, which may wait for another file.
    """
    records = _RecordReader(options, scratch, halves)
    return date_order.read_all(_find(source, options, records), options, scratch)


def _find(source: TextStream, options: ReadOptions, records: "_RecordReader") -> _Found:
    head = source.head
    if options.format not in (None, "csv") or not head.strip():
        return records.read(json_stream.records(source))
    guess = options.format is None
    if not (guess and _JSON.match(head.lstrip())) and (header := table.find_header(head, options)):
        if guess and table.lists_spans(header.names):
            return records.read(table.objects(source, header))
        return table.read(source, header, options)
    if guess and _JSON.search("\n".join(head.lstrip().split("\n", 5)[:5])):
        return records.read(json_stream.records(source))
    raise table.no_header(head)


class _RecordReader:
    def __init__(self, options: ReadOptions, scratch: sqlite3.Connection, halves: batches.Batches) -> None:
        self._options, self._halves = options, halves
        self._traces, self._sessions = Traces(scratch), sessions.Sessions(scratch)

    def read(self, records: Iterable[json_stream.Record | Problem]) -> _Found:
        for record in records:
            if isinstance(record, Problem):
                yield record
            else:
                yield from self._guarded(record.where, record.value, may_wrap=True)
        yield from self._sessions.entries()
        yield from self._traces.entries()

    def _guarded(self, where: str, value: Json, may_wrap: bool) -> _Found:
        try:
            yield from self._record(where, value, may_wrap)
        except WellwornError as error:
            yield Problem(where, str(error))
        except RecursionError:
            yield Problem(where, "nests too deeply")

    def _record(self, where: str, value: Json, may_wrap: bool) -> _Found:
        record = {"messages": value} if isinstance(value, list) else value
        if not isinstance(record, dict):
            yield Problem(where, f"is {shown(value)}, not a JSON object")
            return
        fixed = self._options.format
        if promptfoo.is_result(record):
            record = promptfoo.as_model_call(record)
        told = _format_of(record, self._options)
        if fixed in (None, "messages") and told in (None, "messages") and batches.is_half(record):
            whole = self._halves.add(where, record)
            if isinstance(whole, dict):
                yield PendingEntry(where, partial(message_logs.entry_of, whole))
            elif whole:
                yield whole
        elif fixed in (None, "messages") and told is None and sessions.is_line(record):
            self._sessions.add(where, record)
        elif told is None and may_wrap and (inner := _wrapped(record)):
            for number, item in enumerate(inner, 1):
                yield from self._guarded(f"{where}, item {number}", item, may_wrap=False)
        elif fixed in (None, "messages") and told is None and sessions.is_bookkeeping(record):
            self._sessions.add(where, record)
        elif (chosen := fixed or told) is None:
            yield PendingEntry(where, partial(message_logs.refuse, record))
        elif chosen == "otel":
            layout = observations if observations.holds_observations(record) else spans
            self._traces.add(where, layout.spans_in(record))
        else:
            yield PendingEntry(where, partial(_READERS[chosen], record))


def _format_of(record: Object, options: ReadOptions) -> Format | None:
    if "work" in record:
        return "wellworn"
    pair = columns.has_pair(columns.find(tuple(record), options))
    if pair and (options.request_column or options.outcome_column):
        return "pairs"
    if observations.holds_observations(record):
        return "otel"
    if message_logs.request_in(record) is not None:
        return "messages"
    if pair:
        return "pairs"
    if spans.holds_spans(record):
        return "otel"
    return "messages" if not sessions.is_line(record) and message_logs.with_messages(record) else None


def _wrapped(record: Object) -> list[Json]:
    """The records of an export such as {"count": 2, "runs": [...]}."""
    if is_response(record):
        return []
    for holder in (record, *(as_object(record.get(key)) for key in _LIST_KEYS)):
        lists = {key: value for key, value in holder.items() if isinstance(value, list) and value}
        lists = {key: value for key, value in lists.items() if isinstance(value[0], dict)}
        if named := [lists[key] for key in _LIST_KEYS if key in lists] or list(lists.values()):
            return named[0] if len(named) == 1 else []
    return []
