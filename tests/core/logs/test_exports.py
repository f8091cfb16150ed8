"""Exports in which several records make one run."""

import csv
import io
import json
from contextlib import closing

import pytest

from tests.core.logs.test_messages import ANSWER, ANTHROPIC, ASK, CHAT, RESPONSES, steps
from wellworn.cli.inputs.files import LogReader
from wellworn.core.logs import Problem, ReadOptions
from wellworn.core.work import Usage

STEP = ("CALL", "weather", {"city": "Oslo"}, {"t": -3})
TOOL = {"type": "function", "function": {"name": "weather"}}


def observation(number, type, input, output, **more):
    place = {
        "id": f"o{number}",
        "traceId": "t",
        "parentObservationId": None,
        "startTime": f"2024-05-21T12:00:0{number}Z",
    }
    return place | {"type": type, "name": "weather", "input": input, "output": output} | more


COUNTED = {"model": "m", "usageDetails": {"input": 10, "output": 2}, "costDetails": {"total": 0.25}}
OBSERVATIONS = [
    observation(4, "GENERATION", CHAT[1:-1], ANSWER, **COUNTED),
    observation(1, "GENERATION", [ASK, {"role": "tool", "content": TOOL}], CHAT[2], **COUNTED),
    observation(2, "SPAN", {"messages": CHAT[1:3]}, "continue"),
    observation(3, "TOOL", "{'city': 'Oslo'}", {"type": "tool", "content": '{"t": -3}', "tool_call_id": "c"}),
]
TRACE = {"id": "t", "userId": "u-1", "input": json.dumps(ASK["content"]), "output": '"Cold."'}
LANGFUSE = {"trace": TRACE, "observations": OBSERVATIONS}


def langsmith_run(number, run_type, inputs, outputs):
    fields = {
        "id": f"r{number}",
        "name": "weather",
        "run_type": run_type,
        "inputs": inputs,
        "outputs": outputs,
    }
    if run_type == "llm":
        fields |= {"extra": {"invocation_params": {"model": "m", "tools": [TOOL], "_type": "openai-chat"}}}
        fields |= {"prompt_tokens": 10, "completion_tokens": 2, "total_cost": "0.25"}
    return fields


LANGSMITH = langsmith_run(0, "chain", {"messages": [ASK]}, {"messages": CHAT[1:]}) | {
    "child_runs": [
        langsmith_run(1, "llm", {"messages": [[ASK]]}, {"generations": [[{"message": CHAT[2]}]]}),
        langsmith_run(2, "tool", {"input": "{'city': 'Oslo'}"}, {"output": {"t": -3}}),
        langsmith_run(3, "llm", {"messages": [CHAT[1:-1]]}, {"choices": [{"message": ANSWER}]}),
    ]
}


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in rows for key in row}))
    writer.writeheader()
    for row in rows:
        writer.writerow(
            {key: json.dumps(cell) if isinstance(cell, dict | list) else cell for key, cell in row.items()}
        )
    return text.getvalue()


@pytest.mark.parametrize(
    "log",
    [
        [LANGFUSE],
        [TRACE | {"observations": OBSERVATIONS}],
        [{"data": OBSERVATIONS, "meta": {}}],
        OBSERVATIONS,
        as_csv(OBSERVATIONS),
        [LANGSMITH],
        [run | {"trace_id": "r0", "parent_run_id": "r0"} for run in LANGSMITH["child_runs"]],
    ],
    ids=range(7),
)
def test_a_langfuse_or_langsmith_trace_is_one_run(runs, log):
    (expected,) = runs([{"model": "m", "tools": [TOOL], "messages": CHAT[1:]}])
    (run,) = runs(log)
    assert (run.work.model_copy(update={"user": None}), steps(run), run.output) == (
        expected.work,
        [STEP],
        "Cold.",
    )
    assert run.usage == Usage(input_tokens=20, output_tokens=4, cost=0.5)


def test_a_langfuse_trace_without_observations_gives_its_own_input_output_and_user(runs):
    (run,) = runs([TRACE | {"observations": ["o1"]}])
    assert (run.work.text, run.output, run.work.user) == (ASK["content"], "Cold.", "u-1")


