"""Request bodies and error responses. It uses `json`, since orjson does not keep integers past 64 bits."""

import json
import math
import re
from collections.abc import Iterator, Sequence

from wellworn.core import limits
from wellworn.core.errors import BadInput, TooLarge, WellwornError
from wellworn.inputs import Json

_ERRORS = {kind.code: kind for kind in WellwornError.__subclasses__()}
_ENVELOPE_DEPTH = 8
_BATCH_BYTES = limits.BODY_BYTES - 2**12
_BATCH_VALUES = limits.BODY_VALUES - 100
_dumps = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class _NotJson(Exception):
    """Its `path` is built as it propagates, so that valid values cost nothing extra."""

    path = ""


def _check(value: Json, room: int) -> None:
    if isinstance(value, dict | list | tuple):
        if not room:
            raise RecursionError
        keyed = isinstance(value, dict)
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if keyed and not isinstance(key, str):
                raise _NotJson(f"has a key of type {type(key).__name__}, and JSON's keys are strings")
            if type(item) is not str:
                try:
                    _check(item, room - 1)
                except _NotJson as error:
                    error.path = (f".{key}" if keyed else f"[{key}]") + error.path
                    raise
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise _NotJson("is NaN or an infinity, which JSON cannot hold; send it as a string")
    elif not (value is None or isinstance(value, str | int)):
        raise _NotJson(f"is of type {type(value).__name__}, which is not JSON")


def encode(value: Json, field: str) -> bytes:
    try:
        _check(value, limits.JSON_DEPTH + _ENVELOPE_DEPTH)
        return _dumps(value).encode()
    except _NotJson as error:
        raise BadInput(f"{field}{error.path}: {error}", field=field + error.path) from None
    except RecursionError:
        raise TooLarge(f"{field}: nests deeper than {limits.JSON_DEPTH}", field=field) from None
    except UnicodeEncodeError:
        raise BadInput(f"{field}: holds a lone surrogate, which is not Unicode text", field=field) from None
    except ValueError:
        raise TooLarge(f"{field}: holds an integer with too many digits to write", field=field) from None


def graphql_body(query: str, variables: dict[str, Json]) -> bytes:
    return _within_limit(
        b'{"query":%b,"variables":{%b}}' % (encode(query, "query"), b",".join(_members(variables)))
    )


def batch_body(name: str, items: Sequence[bytes], options: dict[str, Json]) -> bytes:
    """The body for a JSON route. The items are encoded already."""
    batch = b'"%b":[%b]' % (name.encode(), b",".join(items))
    return _within_limit(b"{%b}" % b",".join([batch, *_members(options)]))


def _members(values: dict[str, Json]) -> list[bytes]:
    """Each value is encoded under its own name, so that an error can name it."""
    return [b"%b:%b" % (_dumps(name).encode(), encode(value, name)) for name, value in values.items()]


def _within_limit(body: bytes) -> bytes:
    if len(body) > limits.BODY_BYTES:
        raise TooLarge(f"The request is larger than {limits.BODY_BYTES // 2**20} MB.")
    return body


def batches(items: Sequence[bytes]) -> Iterator[tuple[int, Sequence[bytes]]]:
    """Slices that each fit in a request, with the position of their first item."""
    start = size = values = 0
    for position, item in enumerate(items):
        marks = sum(map(item.count, b",[{")) + 1  # An upper bound on its number of JSON values.
        size, values = size + len(item) + 1, values + marks
        if position > start and (
            position - start == limits.BATCH or size > _BATCH_BYTES or values > _BATCH_VALUES
        ):
            yield start, items[start:position]
            start, size, values = position, len(item) + 1, marks
    if items:
        yield start, items[start:]


def parse_error(reported: Json) -> WellwornError:
    extensions = reported.get("extensions") or {}
    kind = _ERRORS.get(extensions.get("code", ""), WellwornError)
    return kind(reported["message"], field=extensions.get("field"))


def offset_error(error: WellwornError, start: int) -> WellwornError:
    """Change the index in a batch's error to the item's index in the caller's whole list."""
    if not (start and error.field):
        return error
    field = re.sub(r"(?<=\[)\d+", lambda found: str(int(found[0]) + start), error.field, count=1)
    return type(error)(str(error).replace(error.field, field, 1), field=field)
