import base64
import json

import pytest

from wellworn.cli.inputs.files import read_log
from wellworn.core.logs import ReadOptions

TRACE = "0a" * 16
START = 1_716_292_800 * 10**9
ARGS, RESULT = '{"city": "Oslo"}', '{"t": -3}'


def pairs(attributes):
    return [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]


def span(number, attributes, parent=1, trace=TRACE, events=()):
    return {
        "traceId": trace,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if number > 1 else "",
        "startTimeUnixNano": str(START + number * 10**6),
        "attributes": pairs(attributes),
        "events": [{"name": name, "attributes": pairs(fields)} for name, fields in events],
        "status": {"code": "STATUS_CODE_OK"},
    }


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def said(role, **part):
    return {"role": role, "parts": [part]}


def chat(heard, answer):
    return {"gen_ai.input.messages": json.dumps(heard), "gen_ai.output.messages": json.dumps([answer])}


ASK = said("user", type="text", content="Weather?")
CALL = said("assistant", type="tool_call", id="c", name="weather", arguments={"city": "Oslo"})
BACK = said("tool", type="tool_call_response", id="c", response=RESULT)
COLD = said("assistant", type="text", content="Cold.")
TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "weather"}
FULL_TOOL = TOOL | {"gen_ai.tool.call.arguments": ARGS, "gen_ai.tool.call.result": RESULT}
ROOT, FIRST, LAST = span(1, {}), span(2, chat([ASK], CALL)), span(8, chat([ASK, CALL, BACK], COLD))
GENAI = [ROOT, FIRST, span(4, FULL_TOOL), LAST]
OUT = "llm.output_messages.0.message."
INFERENCE_TOOL = {
    "openinference.span.kind": "TOOL",
    "tool.name": "weather",
    "input.value": ARGS,
    "output.value": RESULT,
}

CONVENTIONS = {
    "genai": GENAI,
    "no tool spans": [ROOT, FIRST, LAST],
    "tool spans without content": [ROOT, FIRST, span(4, TOOL), LAST],
    "instrumented twice": [*GENAI, span(3, chat([ASK], CALL), parent=2), span(5, FULL_TOOL, parent=4)],
    "a model inside the tool": [*GENAI, span(5, chat([said("user", content="inner")], CALL), parent=4)],
    "an agent span": [
        span(1, {"gen_ai.operation.name": "invoke_agent"} | chat([ASK], COLD)),
        span(4, FULL_TOOL),
    ],
    "openinference": [
        ROOT,
        span(
            2,
            {
                "llm.input_messages.0.message.role": "user",
                "llm.input_messages.0.message.contents.0.message_content.type": "text",
                "llm.input_messages.0.message.contents.0.message_content.text": "Weather?",
                OUT + "tool_calls.0.tool_call.function.name": "weather",
                OUT + "tool_calls.0.tool_call.function.arguments": ARGS,
            },
        ),
        span(3, INFERENCE_TOOL),
        span(4, {OUT + "content": "Cold."}),
    ],
    "openinference agent": [
        span(1, {"openinference.span.kind": "AGENT", "input.value": "Weather?", "output.value": "Cold."}),
        span(2, INFERENCE_TOOL),
    ],
    "numbered": [
        span(
            1,
            {
                "gen_ai.prompt.0.role": "user",
                "gen_ai.prompt.0.content": "Weather?",
                "gen_ai.completion.0.content": "Cold.",
            },
        ),
        span(2, TOOL | {"gcp.vertex.agent.tool_call_args": ARGS, "gcp.vertex.agent.tool_response": RESULT}),
    ],
    "events": [
        span(
            1,
            {},
            events=[
                ("gen_ai.user.message", {"content": "Weather?"}),
                ("gen_ai.choice", {"message": '{"content": "Cold."}'}),
            ],
        ),
        span(2, FULL_TOOL),
    ],
    "adk": [
        span(
            1,
            {
                "gcp.vertex.agent.llm_request": json.dumps({"contents": [said("user", text="Weather?")]}),
                "gcp.vertex.agent.llm_response": json.dumps(
                    {"content": said("model", function_call={"name": "weather", "args": {"city": "Oslo"}})}
                ),
            },
        ),
        span(2, TOOL | {"gcp.vertex.agent.tool_response": RESULT}),
        span(
            3,
            {"gcp.vertex.agent.llm_response": json.dumps({"content": said("model", text="Cold.")})},
            parent=0,
        ),
    ],
    "vercel": [
        span(1, {"ai.prompt.messages": json.dumps([ASK]), "ai.response.text": "Cold."}),
        span(
            2,
            {
                "ai.operationId": "ai.toolCall",
                "ai.toolCall.name": "weather",
                "ai.toolCall.args": ARGS,
                "ai.toolCall.result": RESULT,
            },
        ),
    ],
}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_a_trace_is_one_run_with_its_tool_arguments_and_no_verdict(runs, name):
    (run,) = runs([otlp(*CONVENTIONS[name])])
    assert (run.work.text, run.output, run.thread, run.verdict) == ("Weather?", "Cold.", TRACE, None)
    assert [(step.op, step.args, step.result) for step in run.steps] == [
        ("weather", {"city": "Oslo"}, {"t": -3})
    ]


