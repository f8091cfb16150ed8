"""Tolerant access to JSON whose shape is not guaranteed."""

import json
import re

from wellworn.core.canonical import Json, digest
from wellworn.core.errors import BadInput
from wellworn.core.model import exact_json

Object = dict[str, Json]


def first(record: Object, *keys: str) -> Json:
    """The value of the first of these keys that has one."""
    return next((record[key] for key in keys if record.get(key) is not None), None)


def as_object(value: Json) -> Object:
    return value if isinstance(value, dict) else {}


def objects(value: Json, name: str) -> list[Object]:
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise BadInput(f"{name} must be a list of objects")
    return value


def parsed(value: Json) -> Json:
    """The JSON that a string spells, or else the value itself."""
    if not isinstance(value, str):
        return value
    try:
        return exact_json(json.loads(value))
    except (ValueError, RecursionError):
        return value


def structured(value: Json) -> Json:
    """As `parsed`, for objects and arrays alone: the text "42" stays text."""
    return parsed(value) if isinstance(value, str) and value.lstrip().startswith(("{", "[")) else value


def blank(value: Json) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def fingerprint(value: Json, name: str) -> str:
    try:
        return digest(exact_json(value))
    except ValueError as error:
        raise BadInput(f"{name} {error}") from None


def shown(value: Json) -> str:
    """A value for a message: short, and safe to print."""
    text = repr(value)
    return text if len(text) <= 60 else text[:59] + "…"


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def is_empty(value: Json) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
