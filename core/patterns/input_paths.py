"""Paths into a work's input, such as `metadata.fields.length`, and how the values found there compare."""

import re
import sys
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import chain

from wellworn.core.canonical import Json, canonical, digest

ROOT = "metadata"
ABSENT = object()

_LARGEST = int(sys.float_info.max)

Token = str | bytes
Key = str | tuple[str, ...]

_STEP = re.compile(r"\.((?:\\.|[^.])*)", re.DOTALL)
_CHOICE = re.compile(r"\|((?:\\.|[^|])*)", re.DOTALL)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_SPECIAL = re.compile(r"[\\.|]")
_SEALED = re.compile(r"#[0-9a-f]{8}")
# Looking up a sealed name hashes every key of the object, so larger objects are skipped.
_MOST_KEYS_TO_UNSEAL = 256


def is_sealed(name: str) -> bool:
    return name.startswith("#") and bool(_SEALED.fullmatch(name))


def seal(name: str) -> str:
    """Seal a key: replace it with a hash, which another tenant can match against its own keys but not read."""
    return name if is_sealed(name) else "#" + digest(name, size=4)


def names_of(key: Key) -> tuple[str, ...]:
    return (key,) if isinstance(key, str) else key


def path_of(keys: Iterable[Key]) -> str:
    steps = map(names_of, keys)
    return ".".join([ROOT, *("|".join(_SPECIAL.sub(r"\\\g<0>", name) for name in names) for names in steps)])


@lru_cache(maxsize=8192)
def keys_of(path: str) -> tuple[Key, ...]:
    """Parse the steps after `metadata`. `a
    b` is several keys; a backslash escapes a dot or a bar.

    A plain key is returned as a string. Alternatives and sealed names are returned as tuples.
    """
    steps = (
        [_ESCAPED.sub(r"\1", name) for name in _CHOICE.findall("|" + key)] for key in _STEP.findall(path)
    )
    return tuple(names[0] if len(names) == 1 and not is_sealed(names[0]) else tuple(names) for names in steps)


def step(value: Json, key: Key) -> Json:
    """Follow one step of a path. Alternative keys give their lists concatenated.

    On a list, the key is `length`, an index, or a field to collect from every item.
    """
    if not isinstance(key, str):
        if len(key) == 1:
            return step(value, key[0])
        lists = [found for name in key if type(found := step(value, name)) is list]
        return list(chain.from_iterable(lists)) if lists else ABSENT
    if type(value) is dict:
        return _field(value, key)
    if type(value) is not list:
        return ABSENT
    if key == "length":
        return len(value)
    if key.isdecimal():
        return value[int(key)] if int(key) < len(value) else ABSENT
    fields = (_field(item, key) for item in value if type(item) is dict)
    return [found for found in fields if found is not ABSENT] or ABSENT


def _field(value: dict[str, Json], name: str) -> Json:
    if name not in value and is_sealed(name) and len(value) <= _MOST_KEYS_TO_UNSEAL:
        return next((item for key, item in value.items() if seal(key) == name), ABSENT)
    return value.get(name, ABSENT)


def find(input: Json, path: str) -> Json:
    value = ABSENT if input is None else input
    for key in keys_of(path):
        value = value.get(key, ABSENT) if type(value) is dict and type(key) is str else step(value, key)
    return value


def token(value: Json) -> Token:
    """A key that is equal only for equal JSON values. Python's `==` would treat `true` as 1."""
    if type(value) is bool:
        return b"true" if value else b"false"
    return value if type(value) is str else canonical(value)


def contained_tokens(value: Json, wanted: Collection[Token]) -> Iterable[Token]:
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