def test_each_exporter_gives_the_same_run(runs):
    def flat(span):
        return {pair["key"]: pair["value"]["stringValue"] for pair in span["attributes"]}

    jaeger = [
        {
            "traceID": TRACE.lstrip("0"),
            "spanID": span["spanId"],
            "references": [{"spanID": span["parentSpanId"]}],
            "startTime": int(span["startTimeUnixNano"]) // 1000,
            "tags": [{"key": key, "value": value} for key, value in flat(span).items()],
        }
        for span in GENAI
    ]
    console = [
        {
            "context": {"trace_id": "0x" + TRACE, "span_id": "0x" + span["spanId"]},
            "start_time": f"2024-05-21T12:00:00.00{int(span['spanId'])}Z",
            "attributes": flat(span),
        }
        for span in GENAI
    ]
    tempo = [span | {"traceId": base64.b64encode(bytes.fromhex(TRACE)).decode()} for span in GENAI]
    expected = runs([otlp(*GENAI)])
    assert runs([{"data": [{"spans": jaeger}]}]) == expected
    assert runs("\n".join(json.dumps(span, indent=4) for span in console)) == expected
    assert runs([{"batches": [{"instrumentationLibrarySpans": [{"spans": tempo}]}]}]) == expected


def test_spans_may_be_scattered_repeated_and_mixed_with_other_traffic(runs):
    other = [span | {"traceId": "0b" * 16} for span in GENAI]
    health = span(1, {"http.route": "/healthz"}, trace="0c" * 16)
    scattered = [otlp(one, two, health) for one, two in zip(GENAI[::-1], other, strict=True)]
    assert runs(scattered * 2) == runs([otlp(*GENAI)]) + runs([otlp(*other)])


def test_a_call_that_two_instrumentations_report_side_by_side_counts_once(runs):
    counted = {"gen_ai.usage.input_tokens": "10"}
    unnamed = said("assistant", type="tool_call", name="weather", arguments=ARGS)
    first = [span(2, chat([ASK], unnamed) | counted), span(3, chat([ASK], CALL) | counted)]
    (run,) = runs([otlp(ROOT, *first, span(4, FULL_TOOL), span(5, FULL_TOOL), LAST)])
    assert (run.steps, run.usage.input_tokens) == (runs([otlp(*GENAI)])[0].steps, 10)


def test_arguments_that_python_printed_are_an_object(runs):
    printed = span(4, INFERENCE_TOOL | {"input.value": "{'city': 'Oslo'}"})
    for spans in ([FIRST, printed, LAST], [span(2, chat([ASK], COLD)), printed]):
        assert [step.args for step in runs([otlp(ROOT, *spans)])[0].steps] == [{"city": "Oslo"}]


