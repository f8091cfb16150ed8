"""Message logs: a whole conversation a record, or a request with its response."""

from typing import NamedTuple, NoReturn

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.logs import columns
from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.results import Entry
from wellworn.core.logs.run_fields import conversation_entry
from wellworn.core.messages import Conversation, add_response, settings
from wellworn.core.messages.json_values import (
    Object,
    as_object,
    first,
    is_empty,
    shown,
    snake_case,
    structured,
)
from wellworn.core.messages.request import split_request
from wellworn.core.messages.response import is_response, read_response
from wellworn.core.messages.spellings import is_message_list
from wellworn.core.messages.usage import HOLDERS, merged, usage_in

_MESSAGES = ("messages", "traj", "trajectory", "conversation", "conversations", "contents")
_REQUEST = (
    *("request", "request_body", "requestBody", "body", "input", "inputs", "prompt", "inputBodyJson"),
    *("modelInput", "params", "kwargs"),
)
_TEXT = ("input", "contents", "prompt", "inputText", "message")
_RESPONSE = (
    *("response", "response_body", "responseBody", "output", "outputs", "completion", "modelOutput"),
    "chosen",
)
_SETTINGS = (
    settings.SYSTEM
    | settings.TOOLS
    | settings.FORMAT
    | settings.GROUPS
    | settings.SAMPLING
    | settings.STORED_CONTEXT
)
_MODEL = ("model", "modelId", "model_name", "request_model")
_ATTACHED = ("image", "images", "video", "videos", "audio", "audios", "documents", "context")
_TRANSPORT = ("method", "url", "headers", "inputContentType")


class FoundRequest(NamedTuple):
    body: Object
    """With its messages under `messages`."""
    rest: Object
    """The fields of the record, and of any wrapper, that are no part of the request."""


def settings_in(record: Object) -> Object:
    """The fields of a record that can only be a request's settings."""
    return {key: value for key, value in record.items() if snake_case(key) in _SETTINGS}


def request_in(record: Object, answered: bool = False) -> FoundRequest | None:
    """`answered` says that the record is surely a model call, so bare text may be its request."""
    answered = answered or "choices" in record or is_response(first(record, *_RESPONSE))
    holder = record
    rest: Object = {}
    for depth in range(4):
        key = _messages_key(holder)
        inner = next((name for name in _REQUEST if holder.get(name) is not None), None)
        wraps = isinstance(structured(holder.get(inner or "")), dict)
        is_body = depth > 0 and (answered or "model" in holder)
        if key is None and not wraps and (is_body or (answered and first(holder, "input", "contents"))):
            names = _TEXT if answered else _TEXT[:3]
            key = next((name for name in names if _is_prompt(holder.get(name))), None)
        if key is not None:
            messages = structured(holder[key]) if key == _messages_key(holder) else holder[key]
            others = {name: value for name, value in holder.items() if name != key}
            own = others if depth else settings_in(others)
            outside = {name: value for name, value in others.items() if name not in own}
            return FoundRequest(settings_in(rest) | own | {"messages": messages}, outside | rest)
        if inner is None or not wraps:
            return None
        rest = {name: value for name, value in holder.items() if name != inner} | rest
        holder = structured(holder[inner])
    return None


def _is_prompt(value: Json) -> bool:
    return isinstance(value, str | list) or "parts" in as_object(value)


def _messages_key(holder: Object) -> str | None:
    for key in (*_MESSAGES, *_REQUEST):
        if is_message_list(structured(holder.get(key))):
            return key
    listed = structured(holder.get("messages"))
    return "messages" if isinstance(listed, list) else None


def with_messages(record: Object) -> Object | None:
    """For a record whose one conversation has an unusual name, such as `history`: the record, renamed."""
    keys = [key for key, value in record.items() if is_message_list(structured(value))]
    if "chosen" in keys:
        return record | {"messages": []}
    if len(keys) != 1 or keys[0] in _RESPONSE:
        return None
    return {"messages" if key == keys[0] else key: value for key, value in record.items()}


def refuse(record: Object, _: ReadOptions) -> NoReturn:
    if is_response(record):
        raise BadInput("is a model's response without its request")
    keys = ", ".join(map(shown, list(record)[:12])) or "none"
    raise BadInput(
        f"holds no work, messages, spans, or request and outcome; its keys are {keys}. "
        "If two of them hold those, set --request-column and --outcome-column"
    )


