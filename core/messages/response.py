"""Reads the body of a model's response."""

from dataclasses import dataclass, field

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.messages import streams
from wellworn.core.messages.conversation import Conversation
from wellworn.core.messages.json_values import Object, as_object, first, objects, shown, structured, words
from wellworn.core.messages.spellings import is_message, is_message_list
from wellworn.core.messages.turns import Turn, read_turns
from wellworn.core.messages.usage import merged, usage_in
from wellworn.core.work import Usage

_WRAPPERS = ("body", "outputBodyJson", "response", "result", "output")
_ANSWERS = ("message", "output", "response", "completion", "generation", "outputText", "text")
_REASONS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_CUT_OFF = words(
    "length max_tokens content_filter content_filtered safety recitation pause_turn "
    "model_context_window_exceeded schema_enforcement_failed"
) | {"an unfinished stream"}


@dataclass
class Response:
    turns: list[Turn]
    body: Object = field(default_factory=dict)
    """The vendor's own object, with its id, time and model."""
    usage: Usage | None = None
    cut_off: str | None = None
    choices: int = 1


def is_response(value: Json) -> bool:
    """Whether this is surely a vendor's or a framework's response, and not an answer in JSON."""
    value = structured(value)
    if not isinstance(value, dict):
        return bool(streams.events_in(value)) or is_message_list(value)
    if is_message(value) or is_message(value.get("message")) or value.get("object") == "response":
        return True
    if streams.has_choices(value):
        return True
    if isinstance(value.get("generations"), list) or "outputBodyJson" in value:
        return True
    return any(
        not isinstance(inner := value.get(key), str) and is_response(inner)
        for key in _WRAPPERS
        if key in value
    )


def read_response(response: Json) -> Response:
    """Takes a body, a stream's events, messages or bare text. Of several choices, it reads the first."""
    if isinstance(response, str) and is_response(response):
        response = structured(response)
    if events := streams.events_in(response):
        response = streams.joined(events)
    if isinstance(response, int | float):
        return Response([Turn("assistant", data=response)])
    if not isinstance(response, dict):
        return Response(read_turns(response, "assistant"))
    _check_succeeded(response)
    for key in _WRAPPERS:
        inner = structured(response.get(key)) if key in _WRAPPERS[:2] else response.get(key)
        if isinstance(inner, dict) or streams.events_in(inner):
            if key == "output" and inner and not is_response(inner):
                return Response([Turn("assistant", data=inner)], response, usage_in(response))
            found = read_response(inner)
            found.usage = merged(found.usage, usage_in(response))
            found.cut_off = found.cut_off or _cut_off(response)
            return found
    listed = first(response, "choices", "candidates", "generations", "results")
    batched = isinstance(listed, list) and listed and isinstance(listed[0], list)
    choices = objects(listed[0] if batched else listed, "choices")
    choice = choices[0] if choices else response
    message = as_object(choice.get("message"))
    usages = map(
        usage_in,
        (response, as_object(response.get("llm_output")), as_object(message.get("kwargs")) or message),
    )
    turns = [] if listed == [] else _turns(choice)
    return Response(turns, response, merged(*usages), _cut_off(choice), len(choices))


def add_response(conversation: Conversation, response: Json) -> Response:
    """Add the model's answer to the conversation that `read_request` gave."""
    found = read_response(response)
    if not any(turn.has_content or turn.calls for turn in found.turns):
        cause = f": it ended with {shown(found.cut_off)}" if found.cut_off else ""
        raise BadInput(f"the response has no answer and no tool call{cause}")
    conversation.extend(found.turns)
    conversation.usage, conversation.cut_off = found.usage, found.cut_off
    if found.choices > 1:
        conversation.unknown.add("every choice but the first")
        conversation.left_out.add("every choice but the first")
    return found


def _turns(choice: Object) -> list[Turn]:
    content = choice.get("content")
    if "parts" in as_object(content):
        return read_turns(content, "assistant")
    if is_message(choice) and "role" not in choice:
        return read_turns(choice, "assistant")
    if is_message_list(choice.get("messages")):  # an agent's state, which repeats the request
        turns = read_turns(choice["messages"], "assistant")
        asked = [at for at, turn in enumerate(turns) if turn.role == "user" and turn.has_content]
        return turns[asked[-1] + 1 :] if asked else turns
    if "role" in choice or content is not None or choice.get("tool_calls"):
        kept = {
            key: choice.get(key) for key in ("content", "parts", "tool_calls", "function_call", "refusal")
        }
        return read_turns(kept, "assistant")
    if (
        (answer := first(choice, *_ANSWERS)) is not None
        or not choice
        or not choice.keys().isdisjoint(_REASONS)
    ):
        return read_turns(answer, "assistant")
    keys = ", ".join(map(shown, list(choice)[:12]))
    raise BadInput(f"the response has no answer in a known form; its keys are {keys}")


def _check_succeeded(response: Object) -> None:
    status = first(response, "status_code", "statusCode", "status")
    error = response.get("error") or as_object(response.get("body")).get("error")
    while isinstance(error, dict) and (inner := first(error, "error", "message", "type", "code")):
        error = inner
    if not error and isinstance(status, int) and status >= 400:
        error = f"status {status}"
    if not error and response.get("type") in ("canceled", "expired"):
        error = response["type"]
    if error:
        raise BadInput(f"has no answer, because the model call failed: {shown(error)}")


def _cut_off(choice: Object) -> str | None:
    if choice.get("status") in ("incomplete", "in_progress", "queued", "cancelled", "failed"):
        return str(as_object(choice.get("incomplete_details")).get("reason") or choice["status"])
    reason = str(first(choice, *_REASONS)).lower()
    return reason if reason in _CUT_OFF else None
