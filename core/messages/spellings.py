"""Rewrites the message forms of frameworks and data sets as plain messages, with a role and content."""

from collections.abc import Iterator

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.messages.json_values import Object, as_object, first, objects, shown, structured

_ROLE_NAMES = {
    "system": "system developer",
    "user": "user human prompter",
    "assistant": "assistant ai model gpt chatgpt bot chatbot bing bard function_call tool_call tool-call",
    "tool": "tool function tool-response tool_response function_response observation ipython",
}
_ROLES = {name: role for role, names in _ROLE_NAMES.items() for name in names.split()}
SPEAKER_KEYS = ("role", "from", "speaker", "sender")
_CALL_ROLES = ("function_call", "tool_call", "tool-call")
_PYDANTIC_AI_ROLES = {
    "system-prompt": "system",
    "user-prompt": "user",
    "retry-prompt": "user",
    "tool-return": "tool",
}


def role_named(name: Json) -> str | None:
    """system, user, assistant or tool. LangChain's class names, such as AIMessageChunk, count too."""
    return _ROLES.get(str(name).strip().lower().removesuffix("chunk").removesuffix("message"))


def is_message(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    if "role" in value:
        return not value.keys().isdisjoint(("content", "parts", "tool_calls"))
    if value.get("lc") and isinstance(value.get("id"), list):
        return any(map(role_named, value["id"][-1:]))
    return (
        ("from" in value and "value" in value)
        or (value.get("kind") in ("request", "response") and "parts" in value)
        or (
            role_named(value.get("type")) is not None and "content" in (as_object(value.get("data")) or value)
        )
    )


def is_message_list(value: Json) -> bool:
    return isinstance(value, list) and any(
        is_message(item) or _is_pair(item) or _names_speaker(as_object(item)) for item in _unbatched(value)
    )


def _names_speaker(item: Object) -> bool:
    return (
        bool(role_named(first(item, *SPEAKER_KEYS))) and first(item, "content", "text", "value") is not None
    )


def plain_messages(messages: Json, role: str) -> Iterator[Object]:
    """Takes a list of messages, one message or bare text. `role` is the speaker where none is named."""
    listed = _unbatched(messages) if isinstance(messages, list) else [] if messages is None else [messages]
    if any(isinstance(item, str) for item in listed) and not is_message_list(listed):
        listed = [{"content": listed}]  # Gemini takes the parts of one message as a list
    for message in listed:
        if _is_pair(message):
            yield {"role": message[0], "content": message[1]}
        elif isinstance(message, dict):
            yield from _rewritten(message, role)
        elif isinstance(message, str):
            yield {"role": role, "content": message}
        else:
            raise BadInput(f"a message is {shown(message)}, not an object or text")


def _is_pair(item: Json) -> bool:
    return (
        isinstance(item, list)
        and len(item) == 2
        and item[0] in ("system", "user", "human", "assistant", "ai")
    )


def _unbatched(messages: list[Json]) -> list[Json]:
    """LangChain logs a model's input as a batch of one conversation."""
    batched = len(messages) == 1 and isinstance(messages[0], list) and not _is_pair(messages[0])
    return messages[0] if batched else messages


def _rewritten(message: Object, role: str) -> Iterator[Object]:
    if message.get("lc") and is_message(message):
        message = {"role": (message.get("id") or [None])[-1]} | as_object(message.get("kwargs"))
    elif "role" not in message and role_named(message.get("type")) and as_object(message.get("data")):
        message = {"role": message["type"]} | message["data"]
    elif "role" not in message and as_object(message.get("message")):
        message = message["message"]
    if message.get("kind") in ("request", "response") and "role" not in message:
        yield from _from_pydantic_ai(message)
        return
    kind = message.get("type")
    named = first(message, *SPEAKER_KEYS) or (kind if role_named(kind) and kind not in _CALL_ROLES else role)
    if "from" in message or "role" in message:
        calls = structured(first(message, "value", "content")) if named in _CALL_ROLES else None
        if isinstance(calls, dict | list):
            message = {"tool_calls": calls if isinstance(calls, list) else [calls]}
    yield message | {"role": named}


def _from_pydantic_ai(message: Object) -> Iterator[Object]:
    if message.get("instructions"):
        yield {"role": "system", "content": message["instructions"]}
    for part in objects(message.get("parts"), "parts"):
        if role := _PYDANTIC_AI_ROLES.get(str(part.get("part_kind"))):
            if part.get("tool_name"):
                yield {"role": "tool"} | {key: part.get(key) for key in ("content", "tool_call_id")}
            else:
                yield {"role": role, "content": part.get("content")}
        else:
            typed = part | {"type": part.get("part_kind"), "name": part.get("tool_name")}
            yield {"role": "assistant", "content": [typed]}
