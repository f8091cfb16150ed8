"""A stand-in for OpenAI's and Anthropic's servers, on loopback. It shares no code with the gateway."""

import asyncio
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from aiohttp import web

KEY = "sk-upstream-0123456789abcdefghij"
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 400, 100
Answer = str | list[tuple[str, dict]]
"""Text, or tool calls as (name, arguments)."""


@dataclass
class Asked:
    """A request in any of the three APIs."""

    texts: list[str]
    """The user's turns."""
    results: list[str]
    """What the tools gave."""


def _text(content) -> str:
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _asked(items: list[dict]) -> Asked:
    asked = Asked([], [])
    for item in items:
        content = item.get("content")
        blocks = content if isinstance(content, list) else []
        if results := [_text(block["content"]) for block in blocks if block["type"] == "tool_result"]:
            asked.results += results
        elif item.get("role") == "tool" or item.get("type") == "function_call_output":
            asked.results.append(_text(item.get("output", content)))
        elif item.get("role") == "user":
            asked.texts.append(_text(content))
    return asked


def _halves(text: str) -> list[str]:
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _chat(number: int, body: dict, answer: Answer) -> tuple[dict, list]:
    head = {"id": f"chatcmpl-{number}", "created": 1, "model": body["model"]}
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    if isinstance(answer, str):
        message, reason, deltas = {"content": answer}, "stop", [{"content": half} for half in _halves(answer)]
    else:
        message, reason, deltas = {"content": None, "tool_calls": []}, "tool_calls", []
        for index, (name, args) in enumerate(answer):
            call = {"id": f"call_{number}_{index}", "type": "function"}
            message["tool_calls"].append(call | {"function": {"name": name, "arguments": json.dumps(args)}})
            pieces = [call | {"function": {"name": name, "arguments": ""}}]
            pieces += [{"function": {"arguments": half}} for half in _halves(json.dumps(args))]
            deltas += [{"tool_calls": [{"index": index} | piece]} for piece in pieces]
    head["object"] = "chat.completion.chunk"
    deltas[0]["role"] = "assistant"
    events = [head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    events.append(head | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
    if (body.get("stream_options") or {}).get("include_usage"):
        events.append(head | {"choices": [], "usage": usage})
    choice = {"index": 0, "message": {"role": "assistant"} | message, "finish_reason": reason}
    return head | {"object": "chat.completion", "choices": [choice], "usage": usage}, [*events, "[DONE]"]


def _responses(number: int, body: dict, answer: Answer) -> tuple[dict, list]:
    if isinstance(answer, str):
        part = {"type": "output_text", "text": answer, "annotations": []}
        output = [{"type": "message", "id": f"msg_{number}", "role": "assistant", "content": [part]}]
    else:
        output = [
            {"type": "function_call", "id": f"fc_{number}_{index}", "call_id": f"call_{number}_{index}"}
            | {"name": name, "arguments": json.dumps(args)}
            for index, (name, args) in enumerate(answer)
        ]
    output = [item | {"status": "completed"} for item in output]
    head = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": body["model"]}
    head |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    usage = {
        "input_tokens": INPUT_TOKENS,
        "input_tokens_details": {"cached_tokens": CACHED_TOKENS, "cache_write_tokens": 0},
        "output_tokens": OUTPUT_TOKENS,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    whole = head | {"status": "completed", "output": output, "usage": usage}
    events = [{"type": "response.created", "response": head | {"status": "in_progress", "output": []}}]
    for index, item in enumerate(output):
        kinds = ("response.output_item.added", "response.output_item.done")
        events += [{"type": kind, "output_index": index, "item": item} for kind in kinds]
    events.append({"type": "response.completed", "response": whole})
    return whole, [event | {"sequence_number": place} for place, event in enumerate(events)]


def _messages(number: int, body: dict, answer: Answer) -> tuple[dict, list]:
    usage = {
        "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
        "cache_read_input_tokens": CACHED_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
    }
    head = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"]}
    if isinstance(answer, str):
        blocks, reason = [{"type": "text", "text": answer}], "end_turn"
    else:
        reason = "tool_use"
        blocks = [
            {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": name, "input": args}
            for index, (name, args) in enumerate(answer)
        ]
    events = [
        {"type": "message_start", "message": head | {"content": [], "usage": usage | {"output_tokens": 1}}}
    ]
    events.append({"type": "ping"})
    for index, block in enumerate(blocks):
        if isinstance(answer, str):
            empty, deltas = {"text": ""}, [{"type": "text_delta", "text": half} for half in _halves(answer)]
        else:
            halves = _halves(json.dumps(block["input"]))
            empty, deltas = (
                {"input": {}},
                [{"type": "input_json_delta", "partial_json": half} for half in halves],
            )
        events.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    ending = {"delta": {"stop_reason": reason}, "usage": {"output_tokens": OUTPUT_TOKENS}}
    events += [{"type": "message_delta"} | ending, {"type": "message_stop"}]
    return head | {"content": blocks, "stop_reason": reason, "usage": usage}, events


def _sent(event: dict | str) -> bytes:
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


_WRITERS = {"/v1/chat/completions": _chat, "/v1/responses": _responses, "/v1/messages": _messages}


class StandIn:
    def __init__(self, model: Callable[[Asked], Answer]) -> None:
        self.url, self.model = "", model
        self.calls = 0
        self.last: tuple[web.Request, bytes] | None = None
        self.seconds = 0.0
        """How long the model thinks."""
        self.fault = None
        """If set, an async function that answers instead, given the request, the response and its events."""
        self._numbers = count(1)
        self._stored: dict[str, list[dict]] = {}
        """The Responses API's items, by the id of their response or their own."""

    async def handle(self, request: web.Request) -> web.StreamResponse:
        raw = await request.read()
        self.calls, self.last = self.calls + 1, (request, raw)
        if KEY not in (request.headers.get("x-api-key"), request.headers.get("authorization", "")[7:]):
            return web.json_response({"error": {"message": "wrong key"}}, status=401)
        if request.path not in _WRITERS:
            return web.json_response({"object": "list", "data": [], "input_tokens": 3})
        try:
            body = json.loads(raw)
            items = body["messages"] if "messages" in body else self._items(body)
            answer = self.model(_asked(items))
            whole, events = _WRITERS[request.path](next(self._numbers), body, answer)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return web.json_response({"error": {"message": f"bad request: {error!r}"[:200]}}, status=400)
        if "output" in whole and body.get("store") is not False:
            self._stored |= {whole["id"]: items + whole["output"]} | {o["id"]: [o] for o in whole["output"]}
        if self.seconds:
            await asyncio.sleep(self.seconds)
        if self.fault:
            return await self.fault(request, whole, list(map(_sent, events)))
        if not body.get("stream"):
            return web.json_response(whole, headers={"x-ratelimit-remaining-requests": "99"})
        response = await begin_stream(request)
        for event in events:
            await response.write(_sent(event))
        return response

    def _items(self, body: dict) -> list[dict]:
        """As the vendor does, this fails on an id that it did not give."""
        given = body["input"]
        items = list(self._stored[previous]) if (previous := body.get("previous_response_id")) else []
        for item in [{"role": "user", "content": given}] if isinstance(given, str) else given:
            stored = self._stored[item["id"]] if item.get("id") and body.get("store") is not False else None
            items += stored or [item]
        return items


async def begin_stream(request: web.Request) -> web.StreamResponse:
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    return response


@contextmanager
def standing_in(model: Callable[[Asked], Answer]) -> Iterator[StandIn]:
    """Serves on a thread of this process."""
    stand_in, loop = StandIn(model), asyncio.new_event_loop()
    app = web.Application(client_max_size=2**27)
    app.router.add_route("*", "/{path:.*}", stand_in.handle)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=1)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    stand_in.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield stand_in
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def environment(url: str) -> dict[str, str]:
    """The settings that point a server's gateway at a stand-in."""
    return {
        "WELLWORN_OPENAI_BASE_URL": f"{url}/v1",
        "WELLWORN_OPENAI_API_KEY": KEY,
        "WELLWORN_ANTHROPIC_BASE_URL": url,
        "WELLWORN_ANTHROPIC_API_KEY": KEY,
    }
