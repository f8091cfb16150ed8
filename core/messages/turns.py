"""One form for a chat message, from those of OpenAI, Anthropic, Gemini, Bedrock and OpenTelemetry."""

from dataclasses import dataclass, field

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.messages.json_values import (
    Object,
    as_object,
    fingerprint,
    first,
    is_empty,
    objects,
    parsed,
    shown,
    words,
)
from wellworn.core.messages.spellings import SPEAKER_KEYS, plain_messages, role_named

_TEXTS = words("text input_text output_text refusal")
_CALLS = words("tool_use tool_call tool-call mcp_tool_use server_tool_use")
_RESULTS = words("tool_result tool_call_response tool-result")
_REASONING = words("reasoning thinking redacted_thinking")
_MEDIA = words(
    "image image_url input_image input_audio audio video file input_file document search_result blob uri "
    "inline_data inlineData file_data fileData"
)
# The vendor runs these tools itself, and one item holds both the call and its result.
_HOSTED_CALLS = words("mcp_call web_search_call file_search_call code_interpreter_call image_generation_call")
_CALL_ID = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "toolUseId", "id")
_ARGUMENTS = ("arguments", "args", "input", "tool.args", "action", "actions", "operation", "queries", "code")
_CONTENT = ("content", "parts", "contents", "value", "refusal", "text")
_MEDIA_FIELDS = ("images", "audio", "attachments", "files")
_REASONING_FIELDS = words("reasoning reasoning_content reasoning_details thinking thinking_blocks thought")
_KNOWN_FIELDS = {*_CONTENT, *_MEDIA_FIELDS, *_CALL_ID, *SPEAKER_KEYS} | words(
    "type name tool_calls function_call tool_call_ids status index phase cache_control annotations "
    "finish_reason stop_reason stop_sequence model usage usage_metadata response_metadata additional_kwargs "
    "example timestamp providerOptions event.name gen_ai.system gen_ai.message.index"
)


@dataclass
class ToolCall:
    """A tool call or its result; `value` is the arguments or what came back."""

    id: Json
    name: Json
    value: Json


@dataclass
class Turn:
    role: str
    texts: list[str] = field(default_factory=list)
    data: Json = None
    """An assistant's answer that is JSON and not text."""
    attachments: list[str] = field(default_factory=list)
    """Digests of images, files and parts of an unknown type."""
    name: Json = None
    calls: list[ToolCall] = field(default_factory=list)
    results: list[ToolCall] = field(default_factory=list)
    tools: list[Json] = field(default_factory=list)
    """Tool definitions, which Langfuse logs as messages."""
    unknown: set[str] = field(default_factory=set)
    left_out: set[str] = field(default_factory=set)

    @property
    def text(self) -> str:
        return "\n".join(self.texts)

    @property
    def has_content(self) -> bool:
        return bool(self.texts or self.attachments or self.data is not None)


def read_turns(messages: Json, role: str) -> list[Turn]:
    """Takes a list of messages, one message or bare text. `role` is the speaker where none is named."""
    return [_turn(message) for message in plain_messages(messages, role)]


def _turn(message: Object) -> Turn:
    if message.get("type") == "additional_tools":
        return Turn("system", attachments=[fingerprint(message.get("tools"), "a message")])
    message = _with_content(message)
    if (role := role_named(message["role"])) is None:
        raise BadInput(
            f"a message has the role {shown(message['role'])}, not system, user, assistant or tool"
        )
    turn = Turn(role)
    for key in message.keys() - _KNOWN_FIELDS:
        if is_empty(message[key]):
            continue
        if key in _REASONING_FIELDS:
            turn.left_out.add("the model's reasoning")
        else:
            turn.unknown.add(f"messages[].{key}")
            turn.left_out.add(f"messages[].{key}")
    content = first(message, *_CONTENT)
    parts = content if isinstance(content, list) else [content]
    if role == "tool" and not any(map(_result_in, parts)):
        _add_tool_message(turn, message, content)
        return turn
    turn.name = message.get("name") or None
    if role == "assistant" and not is_empty(content) and not any(map(_is_part, parts)):
        turn.data = content
        if isinstance(content, list):
            turn.unknown.add("an answer that is not text")
    else:
        _add_parts(turn, parts)
    turn.attachments += [fingerprint(message[key], key) for key in _MEDIA_FIELDS if message.get(key)]
    holder = message if first(message, "tool_calls", "function_call") else message.get("additional_kwargs")
    calls = objects(as_object(holder).get("tool_calls"), "tool_calls")
    if not calls and (legacy := as_object(as_object(holder).get("function_call"))):
        calls = [legacy]
    turn.calls = [_call(call) for call in calls] or turn.calls
    return turn


def _with_content(message: Object) -> Object:
    """An item of the Responses API, or a bare part, becomes a message with that one part."""
    kind = _type_of(message)
    if kind == "item_reference" and str(message.get("id")).startswith("rs_"):
        return {"role": "assistant", "content": [{"type": "reasoning"}]}
    if _is_result(kind):
        return {"role": "tool", "content": [message]}
    if _is_call(kind) or kind in _REASONING or kind == "mcp_list_tools":
        return {"role": "assistant", "content": [message]}
    if message.keys() == {"id", "role"} and message["role"] == "user":  # an item reference may omit its type
        return {"role": "user", "content": [{"type": "item_reference", "id": message["id"]}]}
    bare = message.keys().isdisjoint((*_CONTENT, *_MEDIA_FIELDS, "tool_calls", "function_call"))
    if (
        bare
        and (kind not in ("", "message") or not message.keys().isdisjoint(_MEDIA))
        and not role_named(kind)
    ):
        return {"role": message["role"], "content": [{k: v for k, v in message.items() if k != "role"}]}
    return message


