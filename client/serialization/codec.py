"""Python values as JSON and back, with their types.

Plain JSON stays as it is. Anything else becomes `{"$type": name, "value": ...}`. A name is only ever
looked up among the classes that this process has registered: stored data imports nothing and runs no code.
"""

import dataclasses
import json
import sys
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import cached_property
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

from wellworn.core import limits
from wellworn.inputs import Json

TYPE = "$type"
NEW_ID, NOW = "new id", "now"
"""Placeholder types, which decode to a new id with the stored prefix, or to the current time."""
_MAX_DEPTH = limits.JSON_DEPTH - 4
_INTEGER_BITS = 14_000
"""Python writes at most 4,300 digits."""


class Unrepresentable(Exception):
    """A value that cannot be encoded and decoded without loss."""


def _format_time(moment: datetime | time) -> str:
    zone = moment.tzinfo
    if isinstance(zone, ZoneInfo) and zone.key:
        return f"{moment.isoformat()}[{zone.key}]"
    if zone is not None and zone.utcoffset(None) is None:
        raise Unrepresentable(f"a time zone of type {type(zone).__name__}")
    if zone is None and moment.fold:
        raise Unrepresentable("a local time in an hour that comes twice")
    return moment.isoformat()


def _parse_datetime(text: str) -> datetime:
    written, _, zone = text.removesuffix("]").partition("[")
    moment = datetime.fromisoformat(written)
    return moment.astimezone(ZoneInfo(zone)) if zone else moment


_SCALARS: dict[type, tuple[str, Callable[[Any], Json], Callable[[Json], Any]]] = {
    float: ("float", repr, float),
    complex: ("complex", repr, complex),
    bytes: ("bytes", lambda data: b64encode(data).decode(), b64decode),
    datetime: ("datetime", _format_time, _parse_datetime),
    date: ("date", date.isoformat, date.fromisoformat),
    time: ("time", _format_time, time.fromisoformat),
    timedelta: ("timedelta", lambda t: [t.days, t.seconds, t.microseconds], lambda parts: timedelta(*parts)),
    Decimal: ("decimal", str, Decimal),
    UUID: ("uuid", str, UUID),
    type(Path()): ("path", str, Path),
    PurePosixPath: ("posix path", str, PurePosixPath),
    PureWindowsPath: ("windows path", str, PureWindowsPath),
}
_READERS = {name: read for name, _, read in _SCALARS.values()} | {
    NEW_ID: lambda prefix: prefix + uuid4().hex,
    NOW: lambda number: {"int": int, "float": float}[number](int(datetime.now().timestamp())),
}
_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    kind.__name__: kind for kind in (tuple, set, frozenset, dict)
}


def is_scalar(value: object) -> bool:
    return value is None or type(value) in (str, int, bool) or type(value) in _SCALARS


def is_model(kind: type) -> bool:
    pydantic = sys.modules.get("pydantic")
    return pydantic is not None and issubclass(kind, pydantic.BaseModel)


def is_record(kind: type) -> bool:
    """Whether a class's instances are wholly given by their fields."""
    named_tuple = issubclass(kind, tuple) and hasattr(kind, "_fields")
    return named_tuple or issubclass(kind, Enum) or dataclasses.is_dataclass(kind) or is_model(kind)


def full_name(thing: Any) -> str:
    """The same whether its module is imported or run as a script."""
    module = getattr(thing, "__module__", None) or ""
    if module in ("__main__", "__mp_main__"):
        script = sys.modules[module]
        module = getattr(script.__spec__, "name", None) or Path(getattr(script, "__file__", "main")).stem
    return f"{module}.{getattr(thing, '__qualname__', '')}"


