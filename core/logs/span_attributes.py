"""What a span says about a model or a tool, in each convention's attribute names."""

import ast
from collections import defaultdict
from contextlib import suppress

from wellworn.core.canonical import Json
from wellworn.core.logs.message_logs import request_in
from wellworn.core.logs.spans import FINAL_OUTPUT, Span
from wellworn.core.messages.json_values import Object, as_object, first, parsed, structured
from wellworn.core.messages.response import Response, is_response, read_response
from wellworn.core.messages.spellings import is_message, role_named
from wellworn.core.messages.turns import ToolCall, Turn, read_turns, tool_output
from wellworn.core.messages.usage import usage_of
from wellworn.core.model import exact_json
from wellworn.core.work import Usage

_OURS = (
    *("gen_ai.", "llm.", "openinference.", "tool.", "tool_call.", "input.", "output.", "ai.", "traceloop."),
    "langfuse.observation.",
)
_ADK = "gcp.vertex.agent."
_USER = (
    *("user.id", "enduser.id", "langfuse.user.id", "llm.user", "gen_ai.user", "ai.telemetry.metadata.userId"),
    "traceloop.association.properties.user_id",
)
_LEGACY_CALL = {
    "function_call_name": "name",
    "function_call.name": "name",
    "function_call_arguments_json": "arguments",
    "function_call.arguments": "arguments",
}
_LONGEST_LITERAL = 100_000
_KIND = (
    "openinference.span.kind",
    "traceloop.span.kind",
    "gen_ai.operation.name",
    "ai.operationId",
    "langfuse.observation.type",
)
_TOOL_KINDS = ("tool", "execute_tool", "ai.toolcall")
_WRAPPER_KINDS = (
    "agent",
    "chain",
    "workflow",
    "task",
    "invoke_agent",
    "invoke_workflow",
    "retriever",
    "span",
)
_MODEL_KINDS = ("llm", "generation", "chat", "text_completion", "generate_content")
_UNRELATED_KINDS = ("embedding", "embeddings", "reranker", "guardrail", "evaluator")
_TOOL_NAME = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_TOOL_ID = ("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
_INPUT = ("input.value", "traceloop.entity.input", "langfuse.observation.input")
_OUTPUT = ("output.value", "traceloop.entity.output", "langfuse.observation.output")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gen_ai.tool.arguments", "gen_ai.tool.input"),
    *(
        _ADK + "tool_call_args",
        "ai.toolCall.args",
        "ai.toolCall.input",
        "tool_arguments",
        "tool_call.function.arguments",
        *_INPUT,
    ),
)
_RESULT = (
    *("gen_ai.tool.call.result", "gen_ai.tool.output", "gen_ai.output", _ADK + "tool_response"),
    *("ai.toolCall.result", "ai.toolCall.output", "tool_response", *_OUTPUT),
)
_MODEL = (
    "gen_ai.request.model",
    "llm.model_name",
    "ai.model.id",
    "gen_ai.response.model",
    "langfuse.observation.model.name",
)
# OpenInference repeats each list's noun in its items' keys.
_NOUNS = ("message", "tool_call", "message_content", "tool")


def concerns_models(span: Span) -> bool:
    return bool(span.events or span.attributes.keys() - set(_USER))


def trimmed(span: Span) -> Span:
    """The span with only what concerns models and tools. Events may carry attributes too."""
    events = [(name, attributes) for name, attributes in span.events if name.startswith("gen_ai.")]
    merged = {key: value for _, attributes in events for key, value in attributes.items()} | span.attributes
    kept = {
        key: value
        for key, value in merged.items()
        if key.startswith((*_OURS, _ADK)) or key in (*_ARGUMENTS, *_RESULT, FINAL_OUTPUT, *_USER)
    }
    if kept and "events" in merged:  # PydanticAI lists its events in one attribute
        listed = structured(merged["events"])
        events += [
            (str(e.get("event.name")), e) for e in map(as_object, listed if isinstance(listed, list) else [])
        ]
    return span._replace(attributes=kept, events=events)


def _kind(span: Span) -> str:
    return str(first(span.attributes, *_KIND) or "").lower()


def is_tool(span: Span) -> bool:
    return _kind(span) in _TOOL_KINDS if _kind(span) else "gen_ai.tool.name" in span.attributes


def is_wrapper(span: Span) -> bool:
    return _kind(span) in _WRAPPER_KINDS


def is_unrelated(span: Span) -> bool:
    """Neither the request nor its answer. Google's ADK sums up parallel calls in a span of its own."""
    return _kind(span) in _UNRELATED_KINDS or span.attributes.get("gen_ai.tool.name") == "(merged tools)"


def model(span: Span) -> Json:
    return first(span.attributes, *_MODEL)


def user(span: Span) -> Json:
    return first(span.attributes, *_USER)


def usage(span: Span) -> Usage | None:
    def count(*names: str) -> Json:
        return first(
            span.attributes,
            *(
                prefix + name
                for prefix in ("gen_ai.usage.", "llm.token_count.", "ai.usage.")
                for name in names
            ),
        )

    whole = first(span.attributes, "llm.cost.total", "gen_ai.usage.cost", "gen_ai.usage.total_cost")
    return usage_of(
        count("input_tokens", "prompt_tokens", "prompt", "inputTokens", "promptTokens"),
        count("output_tokens", "completion_tokens", "completion", "outputTokens", "completionTokens"),
        *([whole] if whole else [count("input_cost"), count("output_cost")]),
    )


