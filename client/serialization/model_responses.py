"""A model's response inside a result. Its ids, times and token counts belong to one call, not to the answer.

These functions take results as `Codec` writes them.
"""

import re
from collections.abc import Callable

from wellworn.identity.digests import NotReusable
from wellworn.inputs import Json, Usage
from wellworn.serialization.codec import NEW_ID, NOW, TYPE

_INPUT = ("input_tokens", "prompt_tokens", "prompt_token_count", "inputTokens", "promptTokens")
_CACHED_INPUT = ("cache_creation_input_tokens", "cache_read_input_tokens")
_OUTPUT = ("output_tokens", "completion_tokens", "candidates_token_count", "outputTokens", "completionTokens")
_TOTAL = ("total_tokens", "total_token_count", "totalTokens")
_USAGE = re.compile(r"(^|_)usage(_metadata)?$")
_COST = re.compile(r"token|cost|^cache_creation$|^server_tool_use$", re.IGNORECASE)
_IDS = ("id", "response_id", "call_id", "tool_use_id")
_TIMES = ("created", "created_at", "completed_at")
_PER_CALL_FIELDS = ("_request_id", "system_fingerprint")
_KINDS = ("chat.completion", "text_completion", "response", "message")
_PROVIDERS_ID = re.compile(r"(chatcmpl|cmpl|gen)-|(resp|msg|call|toolu|srvtoolu|fc|rs)_")
_USERS_DATA = ("input", "args", "parsed", "parsed_output", "metadata", "prompt", "tools")
"""Parts of a response that hold the caller's values, or the model's answer in the caller's schema."""


class ModelResponses:
    """The responses in one result: `normalized` is the result to store, and `usage` what they spent."""

    def __init__(
        self, result: Json, is_library: Callable[[str], bool], is_given: Callable[[str], bool], loose: bool
    ) -> None:
        """With `loose`, token counts outside a response count as usage. Otherwise they raise NotReusable."""
        self._is_library, self._is_given, self._loose = is_library, is_given, loose
        self.usage: Usage | None = None
        self.normalized = self._search(result)

    def _search(self, data: Json) -> Json:
        if type(data) is list:
            return [self._search(item) for item in data]
        if type(data) is not dict:
            return data
        fields = _fields(data)
        library = fields is not data and self._is_library(data[TYPE])
        counts = next(filter(_is_usage, (fields, *map(_fields, fields.values()))), None)
        if counts is None or not (library or _is_response(fields) or (self._loose and counts is fields)):
            if counts is fields:
                raise NotReusable(
                    "is not recorded, since its result holds token counts outside a model's response, which "
                    "may be data or this call's cost. If they are its cost, name `usage` in `ignore`, and "
                    "reused answers will report zero."
                )
            return _with_fields(data, {name: self._search(item) for name, item in fields.items()})
        usage = self.usage = self.usage or Usage()
        usage.input_tokens += _count(counts, _INPUT) + sum(_count(counts, (name,)) for name in _CACHED_INPUT)
        usage.output_tokens += _count(counts, _OUTPUT)
        return self._normalize(data, top=library or _is_response(fields))

    def _normalize(self, data: Json, *, top: bool = False) -> Json:
        if type(data) is list:
            return [self._normalize(item) for item in data]
        if type(data) is not dict:
            return data
        fields = dict(_fields(data))
        has_counts = _is_usage(fields)
        for name, item in fields.items():
            if _USAGE.search(name) or (has_counts and _COST.search(name)):
                fields[name] = _zero(item)
            elif name in _IDS and type(item) is str and not self._is_given(item):
                prefix = _PROVIDERS_ID.match(item)
                if prefix or top:
                    fields[name] = {TYPE: NEW_ID, "value": prefix[0] if prefix else ""}
            elif top and name in _TIMES and (number := _number_type(item)):
                fields[name] = {TYPE: NOW, "value": number}
            elif name in _PER_CALL_FIELDS:
                fields[name] = None
            elif name not in _USERS_DATA:
                fields[name] = self._normalize(item)
        normalized = _with_fields(data, fields)
        if "attributes" in data and TYPE in data:
            normalized["attributes"] = self._normalize(data["attributes"])
        return normalized


def _fields(data: Json) -> Json:
    """The fields of an encoded record; any other value is returned as it is."""
    return data["value"] if type(data) is dict and TYPE in data and type(data["value"]) is dict else data


def _with_fields(data: Json, fields: Json) -> Json:
    return fields if _fields(data) is data else data | {"value": fields}


def _is_response(fields: Json) -> bool:
    marked = "choices" in fields or fields.get("object", fields.get("type")) in _KINDS
    return type(fields.get("id")) is str and (marked or bool(_PROVIDERS_ID.match(fields["id"])))


def _is_usage(fields: Json) -> bool:
    return type(fields) is dict and all(
        any(type(fields.get(name)) is int for name in names) for names in (_INPUT, _OUTPUT + _TOTAL)
    )


def _count(counts: Json, names: tuple[str, ...]) -> int:
    return next((counts[name] for name in names if type(counts.get(name)) is int), 0)


def _number_type(data: Json) -> str | None:
    if type(data) is dict:
        return "float" if data.get(TYPE) == "float" else None
    return type(data).__name__ if type(data) in (int, float) else None


def _zero(data: Json) -> Json:
    if number := _number_type(data):
        return 0 if number == "int" else {TYPE: "float", "value": "0.0"}
    if type(data) is dict:
        return {name: _zero(item) for name, item in data.items()}
    return [_zero(item) for item in data] if type(data) is list else data
