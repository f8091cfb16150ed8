"""Joins the events of a streamed response into the response that was not streamed."""

import re
from collections import defaultdict

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.messages.json_values import Object, as_object, first, objects, parsed

_SERVER_SENT = re.compile(r"\s*(event: ?[\w.]+\s+)?data: ?\{")


def events_in(value: Json) -> list[Json]:
    """The events, if this is a list of them or their text as server-sent events."""
    if isinstance(value, str) and _SERVER_SENT.match(value):
        value = sent_events(value)
    if not (isinstance(value, list) and value):
        return []
    event = as_object(value[0])
    begins = event.get("type") in ("message_start", "response.created")
    return value if begins or has_choices(event) or event.get("choices") == [] else []


def sent_events(text: str) -> list[Json]:
    data = (line[5:].strip() for line in text.strip().split("\n") if line.startswith("data:"))
    return [parsed(event) for event in data if event != "[DONE]"]


def has_choices(body: Object) -> bool:
    """Whether these are a vendor's `choices` or `candidates`, and not data that has such a key."""
    listed = first(body, "choices", "candidates")
    choice = as_object(listed[0]) if isinstance(listed, list) and listed else {}
    ended = not choice.keys().isdisjoint(("finish_reason", "finishReason", "delta"))
    return ended or isinstance(choice.get("message"), dict) or "parts" in as_object(choice.get("content"))


def joined(stream: list[Json]) -> Object:
    events = objects(stream, "a stream")
    if failed := next((event for event in events if event.get("error")), None):
        return failed
    if "candidates" in events[0]:
        return _from_gemini(events)
    if "choices" in events[0]:
        return _from_chat(events)
    if events[0].get("type") == "message_start":
        return _from_anthropic(events)
    return as_object(events[-1].get("response")) or {"status": "incomplete", "output": []}


def _append(target: Object, key: str, piece: Json) -> None:
    if isinstance(piece, str):
        target.setdefault(key, []).append(piece)


def _texts(pieces: Object) -> Object:
    return {key: "".join(value) for key, value in pieces.items()}


def _from_chat(chunks: list[Object]) -> Object:
    text: Object = {}
    calls: dict[str, Object] = defaultdict(dict)
    ids: Object = {}
    reason = "an unfinished stream"
    for choice in (choice for chunk in chunks for choice in objects(chunk.get("choices"), "choices")):
        if choice.get("index"):
            continue
        if "message" in choice and "delta" not in choice:
            raise BadInput("the response is a list, but not of a stream's chunks")
        delta = as_object(choice.get("delta"))
        _append(text, "content", delta.get("content") or delta.get("refusal") or choice.get("text"))
        for call in objects(delta.get("tool_calls"), "tool_calls"):
            index = str(call.get("index"))
            ids[index] = ids.get(index) or call.get("id")
            for key in ("name", "arguments"):
                _append(calls[index], key, as_object(call.get("function")).get(key))
        reason = choice.get("finish_reason") or reason
    made = [{"id": ids[index], "function": _texts(call)} for index, call in calls.items()]
    message = {"role": "assistant", "tool_calls": made} | _texts(text)
    return chunks[-1] | {"choices": [{"message": message, "finish_reason": reason}]}


def _from_anthropic(events: list[Object]) -> Object:
    message = as_object(events[0].get("message")) | {"stop_reason": "an unfinished stream"}
    blocks: dict[str, Object] = {}
    pieces: dict[str, Object] = defaultdict(dict)
    for event in events:
        index, delta = str(event.get("index")), as_object(event.get("delta"))
        if event.get("type") == "content_block_start":
            blocks[index] = as_object(event.get("content_block"))
        elif event.get("type") == "message_delta":
            counted = {key: value for key, value in as_object(event.get("usage")).items() if value}
            message |= delta | {"usage": as_object(message.get("usage")) | counted}
        else:
            _append(pieces[index], "text", delta.get("text"))
            _append(pieces[index], "input", delta.get("partial_json"))
    return message | {"content": [block | _texts(pieces[index]) for index, block in blocks.items()]}


def _from_gemini(chunks: list[Object]) -> Object:
    firsts = [one for chunk in chunks for one in objects(chunk.get("candidates"), "candidates")[:1]]
    parts = [part for one in firsts for part in objects(as_object(one.get("content")).get("parts"), "parts")]
    last = firsts[-1] if firsts else {}
    return chunks[-1] | {"candidates": [last | {"content": {"role": "model", "parts": parts}}]}