def _type_of(part: Object) -> str:
    return str(part.get("type") or "")


def _is_call(kind: str) -> bool:
    return kind in _CALLS or kind.endswith("_call")


def _is_result(kind: str) -> bool:
    return kind in _RESULTS or kind.endswith(("_call_output", "_tool_result"))


def _is_part(part: Json) -> bool:
    """Whether this is a piece of a message, and not an answer in JSON that a logger has parsed."""
    if not isinstance(part, dict):
        return isinstance(part, str)
    kind = _type_of(part)
    if kind in _TEXTS | _MEDIA | _REASONING | {"mcp_list_tools"} or _is_call(kind) or _is_result(kind):
        return True
    given = {key for key, value in part.items() if value is not None}
    given -= {"thought", "thoughtSignature", "thought_signature", "role", "cache_control"}
    known = _MEDIA | words("text content function_call functionCall toolUse reasoningContent")
    return len(given) <= 1 and given <= known


def _add_tool_message(turn: Turn, message: Object, content: Json) -> None:
    call_id = first(message, *_CALL_ID)
    if isinstance(ids := message.get("tool_call_ids"), list) and ids:
        call_id = ids[0]
    if call_id is None and as_object(content).get("type") == "function" and "function" in content:
        turn.tools.append(content)
    else:
        turn.results.append(ToolCall(call_id, message.get("name"), tool_output(content)))


def _add_parts(turn: Turn, parts: list[Json]) -> None:
    after_text = False
    for part in parts:
        text = _text(part)
        if as_object(part).get("thought") is True or text is None:
            _add_other_part(turn, part)
            after_text = False
        elif after_text and turn.role == "assistant":
            turn.texts[-1] += text  # vendors cut one answer into blocks, as at each citation
        elif text:
            turn.texts.append(text)
            after_text = True


def _add_other_part(turn: Turn, part: Json) -> None:
    fields = as_object(part)
    kind = _type_of(fields)
    if part is None or "cachePoint" in fields:
        return
    if kind in _REASONING or fields.get("thought") or "reasoningContent" in fields:
        turn.left_out.add("the model's reasoning")
    elif kind == "mcp_list_tools":
        turn.left_out.add(kind)
    elif _is_call(kind):
        turn.calls.append(call := _call(fields))
        if kind in _HOSTED_CALLS:
            returned = first(fields, "output", "outputs", "results", "result", "error")
            turn.results.append(ToolCall(call.id, call.name, tool_output(returned)))
    elif inner := as_object(first(fields, "function_call", "functionCall", "toolUse")):
        turn.calls.append(_call(inner))
    elif result := _result_in(part):
        value = tool_output(first(result, "output", "content", "response", "result"))
        if result.get("is_error") or result.get("status") == "error":
            value = {"error": value}
        turn.results.append(ToolCall(first(result, *_CALL_ID), first(result, "name", "toolName"), value))
    else:
        content = {key: value for key, value in fields.items() if key != "cache_control"} or part
        turn.attachments.append(fingerprint(content, "a message"))
        if kind not in _MEDIA and fields.keys().isdisjoint(_MEDIA):
            turn.unknown.add(f"content of type {shown(kind)}" if kind else "content that is not text")


def _text(part: Json) -> str | None:
    if isinstance(part, dict) and _type_of(part) in _TEXTS:
        part = first(part, "text", "content", "refusal", "value")
        part = part.get("value") if isinstance(part, dict) else part
    elif isinstance(part, dict) and not _type_of(part) and _is_part(part):
        part = first(part, "text", "content")
    return part if isinstance(part, str) else None


def _call(call: Object) -> ToolCall:
    function = as_object(first(call, "function", "custom")) or call
    arguments = first(function, *_ARGUMENTS)
    name = first(function, "name", "toolName", "tool.name")
    if (
        name is None
        and (kind := _type_of(call)).endswith("_call")
        and kind not in ("function_call", "tool_call")
    ):
        name = kind.removesuffix("_call")
    if name and call.get("namespace"):
        name = f"{call['namespace']}.{name}"
    return ToolCall(first(call, *_CALL_ID), name, {} if arguments == "" else parsed(arguments))


def _result_in(part: Json) -> Object:
    fields = as_object(part)
    if _is_result(_type_of(fields)):
        return fields
    return as_object(first(fields, "function_response", "functionResponse", "toolResult"))


def tool_output(content: Json) -> Json:
    """What a tool gave back. A list is unwrapped only if it is all text parts, since it may be data."""
    if isinstance(content, list) and content and all(as_object(part).get("type") for part in content):
        texts = [text for part in content if (text := _text(part)) is not None]
        if len(texts) == len(content):
            content = "\n".join(texts)
    elif isinstance(content, list) and len(content) == 1 and as_object(content[0]).keys() == {"json"}:
        content = content[0]["json"]  # Bedrock
    elif as_object(content).keys() == {"type", "value"} and content["type"] in ("json", "text"):
        content = content["value"]  # Vercel AI SDK
    return parsed(content)
