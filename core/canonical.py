"""RFC 8785 JSON, and the BLAKE3 digests taken over it."""

import re
from typing import Any

import orjson
import rfc8785
from blake3 import blake3

Json = Any

_EXACT_INTEGERS = 2**53
_DOT, _MINUS, _PLUS = b".-+"
_FAST = orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER
# orjson differs from the RFC on whole, huge and tiny floats, and on the order of keys outside the BMP.
_WHOLE_OR_TINY = re.compile(rb"\.0(?:[,\]}]|$|000)")
_EXPONENT = re.compile(rb"e[-+]\d+(?:[,\]}]|$)")
_OUTSIDE_BMP = range(0xF0, 0xF5)


def canonical(value: Json) -> bytes:
    """Serialize a value that passed `exact_json`. Equal values always give the same bytes."""
    try:
        written = orjson.dumps(value, option=_FAST)
    except orjson.JSONEncodeError:
        return _serialize(value)
    # A search for one byte is ten times faster than for two.
    may_differ = (
        (_DOT in written and _WHOLE_OR_TINY.search(written))
        or (
            ((_MINUS in written and b"e-" in written) or (_PLUS in written and b"e+" in written))
            and _EXPONENT.search(written)
        )
        or (not written.isascii() and any(lead in written for lead in _OUTSIDE_BMP))
    )
    return _serialize(value) if may_differ else written


def _serialize(value: Json) -> bytes:
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16be"))
        return b"{%b}" % b",".join(orjson.dumps(key) + b":" + _serialize(value[key]) for key in keys)
    if isinstance(value, list | tuple):
        return b"[%b]" % b",".join(map(_serialize, value))
    if isinstance(value, float):
        return rfc8785.dumps(value)
    if isinstance(value, int) and abs(value) >= _EXACT_INTEGERS:
        # The RFC would round this integer. No float is written with ".0", so the result is unambiguous.
        return b"%d.0" % value
    return orjson.dumps(value)


def digest(value: Json, *, size: int = 16, key: bytes | None = None) -> str:
    """The first `size` bytes of the value's hash, in hex.

    With a secret 32-byte `key`, an outsider cannot confirm a guessed value by hashing it.
    """
    data = canonical(value)
    return (blake3(data) if key is None else blake3(data, key=key)).hexdigest(size)
