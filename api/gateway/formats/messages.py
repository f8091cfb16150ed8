"""Anthropic's Messages API."""

import re
from collections.abc import Iterator

from wellworn.api.gateway.formats.api_format import ApiFormat, Replay, json_text, listed, named_event, new_id
from wellworn.core.messages.json_values import Object, as_object

_THINKING = ("thinking", "redacted_thinking")


class Messages(ApiFormat):
    path = "/v1/messages"
    vendor = "anthropic"
    flavor = "default"
    last_event = re.compile(rb'^data:.*"type": ?"message_stop"', re.MULTILINE)
    unsupported_fields = ("container", "mcp_servers", "compaction")
    function_types = ("custom", None)

    def is_plain(self, response: Object, events: list[Object]) -> bool:
        blocks = listed(response.get("content"))
        # The next request must bring back the signed thinking that led to a tool call.
        has_calls = any(block.get("type") == "tool_use" for block in blocks)
        allowed = ("text", "tool_use") if has_calls else ("text", *_THINKING)
        return (
            response.get("stop_reason") in ("end_turn", "tool_use")
            and all(block.get("type") in allowed and not block.get("citations") for block in blocks)
            and not any(as_object(event.get("delta")).get("citation") for event in events)
        )

    def response(self, replay: Replay) -> Object:
        calls = [
            {"type": "tool_use", "id": new_id("toolu_"), "name": call.op, "input": call.args}
            for call in replay.calls
        ]
        counts = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        return {
            "id": new_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": replay.request["model"],
            "content": calls or [{"type": "text", "text": replay.text}],
            "stop_reason": "tool_use" if calls else "end_turn",
            "stop_sequence": None,
            "usage": dict.fromkeys(counts, 0),
        }

    def stream(self, request: Object, response: Object) -> Iterator[bytes]:
        yield named_event("message_start", message=response | {"content": [], "stop_reason": None})
        for index, block in enumerate(response["content"]):
            if block["type"] == "text":
                empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                empty = block | {"input": {}}
                delta = {"type": "input_json_delta", "partial_json": json_text(block["input"])}
            yield named_event("content_block_start", index=index, content_block=empty)
            yield named_event("content_block_delta", index=index, delta=delta)
            yield named_event("content_block_stop", index=index)
        ending = {"stop_reason": response["stop_reason"], "stop_sequence": None}
        yield named_event("message_delta", delta=ending, usage=response["usage"])
        yield named_event("message_stop")