class Codec:
    def __init__(self, *, whole_floats: bool = True) -> None:
        self._classes: dict[str, Any] = {}
        self._whole_floats = whole_floats
        """Whether to keep 1.0 apart from 1, which JSON does not."""

    def register(self, kind: type) -> str:
        self._classes[name := full_name(kind)] = kind
        return name

    def class_named(self, name: str) -> type | None:
        return self._classes.get(name)

    def encode(self, value: Any, depth: int = 0) -> Json:
        kind = type(value)
        if kind is str:
            if not value.isascii() and value.encode(errors="replace").decode() != value:
                raise Unrepresentable("text with a lone surrogate")
            return value
        if value is None or kind is bool or (kind is int and value.bit_length() < _INTEGER_BITS):
            return value
        if kind is float and value - value == 0 and not (self._whole_floats and value.is_integer()):
            return value
        if depth > _MAX_DEPTH:
            raise Unrepresentable(f"nesting deeper than {_MAX_DEPTH}")
        if kind is list:
            return [self.encode(item, depth + 1) for item in value]
        if kind is dict and TYPE not in value and all(type(key) is str for key in value):
            return {self.encode(key): self.encode(item, depth + 1) for key, item in value.items()}
        return self._tagged(value, depth + 1)

    def _tagged(self, value: Any, depth: int) -> Json:
        kind = type(value)
        if kind in _SCALARS:
            name, write, _ = _SCALARS[kind]
            return {TYPE: name, "value": self.encode(write(value))}
        if kind in _COLLECTIONS.values():
            items = self.encode([list(pair) for pair in value.items()] if kind is dict else [*value], depth)
            return {TYPE: kind.__name__, "value": sorted(items, key=json.dumps) if kind in _SETS else items}
        if not is_record(kind):
            raise Unrepresentable(f"a value of type {kind.__name__}")
        tagged = {TYPE: self.register(kind), "value": self.encode(_state(value), depth)}
        if is_model(kind) and (unset := kind.model_fields.keys() - value.model_fields_set):
            tagged["unset"] = sorted(unset)
        if is_model(kind) and (attributes := _extra_attributes(value, kind.model_fields)):
            tagged["attributes"] = self.encode(attributes, depth)
        return tagged

    def decode(self, data: Json, *, validate: bool = False) -> Any:
        """With `validate`, a pydantic model must also pass its own rules."""
        try:
            return self._decode(data, validate)
        except Exception as error:
            raise Unrepresentable(f"{type(error).__name__}: {error}") from None

    def _decode(self, data: Json, validate: bool) -> Any:
        if isinstance(data, list):
            return [self._decode(item, validate) for item in data]
        if not isinstance(data, dict):
            return data
        if TYPE not in data:
            return {key: self._decode(item, validate) for key, item in data.items()}
        name, state = data[TYPE], self._decode(data["value"], validate)
        if build := _READERS.get(name) or _COLLECTIONS.get(name):
            return build(state)
        kind = self._classes[name]
        if is_model(kind):
            model = _model(kind, state, data.get("unset", ()), validate)
            return _assign(model, self._decode(data.get("attributes", {}), validate))
        return kind(state) if issubclass(kind, Enum) else _record(kind, state)


_SETS = (set, frozenset)


def _state(record: Any) -> Any:
    if isinstance(record, Enum):
        return record.value
    if isinstance(record, tuple):
        return dict(zip(record._fields, record, strict=True))  # type: ignore[attr-defined]
    if is_model(type(record)):
        fields = {name: item for name, item in vars(record).items() if name in type(record).model_fields}
        return fields | (record.__pydantic_extra__ or {}) | (record.__pydantic_private__ or {})
    fields = {f.name: getattr(record, f.name) for f in dataclasses.fields(record) if hasattr(record, f.name)}
    return fields | _extra_attributes(record, fields)


def _extra_attributes(record: Any, fields: Collection[str]) -> dict[str, Any]:
    """Other attributes, except those that a `cached_property` fills in when it is read."""
    return {
        name: item
        for name, item in getattr(record, "__dict__", {}).items()
        if name not in fields
        and not name.startswith("__")
        and type(getattr(type(record), name, None)) is not cached_property
    }


def _record(kind: Any, state: dict[str, Any]) -> Any:
    """A dataclass is not initialized again: the stored values already include the effects of `__post_init__`."""
    if issubclass(kind, tuple):
        return kind._make(state[name] for name in kind._fields)
    if missing := {field.name for field in dataclasses.fields(kind) if field.init} - state.keys():
        raise KeyError(*missing)
    return _assign(object.__new__(kind), state)


def _assign(record: Any, state: dict[str, Any]) -> Any:
    for name, item in state.items():
        if name.startswith("__"):
            raise KeyError(name)
        object.__setattr__(record, name, item)
    return record


def _model(kind: Any, state: dict[str, Any], unset: Json, validate: bool) -> Any:
    """The stored values are set as they are, since a validator may change a value each time that it runs."""
    private = {name: state.pop(name) for name in kind.__private_attributes__ if name in state}
    if validate:
        given = {name: item for name, item in state.items() if name not in unset}
        kind.model_validate(state["root"] if kind.__pydantic_root_model__ else given, by_name=True)
    fields_set = state.keys() - set(unset)
    fields = {name: state.pop(name) for name in kind.model_fields}
    model = kind.__new__(kind)
    model.__setstate__(
        {
            "__dict__": fields,
            "__pydantic_fields_set__": fields_set,
            "__pydantic_extra__": state if kind.model_config.get("extra") == "allow" else None,
            "__pydantic_private__": private if kind.__private_attributes__ else None,
        }
    )
    return model