def test_phoenix_spans_as_nested_attributes_or_a_table(runs):
    said = {"input_messages": [{"message": ASK}], "output_messages": [{"message": ANSWER}]}
    nested = {"context": {"trace_id": "a", "span_id": "b"}, "span_kind": "LLM", "attributes": {"llm": said}}
    row = {"context.trace_id": "a", "context.span_id": "b", "span_kind": "LLM"} | {
        f"attributes.llm.{side}_messages": [{f"message.{key}": value for key, value in message.items()}]
        for side, message in (("input", ASK), ("output", ANSWER))
    }
    (run,) = runs([nested])
    assert (run.work.text, run.output) == (ASK["content"], "Cold.")
    assert runs([row]) == runs(as_csv([row])) == [run]


def claude_line(message, **more):
    return {"type": message["role"], "sessionId": "s", "message": message} | more


BILLED = {"id": "m1", "model": "m", "usage": {"input_tokens": 1, "cache_read_input_tokens": 9}}
CLAUDE_CODE = [
    {"type": "summary", "summary": "Weather", "leafUuid": "x"},
    claude_line(ANTHROPIC[0]),
    claude_line({"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}]} | BILLED),
    claude_line(ANTHROPIC[1] | BILLED),
    claude_line(ANTHROPIC[2]),
    claude_line(ANSWER),
]
CODEX = [
    {"type": "session_meta", "payload": {"id": "s"}},
    {"type": "turn_context", "payload": {"model": "m"}},
    *({"type": "response_item", "payload": item} for item in (*RESPONSES, ANSWER)),
    {"type": "event_msg", "payload": {"info": {"total_token_usage": {"input_tokens": 10}}}},
]


@pytest.mark.parametrize("log", [CLAUDE_CODE, CODEX])
def test_a_coding_agents_session_is_one_run(runs, log):
    (run,) = runs(log)
    assert (run.work.text, steps(run), run.output) == (ASK["content"], [STEP], "Cold.")
    assert (run.actor, run.thread, run.usage.input_tokens) == ("m", "s", 10)


def test_mixed_sessions_and_subagents_are_told_apart(runs):
    places = [{}, {"sessionId": "other"}, {"isSidechain": True}]
    found = runs([claude_line(message, **place) for message in (ASK, ANSWER) for place in places])
    assert [(run.thread, run.steps) for run in found] == [("s", []), ("other", []), ("s/subagent", [])]


BATCH_REQUEST = {"custom_id": "a", "method": "POST", "body": {"messages": [ASK]}}
BATCH_RESULT = {"custom_id": "a", "response": {"body": {"choices": [{"message": ANSWER}]}}, "error": None}


@pytest.mark.parametrize(
    "halves",
    [
        [BATCH_REQUEST, BATCH_RESULT],
        [BATCH_RESULT, BATCH_REQUEST],
        [
            {"custom_id": "a", "params": {"messages": [ASK]}},
            {"custom_id": "a", "result": {"type": "succeeded", "message": ANSWER}},
        ],
    ],
)
def test_a_batch_is_joined_across_files(tmp_path, halves):
    found = []
    with closing(LogReader(ReadOptions(namespace="acme/shop"))) as reader:
        for number, half in enumerate(halves):
            (path := tmp_path / str(number)).write_text(json.dumps(half))
            found += reader.read(path)
        assert list(reader.batches.unpaired()) == []
    assert [(e.run.work.text, e.run.output, e.run.thread) for e in found] == [(ASK["content"], "Cold.", "a")]


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ([BATCH_REQUEST], "whose result is missing"),
        ([BATCH_RESULT], "whose request is missing"),
        ([BATCH_REQUEST, {"custom_id": "a", "response": None, "error": {"message": "expired"}}], "'expired'"),
        ([BATCH_REQUEST, BATCH_REQUEST | {"body": {"input": "other"}}, BATCH_RESULT], "one batch at a time"),
    ],
)
def test_a_batch_that_cannot_be_joined_names_the_cause(load, log, cause):
    (problem,) = load(log)
    assert isinstance(problem, Problem) and cause in problem.message