def input_value(span: Span) -> Json:
    return structured(first(span.attributes, *_INPUT))


def output_value(span: Span) -> Json:
    return structured(first(span.attributes, *_OUTPUT))


def tool_call(span: Span) -> tuple[ToolCall, Json]:
    """The call and its result."""
    attributes = span.attributes
    name = first(attributes, *_TOOL_NAME) or span.name.removeprefix("execute_tool ")
    call = ToolCall(first(attributes, *_TOOL_ID), name, _arguments(first(attributes, *_ARGUMENTS)))
    result = parsed(first(attributes, *_RESULT))
    if is_message(result) and (turn := _as_tool_turn(result)):  # LangChain's tools return a whole message
        return ToolCall(call.id or turn.results[0].id, name, call.value), turn.results[0].value
    return call, tool_output(result) if span.attributes.get("ai.toolCall.name") else result


def _as_tool_turn(message: Object) -> Turn | None:
    names = [message.get("role"), message.get("type"), as_object(message.get("kwargs")).get("type")]
    turns = read_turns(message, "tool") if "tool" in map(role_named, names) else []
    return turns[0] if turns and turns[0].results else None


def _arguments(logged: Json) -> Json:
    """Some instrumentations log a dict as Python prints it."""
    value = parsed(logged)
    if isinstance(value, str) and value.startswith("{'") and len(value) <= _LONGEST_LITERAL:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return exact_json(ast.literal_eval(value))
    return value


def request(span: Span) -> Object:
    """The body of the span's model request, as far as its messages or a logged body give it."""
    attributes = span.attributes
    logged = structured(first(attributes, _ADK + "llm_request", "ai.prompt", *_INPUT))
    is_call = not is_wrapper(span) and ("ai.prompt" in attributes or as_object(logged).get("contents"))
    found = None if is_wrapper(span) else request_in({"request": logged}, answered=bool(is_call))
    body = found.body if found else {}
    messages = (
        structured(first(attributes, "gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages"))
        or numbered(attributes, "llm.input_messages.")
        or numbered(attributes, "gen_ai.prompt.")
        or [
            _event_message(event, name.split(".")[-2])
            for name, event in span.events
            if name.endswith(".message")
        ]
    )
    if not messages:
        return body
    others = {key: value for key, value in body.items() if key not in ("system", "instructions")}
    if "system_instruction" in as_object(others.get("config")):
        others["config"] = others["config"] | {"system_instruction": None}
    return others | {"messages": messages, "system": structured(attributes.get("gen_ai.system_instructions"))}


def response(span: Span) -> Response:
    attributes = span.attributes
    choices = [_event_message(event, "assistant") for name, event in span.events if name == "gen_ai.choice"]
    messages = (
        structured(attributes.get("gen_ai.output.messages"))
        or numbered(attributes, "llm.output_messages.")
        or numbered(attributes, "gen_ai.completion.")[:1]
        or choices[:1]
    )
    if messages:
        return Response(read_turns(messages, "assistant"))
    raw = None if is_wrapper(span) else structured(first(attributes, _ADK + "llm_response", *_OUTPUT))
    if is_response(raw) or not as_object(raw).keys().isdisjoint(
        ("choices", "candidates", "content", "tool_calls")
    ):
        return read_response(raw)
    if (made := structured(first(attributes, "ai.response.object", "ai.result.object"))) is not None:
        return Response([Turn("assistant", data=made)])
    text = first(attributes, "gen_ai.output", "gen_ai.completion", "ai.response.text", "ai.result.text")
    calls = structured(first(attributes, "ai.response.toolCalls", "ai.result.toolCalls"))
    if isinstance(listed := structured(text), list) and listed:
        if all(map(is_message, listed)):
            return Response(read_turns(listed, "assistant"))
        if all("tool.name" in as_object(item) for item in listed):
            text, calls = None, listed
    if not (text or calls) and _kind(span) in _MODEL_KINDS:
        text = raw
    return Response(read_turns({"content": text, "tool_calls": calls}, "assistant") if text or calls else [])


def _event_message(event: Object, role: str) -> Object:
    """The message in an event, whose fields may each be JSON in a string."""
    body = as_object(structured(event.get("gen_ai.event.content"))) or event
    body = as_object(inner := structured(body.get("message"))) or ({"content": inner} if inner else body)
    return {"role": role} | body | {"tool_calls": structured(body.get("tool_calls"))}


def numbered(attributes: Object, prefix: str) -> list[Object]:
    """The list of objects that keys such as `prefix0.tool_calls.1.name` flatten."""
    items: dict[int, Object] = defaultdict(dict)
    for key, value in attributes.items():
        if key.startswith(prefix):
            index, _, rest = key.removeprefix(prefix).partition(".")
            noun, _, field = rest.partition(".")
            if index.isdecimal() and len(index) < 10:
                items[int(index)][(field if noun in _NOUNS else rest).removeprefix("function.")] = value
    for item in items.values():
        for name in ("tool_calls", "contents"):
            if inner := numbered(item, name + "."):
                for key in [key for key in item if key.startswith(name + ".")]:
                    del item[key]
                item[name] = inner
        if legacy := {field: item.pop(key) for key, field in _LEGACY_CALL.items() if key in item}:
            item["function_call"] = legacy
    return [items[index] for index in sorted(items)]