def entry_of(record: Object, options: ReadOptions, stated: Object | None = None) -> Entry:
    """`stated` holds the fields in `columns.ABOUT` that a table has already found."""
    found = request_in(record, answered=stated is not None) or request_in(with_messages(record) or {})
    if found is None:
        raise BadInput("has no list of messages")
    body, rest = _without_ignored(found.body, options), _without_ignored(found.rest, options)
    chat = _read(body)
    key = _response_key(rest, chat)
    response = record if "choices" in record else rest.get(key or "")
    if whole := _whole_conversation(chat, body, response):
        chat, response = whole, None
    elif response is None and ("response" in rest or (rest.get("error") and chat.last_role == "user")):
        response = {}
    if response == {}:
        response = {"error": first(rest, "error", "error_str"), "choices": []}
    envelope: Object = {}
    if response is not None and not _repeats_last_turn(chat, response):
        chat.end_request()
        envelope = add_response(chat, response).body
    models = [chat.settings.model, *map(rest.get, _MODEL), envelope.get("model")]
    chat.settings.model = next(filter(None, map(settings.short_name, models)), None)
    chat.usage = merged(chat.usage, usage_in({name: rest[name] for name in HOLDERS if name in rest}))
    attached = {name: rest[name] for name in _ATTACHED if not is_empty(rest.get(name))}
    if attached and chat.begun:
        chat.input = as_object(chat.input) | attached

    about, unused = _about(rest, envelope, chat, options)
    used = {key, *attached, *HOLDERS, *_TRANSPORT, *_MODEL, *settings_in(rest)}
    if response is record:
        used |= {"choices", "object", "system_fingerprint"}
    unused = {name: value for name, value in unused.items() if name not in used}
    unused = {name: value for name, value in unused.items() if value != chat.text}
    if chat.begun and chat.output is None and not chat.steps and unused:
        names = " or ".join(map(shown, list(unused)[:12]))
        raise BadInput(f"has no answer and no tool call; if the answer is {names}, set --outcome-column")
    return conversation_entry(chat, about | (stated or {}), unused, options)


def _read(body: Object) -> Conversation:
    asked, turns = split_request(body)
    chat = Conversation(asked)
    chat.extend(turns)
    return chat


def _response_key(rest: Object, chat: Conversation) -> str | None:
    if key := next((key for key in _RESPONSE if rest.get(key) is not None), None):
        return key
    if chat.last_role == "assistant":
        return None  # an `answer` beside a whole conversation is a data set's reference answer
    keys = [key for key in ("answer", "reply") if rest.get(key) is not None]
    keys = keys or [key for key, value in rest.items() if key != "rejected" and _is_answer(value)]
    return keys[0] if len(keys) == 1 else None


def _is_answer(value: Json) -> bool:
    return isinstance(value, dict) and is_response(value) and value.get("role", "assistant") == "assistant"


def _without_ignored(fields: Object, options: ReadOptions) -> Object:
    return {key: value for key, value in fields.items() if key not in options.ignore_field}


def _whole_conversation(chat: Conversation, body: Object, response: Json) -> Conversation | None:
    """An agent's output, or a preference pair's `chosen`, may repeat the conversation from its start."""
    messages = structured(response)
    if not is_message_list(messages):
        return None
    asked = [turn.text for turn in read_response(messages).turns if turn.role == "user" and turn.has_content]
    if not asked or chat.text not in (None, asked[0]):
        return None
    whole = _read(body | {"messages": messages})
    return whole if chat.system_prompt in ("", whole.system_prompt) else None


def _repeats_last_turn(chat: Conversation, response: Json) -> bool:
    """A data set may hold a whole conversation and, beside it, a copy of the final answer."""
    if chat.last_role != "assistant":
        return False
    return [turn.text for turn in read_response(response).turns[-1:]] == [chat.output]


def _about(rest: Object, envelope: Object, chat: Conversation, options: ReadOptions) -> tuple[Object, Object]:
    """The fields in `columns.ABOUT`, and the record's fields that play no role."""
    from_call = {key: envelope.get(key) for key in ("id", "created", "created_at")}
    from_call["model"] = chat.settings.model
    about: Object = {}
    unused: Object = {}
    for part, prefix in ((from_call, None), (as_object(rest.get("metadata")), "metadata."), (rest, "")):
        given = {key: value for key, value in part.items() if value is not None}
        found, others = columns.split(given, options, columns.ABOUT)
        about |= found | {"id": found.get("id", []) + about.get("id", [])}
        if prefix is not None:
            unused |= {prefix + key: value for key, value in others.items()}
    if isinstance(rest.get("metadata"), dict):
        del unused["metadata"]
    return about, unused
