"""One form for a chat message, as OpenAI, Anthropic, Gemini and OpenTelemetry each spell it."""

from dataclasses import dataclass, field

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.logs.values import Object, as_object, fingerprint, first, objects, parsed, shown

_SPEAKERS = {
    "system": "system developer",
    "user": "user human",
    "assistant": "assistant ai model gpt",
    "tool": "tool function tool-response",
}
_ROLES = {name: role for role, names in _SPEAKERS.items() for name in names.split()}
_TEXTS = ("text", "input_text", "output_text", "refusal", None)
_CALLS = ("function_call", "custom_tool_call", "tool_use", "tool_call", "tool-call")
_RESULTS = (
    "function_call_output",
    "custom_tool_call_output",
    "tool_result",
    "tool_call_response",
    "tool-result",
)
_THOUGHTS = ("reasoning", "thinking", "redacted_thinking")
_CALL_ID = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "id")


@dataclass
class Call:
    """A tool call or its result; `value` is the arguments or what came back."""

    id: Json
    name: Json
    value: Json


@dataclass
class Turn:
    role: str
    texts: list[str] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    results: list[Call] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.texts)


def is_message(value: Json) -> bool:
    return isinstance(value, dict) and "role" in value and not value.keys().isdisjoint(("content", "parts"))


def turns(messages: Json, role: str) -> list[Turn]:
    """A list of messages, one message or bare text; `role` is the speaker where none is named."""
    if isinstance(messages, str):
        return [Turn(role, [messages])] if messages else []
    listed = [messages] if isinstance(messages, dict) else objects(messages, "the messages")
    return [_turn(message, role) for message in listed]


def _turn(message: Object, role: str) -> Turn:
    kind = message.get("type")
    if "role" not in message and kind in _CALLS + _RESULTS + _THOUGHTS:
        message = {"role": "tool" if kind in _RESULTS else "assistant", "content": [message]}
    speaker = first(message, "role", "from") or (kind if str(kind) in _ROLES else role)
    if (known := _ROLES.get(str(speaker).strip().lower())) is None:
        raise BadInput(f"a message has the role {shown(speaker)}, not system, user, assistant or tool")
    turn = Turn(known)
    content = first(message, "content", "parts", "contents", "value", "refusal", "text")
    parts = content if isinstance(content, list) else [content]
    if turn.role == "tool" and not any(map(_result, parts)):
        turn.results.append(Call(first(message, *_CALL_ID), message.get("name"), _returned(content)))
        return turn
    for part in parts:
        _add(turn, part)
    calls = objects(message.get("tool_calls"), "tool_calls")
    if not calls and isinstance(message.get("function_call"), dict):
        calls = [message["function_call"]]
    turn.calls = [_call(call) for call in calls] or turn.calls
    return turn


def _add(turn: Turn, part: Json) -> None:
    fields = as_object(part)
    if part is None or fields.get("type") in _THOUGHTS or fields.get("thought"):
        return
    if (text := _text(part)) is not None:
        turn.texts += [text] if text else []
    elif fields.get("type") in _CALLS:
        turn.calls.append(_call(fields))
    elif call := as_object(first(fields, "function_call", "functionCall")):
        turn.calls.append(_call(call))
    elif result := _result(part):
        value = _returned(first(result, "output", "content", "response", "result"))
        turn.results.append(Call(first(result, *_CALL_ID), first(result, "name", "toolName"), value))
    else:
        turn.attachments.append(fingerprint(part, "a message"))


def _text(part: Json) -> str | None:
    if isinstance(part, dict) and part.get("type") in _TEXTS:
        part = first(part, "text", "content", "refusal")
    return part if isinstance(part, str) else None


def _call(call: Object) -> Call:
    function = as_object(first(call, "function", "custom")) or call
    arguments = first(function, "arguments", "args", "input", "tool.args")
    name = first(function, "name", "toolName", "tool.name")
    return Call(first(call, *_CALL_ID), name, {} if arguments == "" else parsed(arguments))


def _result(part: Json) -> Object:
    fields = as_object(part)
    if fields.get("type") in _RESULTS:
        return fields
    return as_object(first(fields, "function_response", "functionResponse"))


def _returned(content: Json) -> Json:
    """What a tool gave back. A list is unwrapped only if it is all text parts, since it may be data."""
    if isinstance(content, list) and content and all(as_object(part).get("type") for part in content):
        texts = [text for part in content if (text := _text(part)) is not None]
        if len(texts) == len(content):
            content = "\n".join(texts)
    return parsed(content)
