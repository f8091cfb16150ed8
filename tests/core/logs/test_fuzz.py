"""No input gives anything but entries, problems or BadInput."""

import copy
import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.logs.test_exports import BATCH_REQUEST, BATCH_RESULT, CLAUDE_CODE, CODEX, LANGFUSE, LANGSMITH
from tests.core.logs.test_formats import RUNS
from tests.core.logs.test_messages import (
    ANSWER,
    ANTHROPIC,
    CHAT,
    CONVERSE,
    LANGCHAIN,
    PYDANTIC_AI,
    RESPONSES,
    SHAREGPT,
)
from tests.core.logs.test_table import CLEAN
from tests.core.logs.test_traces import CONVENTIONS, otlp
from wellworn.core.errors import BadInput
from wellworn.core.hashing import records
from wellworn.core.logs import Entry

SAMPLES = [
    RUNS[0],
    {"id": 1, "prompt": "a", "system": "s", "answer": "b", "time": "2024-05-21", "reward": 1, "model": "m"},
    {"messages": CHAT, "trial": 0, "tools": [{}], "metadata": {"verdict": {"accepted": True}}},
    {
        "request": {"system": "s", "messages": ANTHROPIC},
        "response": {"id": "r", "choices": [{"message": ANSWER}]},
    },
    {"request": {"input": RESPONSES}, "response": {"output": [ANSWER]}},
    *({"messages": chat} for chat in (SHAREGPT, LANGCHAIN, PYDANTIC_AI)),
    {
        "request": {"messages": CONVERSE, "text": {"format": {}}},
        "response": [{"choices": [{"delta": ANSWER}]}],
    },
    {"prompt": {"raw": "a"}, "response": {"output": "b"}, "success": True},
    *(LANGFUSE, LANGSMITH, {"data": CLAUDE_CODE}, {"data": CODEX}, {"data": [BATCH_REQUEST, BATCH_RESULT]}),
    *(otlp(*spans) for spans in CONVENTIONS.values()),
]
WORDS = st.sampled_from(
    "role content parts type name id text message messages choices spans data batches context values "  # noqa: SIM905
    "arrayValue kvlistValue intValue tool user tool_call tool_result 0001-01-01T00:00+23:00 \ud800 \0".split()
)
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | WORDS
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)
FORMATS = st.sampled_from([None, None, None, "wellworn", "csv", "pairs", "messages", "otel"])


def check(load, content, **options):
    with suppress(BadInput):
        for result in load(content, **options):
            assert result.where.startswith(("line ", "item "))
            assert records(result.run) if isinstance(result, Entry) else result.message.encode()


def places(value):
    keys = range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


@settings(max_examples=200)
@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.integers(0, 999), VALUES | VALUES.map(json.dumps)), min_size=1, max_size=3),
    FORMATS,
)
def test_records_with_any_value_anywhere(load, sample, changes, format):
    record = copy.deepcopy(sample)
    for choice, value in changes:
        found = list(places(record))
        holder, key = found[choice % len(found)]
        holder[key] = copy.deepcopy(value)
    check(load, [record], format=format)


@settings(max_examples=150)
@given(
    st.sampled_from(
        [CLEAN, json.dumps(SAMPLES[:6], indent=1), "\n".join(map(json.dumps, [CHAT, *SAMPLES[:6]]))]
    ),
    st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 40),
            st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b"[", b"]", b"{"]),
        ),
        max_size=4,
    ),
    st.sampled_from(["utf-8-sig", "utf-8", "utf-16", "cp1252"]),
)
def test_files_with_any_bytes_spliced_in(load, text, splices, encoding):
    content = text.encode(encoding)
    for share, cut, inserted in splices:
        at = int(share * len(content))
        content = content[:at] + inserted + content[at + cut :]
    check(load, content, encoding=encoding)


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"0129-/.:+ TZ", "2024", "99", "May", "PM", "UTC", "٣", "e9"])).map("".join))
def test_any_time_or_verdict(load, cell):
    check(load, [{"request": "a", "outcome": "b", role: cell} for role in ("time", "verdict")])