FUNCTION = {"name": "weather", "parameters": {"type": "object"}}
REQUEST = {"temperature": 0.5, "tools": [{"type": "function", "function": FUNCTION}]}


@pytest.mark.parametrize(
    "attributes",
    [
        {"llm.invocation_parameters": json.dumps(REQUEST)},
        {
            "llm.invocation_parameters": '{"temperature": 0.5}',
            "llm.tools.0.tool.json_schema": json.dumps(REQUEST["tools"][0]),
        },
        {"gen_ai.request.temperature": "0.5", "gen_ai.tool.definitions": json.dumps([FUNCTION])},
        {
            "gen_ai.request.temperature": "0.5",
            "llm.request.functions.0.name": "weather",
            "llm.request.functions.0.parameters": '{"type": "object"}',
        },
        {
            "ai.settings.temperature": "0.5",
            "ai.settings.maxRetries": "2",
            "ai.prompt.tools": json.dumps(
                [json.dumps({"name": "weather", "inputSchema": {"type": "object"}})]
            ),
        },
    ],
)
def test_a_trace_has_the_work_of_its_request_in_a_message_log(runs, attributes):
    common = {"gen_ai.request.model": "m", "user.id": "u-1"}
    logged = {"request": REQUEST | {"model": "m", "user": "u-1", "messages": [ASK]}, "response": "Cold."}
    expected, run = runs([logged, otlp(span(1, chat([ASK], COLD) | attributes | common))])
    assert (run.work, len(run.work.dependencies)) == (expected.work, 3)


def test_vercels_generate_object(runs):
    made = {"ai.response.object": RESULT, "ai.usage.promptTokens": "7"}
    outer = span(1, made | {"ai.prompt": '{"prompt": "Weather?"}', "ai.schema": '{"type": "object"}'})
    for spans in ([outer], [outer, span(2, made | {"ai.prompt.messages": json.dumps([ASK])})]):
        (run,) = runs([otlp(*spans)])
        assert (run.work.text, run.output, run.usage.input_tokens) == ("Weather?", {"t": -3}, 7)
        assert [name[:7] for name in run.work.dependencies] == ["format@"]


@pytest.mark.parametrize("history", [[], [ASK, COLD]])
def test_a_later_calls_own_request_is_a_step(runs, history):
    later = chat([*history, said("user", content="Capital?")], said("assistant", content="Oslo"))
    (run,) = runs([otlp(ROOT, span(2, chat([ASK], COLD)), span(3, later))])
    assert ([(step.op, step.args, step.result) for step in run.steps], run.output) == (
        [("user", "Cold.", "Capital?")],
        "Oslo",
    )


def test_traces_without_content_say_so(load):
    assert "capture" in load([otlp(ROOT, span(2, TOOL))])[0].message
    assert "no span has" in load([otlp(ROOT)])[0].message


def test_spans_that_are_their_own_ancestors_end(load):
    assert len(load([otlp(span(2, chat([ASK], COLD), parent=3), span(3, {}, parent=2))])) == 1


def test_every_public_trace_gives_its_tool_arguments(data):
    def made(path):
        (entry,) = read_log(path, ReadOptions(namespace="otel/samples"))
        assert entry.run.output and entry.run.work.text and entry.run.verdict is None
        return [(step.op, step.args) for step in entry.run.steps]

    wanted = [("get_current_time", {"timezone": "America/New_York"}), ("write_file", {"text": "2025"})]
    assert [made(path)[:2] for path in data.glob("otel-any-agent/tests/assets/*.json")] == [wanted] * 7
    helm = [made(path) for path in data.glob("otel-agentevals/samples/*.json")]
    assert helm == [[("helm_list_releases", {})]] * 2
