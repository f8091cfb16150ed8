"""Paths into a work's input, such as `metadata.fields.length`, and how the values found there compare."""

import re
import sys
from collections.abc import Collection, Iterable
from functools import lru_cache

from wellworn.core.canonical import Json, canonical

ROOT = "metadata"
ABSENT = object()

Token = str | bytes

_KEY = re.compile(r"\.((?:\\.|[^.])*)", re.DOTALL)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)


def child(path: str, key: str) -> str:
    return path + "." + key.replace("\\", "\\\\").replace(".", "\\.")


@lru_cache(maxsize=8192)
def keys_of(path: str) -> tuple[str, ...]:
    """The keys after `metadata`. A backslash keeps a dot within a key."""
    return tuple(_ESCAPED.sub(r"\1", key) for key in _KEY.findall(path))


def step(value: Json, key: str) -> Json:
    """An object's field. Of a list: its `length`, an item by position, or that field of every item."""
    if type(value) is dict:
        return value.get(key, ABSENT)
    if type(value) is not list:
        return ABSENT
    if key == "length":
        return len(value)
    if key.isdecimal():
        return value[int(key)] if int(key) < len(value) else ABSENT
    return [item[key] for item in value if type(item) is dict and key in item] or ABSENT


def find(input: Json, path: str) -> Json:
    value = ABSENT if input is None else input
    for key in keys_of(path):
        value = step(value, key)
    return value


def token(value: Json) -> Token:
    """Equal for equal JSON alone. Python's own `==` takes `true` for 1."""
    return value if type(value) is str else canonical(value)


def held(value: Json, wanted: Collection[Token]) -> Iterable[Token]:
    """Those of `wanted` that are items of a list, keys of an object or parts of a string."""
    if type(value) is str:
        return [part for part in wanted if type(part) is str and part in value]
    if type(value) is list or type(value) is dict:
        return {item for item in map(token, value) if item in wanted}
    return ()


def number(value: Json) -> float | None:
    """A JSON number as the nearest double."""
    if type(value) is int:
        return float(max(-sys.float_info.max, min(value, sys.float_info.max)))
    return value if type(value) is float else None


def holds_text(value: Json) -> bool:
    if type(value) is list:
        return any(map(holds_text, value))
    return type(value) is str or (type(value) is dict and bool(value))
