"""What a span says about a model or a tool, in each convention's attribute names."""

from collections import defaultdict

from wellworn.core.canonical import Json
from wellworn.core.logs.message_logs import prompt_of, reply_of, request_in
from wellworn.core.logs.spans import FINAL_OUTPUT, Span
from wellworn.core.logs.turns import Call, Turn, is_message, turns
from wellworn.core.logs.values import Object, as_object, first, parsed, structured

_OURS = ("gen_ai.", "llm.", "openinference.", "tool.", "tool_call.", "input.", "output.", "ai.", "traceloop.")
_ADK = "gcp.vertex.agent."
_KIND = ("openinference.span.kind", "traceloop.span.kind", "gen_ai.operation.name", "ai.operationId")
_TOOL_KINDS = ("tool", "execute_tool", "ai.toolcall")
_WRAPPER_KINDS = ("agent", "chain", "workflow", "task", "invoke_agent", "invoke_workflow")
_UNSPOKEN_KINDS = ("embedding", "embeddings", "reranker", "guardrail", "evaluator")
_TOOL_NAME = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_TOOL_ID = ("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
_INPUT = ("input.value", "traceloop.entity.input")
_OUTPUT = ("output.value", "traceloop.entity.output")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gen_ai.tool.arguments", "gen_ai.tool.input"),
    *(_ADK + "tool_call_args", "ai.toolCall.args", "tool_arguments", "tool_call.function.arguments", *_INPUT),
)
_RESULT = (
    *("gen_ai.tool.call.result", "gen_ai.tool.output", "gen_ai.output", _ADK + "tool_response"),
    *("ai.toolCall.result", "tool_response", *_OUTPUT),
)
_MODEL = ("gen_ai.request.model", "llm.model_name", "ai.model.id", "gen_ai.response.model")
# OpenInference repeats each list's noun in its items' keys.
_NOUNS = ("message", "tool_call", "message_content")


def trimmed(span: Span) -> Span:
    """The span with only what concerns models and tools. Events may carry attributes too."""
    events = [(name, attributes) for name, attributes in span.events if name.startswith("gen_ai.")]
    merged = {key: value for _, attributes in events for key, value in attributes.items()} | span.attributes
    kept = {
        key: value
        for key, value in merged.items()
        if key.startswith((*_OURS, _ADK)) or key in (*_ARGUMENTS, *_RESULT, FINAL_OUTPUT)
    }
    return span._replace(attributes=kept, events=events)


def _kind(span: Span) -> str:
    return str(first(span.attributes, *_KIND) or "").lower()


def is_tool(span: Span) -> bool:
    return _kind(span) in _TOOL_KINDS if _kind(span) else "gen_ai.tool.name" in span.attributes


def is_wrapper(span: Span) -> bool:
    return _kind(span) in _WRAPPER_KINDS


def is_aside(span: Span) -> bool:
    """Neither the request nor its answer. Google's ADK sums up parallel calls in a span of its own."""
    return _kind(span) in _UNSPOKEN_KINDS or span.attributes.get("gen_ai.tool.name") == "(merged tools)"


def model(span: Span) -> Json:
    return first(span.attributes, *_MODEL)


def given(span: Span) -> Json:
    return structured(first(span.attributes, *_INPUT))


def returned(span: Span) -> Json:
    return structured(first(span.attributes, *_OUTPUT))


def tool_call(span: Span) -> tuple[Call, Json]:
    """The call and its result."""
    attributes = span.attributes
    name = first(attributes, *_TOOL_NAME) or span.name.removeprefix("execute_tool ")
    call = Call(first(attributes, *_TOOL_ID), name, parsed(first(attributes, *_ARGUMENTS)))
    return call, parsed(first(attributes, *_RESULT))


def prompt(span: Span) -> list[Turn]:
    attributes = span.attributes
    messages = (
        structured(first(attributes, "gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages"))
        or _numbered(attributes, "llm.input_messages.")
        or _numbered(attributes, "gen_ai.prompt.")
        or [_spoken(event, name.split(".")[1]) for name, event in span.events if name.endswith(".message")]
    )
    if messages:
        system = structured(attributes.get("gen_ai.system_instructions"))
        return prompt_of({"messages": messages, "system": system})
    request = request_in({"request": first(attributes, _ADK + "llm_request", "input.value")})
    return prompt_of(request) if request and not is_wrapper(span) else []


def reply(span: Span) -> list[Turn]:
    attributes = span.attributes
    choices = [_spoken(event, "assistant") for name, event in span.events if name == "gen_ai.choice"]
    messages = (
        structured(attributes.get("gen_ai.output.messages"))
        or _numbered(attributes, "llm.output_messages.")
        or _numbered(attributes, "gen_ai.completion.")[:1]
        or choices[:1]
    )
    if messages:
        return turns(messages, "assistant")
    raw = as_object(structured(first(attributes, _ADK + "llm_response", "output.value")))
    if not raw.keys().isdisjoint(("choices", "candidates", "content")):
        return reply_of(raw)
    text = first(attributes, "gen_ai.output", "gen_ai.completion", "ai.response.text")
    calls = structured(attributes.get("ai.response.toolCalls"))
    if isinstance(listed := structured(text), list) and listed:
        if all(map(is_message, listed)):
            return turns(listed, "assistant")
        if all("tool.name" in as_object(item) for item in listed):
            text, calls = None, listed
    return turns({"content": text, "tool_calls": calls}, "assistant") if text or calls else []


def _spoken(event: Object, role: str) -> Object:
    """The message in an event, whose fields may each be JSON in a string."""
    body = as_object(structured(event.get("gen_ai.event.content"))) or event
    body = as_object(inner := structured(body.get("message"))) or ({"content": inner} if inner else body)
    return {"role": role} | body | {"tool_calls": structured(body.get("tool_calls"))}


def _numbered(attributes: Object, prefix: str) -> list[Object]:
    """The list of objects that keys such as `prefix0.tool_calls.1.name` flatten."""
    items: dict[int, Object] = defaultdict(dict)
    for key, value in attributes.items():
        if key.startswith(prefix):
            index, _, rest = key.removeprefix(prefix).partition(".")
            noun, _, field = rest.partition(".")
            if index.isdecimal() and len(index) < 10:
                items[int(index)][(field if noun in _NOUNS else rest).removeprefix("function.")] = value
    for item in items.values():
        item |= {name: inner for name in ("tool_calls", "contents") if (inner := _numbered(item, name + "."))}
    return [items[index] for index in sorted(items)]
