"""One form for a span, from OTLP, Tempo, Jaeger, Phoenix and the Python SDK's own JSON."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.logs.times import EPOCH, parse_time
from wellworn.core.messages.json_values import Object, as_object, first, objects, parsed, shown, structured

FINAL_OUTPUT = "final_output"

_BATCHES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_TRACE_ID = ("traceId", "traceID", "trace_id")
_SPAN_ID = ("spanId", "spanID", "span_id")
_NESTED = ("llm", "input", "output", "tool", "tool_call", "openinference", "user")
_LISTS = ("_messages", ".tool_calls", ".contents", ".tools")
_WHOLE_VALUES = (".value", ".content", ".arguments", "parameters", ".json_schema")
_HEX = re.compile(r"(?:0x)?([0-9a-f]{1,32})", re.IGNORECASE)


class Span(NamedTuple):
    trace: str
    id: str
    parent: str
    start: int
    """Microseconds since 1970, or 0."""
    name: str
    attributes: Object
    events: list[tuple[str, Object]]


def holds_spans(record: Object) -> bool:
    if not record.keys().isdisjoint((*_BATCHES, "spans")):
        return True
    if isinstance(data := record.get("data"), list):
        return any("spans" in as_object(trace) for trace in data[:1])
    if "context.span_id" in record:
        return True
    ids = as_object(record.get("context")) or record
    return _BATCHES[0] in as_object(record.get("trace")) or (
        "attributes" in record and first(ids, *_SPAN_ID) is not None
    )


def spans_in(record: Object) -> Iterator[Span]:
    if batches := first(as_object(record.get("trace")) or record, *_BATCHES):
        for batch in objects(batches, "resourceSpans"):
            for scope in objects(first(batch, *_SCOPES), "scopeSpans"):
                yield from map(_span, objects(scope.get("spans"), "spans"))
    elif "data" in record:
        for trace in objects(record["data"], "data"):
            yield from map(_span, objects(trace.get("spans"), "spans"))
    elif "spans" in record:
        final = {FINAL_OUTPUT: record[FINAL_OUTPUT]} if FINAL_OUTPUT in record else {}
        for span in map(_span, objects(record["spans"], "spans")):
            yield span if span.parent else span._replace(attributes=span.attributes | final)
    elif record.keys().isdisjoint(_BATCHES):
        yield _span(record)


def _span(span: Object) -> Span:
    if "context.span_id" in span:
        span = _from_data_frame(span)
    ids = as_object(span.get("context")) or span
    trace, own = _id(first(ids, *_TRACE_ID)), _id(first(ids, *_SPAN_ID))
    if not (trace and own):
        raise BadInput("a span has no trace id or no span id")
    above = as_object(span.get("parent")) or next(iter(objects(span.get("references"), "references")), {})
    parent = first(span, "parentSpanId", "parent_span_id", "parent_id") or first(above, *_SPAN_ID)
    attributes = _attributes(first(span, "attributes", "tags"))
    if "span_kind" in span:
        attributes = {"openinference.span.kind": span["span_kind"]} | attributes
    start = first(span, "startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time")
    events = []
    for event in objects(first(span, "events", "logs"), "events"):
        fields = _attributes(first(event, "attributes", "fields"))
        events.append((str(event.get("name") or fields.get("event")), fields))
    return Span(
        trace.zfill(32),
        own,
        _id(parent),
        microseconds(start),
        str(first(span, "name", "operationName")),
        attributes,
        events,
    )


def _from_data_frame(row: Object) -> Object:
    """A row of Phoenix's table of spans has a column for each attribute."""
    attributes = {key.removeprefix("attributes."): row[key] for key in row if key.startswith("attributes.")}
    ids = {"trace_id": row.get("context.trace_id"), "span_id": row["context.span_id"]}
    return row | {"context": ids, "attributes": attributes, "events": None}


def _flattened(attributes: Object, prefix: str = "") -> Object:
    """Phoenix nests attributes by the dots in their names."""
    flat: Object = {}
    for key, value in attributes.items():
        name = prefix + key
        if (
            name.endswith(_LISTS)
            and isinstance(listed := structured(value), list)
            and name.startswith("llm.")
        ):
            value = {str(index): item for index, item in enumerate(listed)}
        nested = name.split(".")[0] in _NESTED and not name.endswith(_WHOLE_VALUES)
        if isinstance(value, dict) and nested:
            flat |= _flattened(value, name + ".")
        elif value is not None:
            flat[name] = value
    return flat


def microseconds(start: Json) -> int:
    if isinstance(start, int | str) and re.fullmatch("[0-9]{0,8}", str(start)):
        return int(start or 0)  # a clock that was never set still gives the order
    try:
        return 0 if start is None else (parse_time(start, None) - EPOCH) // timedelta(microseconds=1)
    except BadInput:
        raise BadInput(f"a span starts at {shown(start)}, which is not a time") from None


def _id(value: Json) -> str:
    """An id in hex, without leading zeros, whether it came as hex, base64 or a number."""
    if isinstance(value, int):
        return f"{value:x}".lstrip("0")
    text = str(value or "")
    if found := _HEX.fullmatch(text):
        return found[1].lower().lstrip("0")
    if text.endswith("="):
        with suppress(ValueError):
            return base64.b64decode(text, validate=True).hex().lstrip("0")
    return text.encode("ascii", "backslashreplace").decode()


def _attributes(listed: Json) -> Object:
    if isinstance(listed, dict):
        return _flattened(listed)
    return {str(pair.get("key")): _value(pair.get("value")) for pair in objects(listed, "attributes")}


def _value(value: Json) -> Json:
    """Unwrap OTLP's AnyValue. Jaeger's values come bare."""
    if not isinstance(value, dict):
        return value
    kind, inner = next(iter(value.items()), ("", None))
    if kind.startswith("array"):
        return [_value(item) for item in objects(as_object(inner).get("values"), kind)]
    if kind.startswith("kvlist"):
        return _attributes(as_object(inner).get("values") or [])
    return parsed(inner) if kind.startswith("int") else inner
