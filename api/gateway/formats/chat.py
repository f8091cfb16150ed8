"""OpenAI's Chat Completions API."""

import re
from collections.abc import Iterator

from wellworn.api.gateway.formats.api_format import ApiFormat, Replay, json_text, listed, new_id
from wellworn.api.http.web import encode
from wellworn.core.messages.json_values import Object, as_object, first

_MORE_THAN_TEXT = ("refusal", "annotations", "audio", "images", "function_call")
# Some vendors refuse the next request unless this comes back with the tool calls.
_REASONING = ("reasoning_content", "reasoning_details", "thinking_blocks")


class ChatCompletions(ApiFormat):
    path = "/v1/chat/completions"
    vendor = "openai"
    flavor = "chat"
    last_event = re.compile(rb"^data: ?\[DONE\]", re.MULTILINE)
    unsupported_fields = (
        "logprobs",
        "top_logprobs",
        "audio",
        "functions",
        "web_search_options",
        "moderation",
    )

    def unsupported(self, request: Object) -> list[str]:
        return super().unsupported(request) + ([] if request.get("n") in (None, 1) else ["n"])

    def is_plain(self, response: Object, events: list[Object]) -> bool:
        choices = [choice for body in events or [response] for choice in listed(body.get("choices"))]
        messages = [as_object(first(choice, "delta", "message")) for choice in choices]
        calls = [call for message in messages for call in listed(message.get("tool_calls"))]
        needed = _MORE_THAN_TEXT + _REASONING if calls else _MORE_THAN_TEXT
        return not (
            response.get("citations")
            or any(message.get(name) for message in messages for name in needed)
            or any(call.get("extra_content") for call in calls)
        )

    def response(self, replay: Replay) -> Object:
        message: Object = {
            "role": "assistant",
            "content": None if replay.calls else replay.text,
            "refusal": None,
        }
        if replay.calls:
            message["tool_calls"] = [
                {
                    "id": new_id("call_"),
                    "type": "function",
                    "function": {"name": call.op, "arguments": json_text(call.args)},
                }
                for call in replay.calls
            ]
        reason = "tool_calls" if replay.calls else "stop"
        return {
            "id": new_id("chatcmpl-"),
            "object": "chat.completion",
            "created": replay.created,
            "model": replay.request["model"],
            "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": reason}],
            "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        }

    def stream(self, request: Object, response: Object) -> Iterator[bytes]:
        def chunk(choices: list[Object], usage: Object | None = None) -> bytes:
            fields = {"object": "chat.completion.chunk", "choices": choices, "usage": usage}
            return b"data: %b\n\n" % encode(response | fields)

        def delta(fields: Object, reason: str | None = None) -> bytes:
            return chunk([{"index": 0, "delta": fields, "logprobs": None, "finish_reason": reason}])

        (choice,) = response["choices"]
        calls = choice["message"].get("tool_calls", [])
        yield delta({"role": "assistant", "content": None if calls else ""})
        if not calls:
            yield delta({"content": choice["message"]["content"]})
        for index, call in enumerate(calls):
            yield delta({"tool_calls": [{"index": index, **call}]})
        yield delta({}, choice["finish_reason"])
        if as_object(request.get("stream_options")).get("include_usage"):
            yield chunk([], response["usage"])
        yield b"data: [DONE]\n\n"
