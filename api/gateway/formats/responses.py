"""OpenAI's Responses API."""

import re
from collections.abc import Iterator

from wellworn.api.gateway.formats.api_format import ApiFormat, Replay, json_text, listed, named_event, new_id
from wellworn.core.messages.json_values import Object

_ECHOED: Object = {
    "instructions": None,
    "max_output_tokens": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "previous_response_id": None,
    "reasoning": None,
    "store": True,
    "temperature": 1.0,
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "tools": [],
    "top_p": 1.0,
    "truncation": "disabled",
}
"""The settings that a response repeats, with their defaults."""
_NO_USAGE = {
    "input_tokens": 0,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": 0,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": 0,
}


class Responses(ApiFormat):
    path = "/v1/responses"
    vendor = "openai"
    flavor = "responses"
    last_event = re.compile(rb'^data:.*"type": ?"response\.completed"', re.MULTILINE)
    unsupported_fields = ("conversation", "background", "top_logprobs", "moderation", "image")

    def unsupported(self, request: Object) -> list[str]:
        wants_logprobs = "logprobs" in str(request.get("include"))
        return super().unsupported(request) + (["include"] if wants_logprobs else [])

    def is_plain(self, response: Object, events: list[Object]) -> bool:
        items = [item for item in listed(response.get("output")) if item.get("type") != "reasoning"]
        parts = [part for item in items for part in listed(item.get("content"))]
        kinds = [item.get("type") for item in items]
        return (
            all(kind in ("message", "function_call") for kind in kinds)
            and (len(items) == 1 or "function_call" in kinds)
            and all(part.get("type") == "output_text" and not part.get("annotations") for part in parts)
        )

    def response(self, replay: Replay) -> Object:
        request, ids = replay.request, replay.ids
        output: list[Object] = [
            {
                "type": "function_call",
                "call_id": new_id("call_"),
                "name": call.op,
                "arguments": json_text(call.args),
            }
            for call in replay.calls
        ]
        if not output:
            text = {"type": "output_text", "text": replay.text, "annotations": [], "logprobs": []}
            output = [{"type": "message", "role": "assistant", "content": [text]}]
        return {
            "id": ids.for_response(request, output),
            "object": "response",
            "created_at": replay.created,
            "completed_at": replay.created,
            "status": "completed",
            "error": None,
            "incomplete_details": None,
            "model": request["model"],
            "output": [item | {"id": ids.for_item(request, item), "status": "completed"} for item in output],
            "usage": _NO_USAGE,
        } | {
            name: default if request.get(name) is None else request[name] for name, default in _ECHOED.items()
        }

    def stream(self, request: Object, response: Object) -> Iterator[bytes]:
        for number, (kind, fields) in enumerate(_events(response)):
            yield named_event(f"response.{kind}", sequence_number=number, **fields)


def _events(response: Object) -> Iterator[tuple[str, Object]]:
    begun: Object = response | {"status": "in_progress", "output": [], "usage": None, "completed_at": None}
    yield "created", {"response": begun}
    yield "in_progress", {"response": begun}
    for index, item in enumerate(response["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        empty: Object = {"content": []} if item["type"] == "message" else {"arguments": ""}
        yield "output_item.added", {"output_index": index, "item": item | empty | {"status": "in_progress"}}
        if item["type"] == "message":
            (part,) = item["content"]
            place["content_index"] = 0
            yield "content_part.added", place | {"part": part | {"text": ""}}
            yield "output_text.delta", place | {"delta": part["text"], "logprobs": []}
            yield "output_text.done", place | {"text": part["text"], "logprobs": []}
            yield "content_part.done", place | {"part": part}
        else:
            yield "function_call_arguments.delta", place | {"delta": item["arguments"]}
            yield (
                "function_call_arguments.done",
                place | {"name": item["name"], "arguments": item["arguments"]},
            )
        yield "output_item.done", {"output_index": index, "item": item}
    yield "completed", {"response": response}
