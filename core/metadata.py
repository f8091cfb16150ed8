"""Paths into a work's input, such as `metadata.fields.length`, and how the values found there compare."""

import re
import sys
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import chain

from wellworn.core.canonical import Json, canonical

ROOT = "metadata"
ABSENT = object()

_LARGEST = int(sys.float_info.max)

Token = str | bytes
Key = str | tuple[str, ...]

_STEP = re.compile(r"\.((?:\\.|[^.])*)", re.DOTALL)
_CHOICE = re.compile(r"\|((?:\\.|[^|])*)", re.DOTALL)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_SPECIAL = re.compile(r"[\\.|]")


def names_of(key: Key) -> tuple[str, ...]:
    return (key,) if isinstance(key, str) else key


def path_of(keys: Iterable[Key]) -> str:
    steps = map(names_of, keys)
    return ".".join([ROOT, *("|".join(_SPECIAL.sub(r"\\\g<0>", name) for name in names) for names in steps)])


@lru_cache(maxsize=8192)
def keys_of(path: str) -> tuple[Key, ...]:
    """The steps after `metadata`. `a|b` is several keys; a backslash keeps a dot or a bar within a key."""
    steps = (
        [_ESCAPED.sub(r"\1", name) for name in _CHOICE.findall("|" + key)] for key in _STEP.findall(path)
    )
    return tuple(names[0] if len(names) == 1 else tuple(names) for names in steps)


def step(value: Json, key: Key) -> Json:
    """An object's field, or several of its lists end to end.

    Of a list: its `length`, an item by position, or that field of every item.
    """
    if not isinstance(key, str):
        lists = [found for name in key if type(found := step(value, name)) is list]
        return list(chain.from_iterable(lists)) if lists else ABSENT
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
        value = value.get(key, ABSENT) if type(value) is dict and type(key) is str else step(value, key)
    return value


def token(value: Json) -> Token:
    """Equal for equal JSON alone. Python's own `==` takes `true` for 1."""
    if type(value) is bool:
        return b"true" if value else b"false"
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
        return float(value) if -_LARGEST < value < _LARGEST else sys.float_info.max * (1 if value > 0 else -1)
    return value if type(value) is float else None


def holds_text(value: Json) -> bool:
    if type(value) is list:
        return any(map(holds_text, value))
    return type(value) is str or (type(value) is dict and bool(value))
