"""Message logs: a whole conversation a record, or a request with its response."""

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.logs import columns
from wellworn.core.logs.conversation import Conversation
from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.turns import Turn, is_message, turns
from wellworn.core.logs.values import Object, as_object, first, objects, structured
from wellworn.core.work import Run

_MESSAGES = ("messages", "traj", "trajectory", "conversation", "conversations", "contents")
_REQUEST = ("request", "request_body", "body", "input", "inputs", "prompt")
_RESPONSE = ("response", "response_body", "output", "outputs", "completion")


def request_in(record: Object) -> Object | None:
    """The request, with its messages under `messages`, if this record has any."""
    request = record
    for _ in range(3):
        if isinstance(messages := structured(first(request, *_MESSAGES)), list):
            return request | {"messages": messages}
        inner = structured(first(request, *_REQUEST))
        listed = isinstance(inner, list) and any(map(is_message, inner))
        if listed or (isinstance(inner, str) and request is not record and "model" in request):
            return request | {"messages": inner}
        request = as_object(inner)
    return None


def prompt_of(request: Object) -> list[Turn]:
    system = first(request, "system", "instructions", "system_instruction", "systemInstruction")
    system = system or as_object(request.get("config")).get("system_instruction")
    if isinstance(system, dict):
        system = system.get("parts")
    return turns({"role": "system", "content": system}, "system") + turns(request["messages"], "user")


def reply_of(response: Json) -> list[Turn]:
    """The assistant's turns in a response of any vendor; of several choices, the first."""
    if not isinstance(response, dict):
        return turns(response, "assistant")
    choice = next(iter(objects(first(response, "choices", "candidates"), "choices")), response)
    reply = first(choice, "message", "output")
    if reply is None:
        reply = choice["content"] if "parts" in as_object(choice.get("content")) else choice
    return turns(reply, "assistant")


def run_of(record: Object, options: ReadOptions) -> Run:
    request = request_in(record)
    if request is None:
        raise BadInput("has no list of messages")
    chat = Conversation()
    chat.extend(prompt_of(request))
    chat.rests_on = {"tools": first(request, "tools", "functions"), "format": request.get("response_format")}
    response = record if "choices" in record else _response(record)
    if response is not None or "response" in record:
        reply = reply_of(response)
        if not any(turn.texts or turn.calls for turn in reply):
            raise BadInput("the response has no answer and no tool call")
        chat.output = None
        chat.extend(reply)
    elsewhere = {key: as_object(response).get(key) for key in ("id", "created", "created_at")}
    elsewhere["model"] = request.get("model") or as_object(response).get("model")
    about: Object = {}
    for part in (elsewhere, as_object(record.get("metadata")), record):
        stated = {key: value for key, value in part.items() if value is not None}
        found = columns.fields(stated, options, columns.ABOUT)
        about |= found | {"id": found.get("id", []) + about.get("id", [])}
    return chat.run(about, options)


def _response(record: Object) -> Json:
    response = first(record, *_RESPONSE)
    if isinstance(inner := structured(response), dict) and not inner.keys().isdisjoint(("choices", "body")):
        return structured(inner.get("body", inner))
    return response
