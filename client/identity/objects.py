"""Describes values for the digest. A value whose state cannot be fully read raises Unrepresentable."""

import pickle
import re
import struct
import threading
from collections import OrderedDict, defaultdict, deque
from contextvars import ContextVar
from datetime import timezone
from enum import Enum
from functools import cached_property, partial
from types import (
    BuiltinFunctionType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, ForwardRef, ParamSpec, TypeVar, TypeVarTuple, get_args, get_origin
from weakref import ReferenceType
from zoneinfo import ZoneInfo

from wellworn.identity import libraries
from wellworn.identity.definitions import LIBRARY_CACHE, describe_class, describe_function, describe_module
from wellworn.identity.origins import Origin
from wellworn.identity.walk import ABSENT, MAX_VALUES, Location, Reach, Walk, is_hint
from wellworn.serialization.codec import Unrepresentable, full_name, is_record

_READ_ANYTHING = (
    *("importlib.import_module", "builtins.__import__", "_contextvars.copy_context"),
    *("threading.current_thread", "asyncio.tasks.current_task", "_asyncio.current_task"),
    *("inspect.currentframe", "sys._getframe"),
)
_DESCRIBED_BY_REPR = (
    *(timezone, ZoneInfo, range, TypeVar, ParamSpec, TypeVarTuple),
    *(type(...), type(NotImplemented), type(str.upper), type(str.__add__)),
)
_PARTS = {
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget", "fset"),
    cached_property: ("func",),
    re.Pattern: ("pattern", "flags"),
    ForwardRef: ("__forward_arg__",),
}
_BUILT_IN_BASES = (OrderedDict, defaultdict, dict, list, deque, set, frozenset, tuple, str, bytes, int, float)
_POINTER_BYTES = struct.calcsize("P")
_BYTES_PER_VALUE = 16


def describe(walk: Walk, value: Any, location: Location) -> object:
    """Dispatches on `type`, since `isinstance` would make a lazy proxy load its target."""
    kind: Any = type(value)
    if kind in (dict, list, tuple):
        return kind.__name__, _contents(walk, value, kind, location)
    if kind in (FunctionType, BuiltinFunctionType) and full_name(value) in _READ_ANYTHING:
        raise Unrepresentable("can reach values that the code does not name")
    if kind is FunctionType:
        return describe_function(walk, value, location)
    if is_hint(kind):
        return "hint", walk.add(get_origin(value), location), walk.add(get_args(value), location)
    if issubclass(kind, type):
        return describe_class(walk, value, location)
    if issubclass(kind, ModuleType):
        return describe_module(walk, value, location)
    if kind in _DESCRIBED_BY_REPR:
        return repr(value)
    if libraries.is_irrelevant(value):
        return None
    return walk.add(kind, location), _state(walk, value, location)


def _state(walk: Walk, value: Any, location: Location) -> object:
    kind: Any = type(value)
    if issubclass(kind, ContextVar | threading.local):
        if kind is not ContextVar or value.name not in walk.options.ignore:
            walk.context.setdefault(id(value), (location.name, value))
        return None
    if kind in _PARTS:
        return [walk.add(getattr(value, part), location) for part in _PARTS[kind]]
    if kind is MethodType:
        owner = location if location.name else walk.enter(location, "self")
        return walk.add(value.__func__, location), owner and walk.add(value.__self__, owner)
    if issubclass(kind, BuiltinFunctionType):
        return full_name(value), type(value.__self__) is ModuleType or walk.add(value.__self__, location)
    if issubclass(kind, partial):
        named = walk.members(location, value.keywords, walk.names(location, value.keywords))
        return walk.add(value.func, location), _partial_arguments(walk, value, location), named
    if issubclass(kind, Enum):
        return value.name, walk.add(value.value, location)
    if issubclass(kind, ReferenceType):
        return walk.add(value(), location)
    if kind is threading.Event:
        return walk.read(value.is_set, location)
    if kind.__name__ == "_lru_cache_wrapper":
        return walk.add(value.__wrapped__, location)
    if kind.__name__ == "TypeAliasType":
        return value.__name__, walk.add(value.__value__, location)
    if libraries.is_model_client(kind):
        return libraries.describe_model_client(walk, value, location)
    if kind is MappingProxyType:
        return _contents(walk, value, kind, location)
    if base := next((base for base in _BUILT_IN_BASES if issubclass(kind, base)), None):
        return _contents(walk, value, base, location), kind is not base and _attributes(walk, value, location)
    if kind is SimpleNamespace or _is_all_attributes(kind):
        return _attributes(walk, value, location), libraries.describe_templates(walk, value, location)
    return _pickle_of(walk, value, location)


def _partial_arguments(walk: Walk, function: Any, location: Location) -> object:
    """Under the names of their parameters, so that `ignore` can name them."""
    code = getattr(function.func, "__code__", None)
    names = code.co_varnames[type(function.func) is MethodType : code.co_argcount] if code else ()
    given = dict(zip(names, function.args, strict=False)) | {"*args": function.args[len(names) :]}
    return walk.members(location, given, given)


def _contents(walk: Walk, value: Any, base: Any, location: Location) -> object:
    if base in (str, bytes, int, float):
        return base.__repr__(value)
    if base in (OrderedDict, defaultdict, dict, MappingProxyType):
        items = walk.items(base.keys(value), location) + walk.items(base.values(value), location)
        items += [value.default_factory] if base is defaultdict else []
    elif base in (set, frozenset):
        items = sorted(walk.items(value, location), key=repr)
    else:
        items = walk.items(value, location) + ([value.maxlen] if base is deque else [])
    return [walk.add(item, location) for item in items]


def _slots(kind: type) -> dict[str, Any]:
    layers = [vars(layer) for layer in kind.__mro__ if "__slots__" in vars(layer)]
    return {
        name: slot for layer in layers for name, slot in layer.items() if type(slot) is MemberDescriptorType
    }


def _is_all_attributes(kind: type) -> bool:
    """Whether an instance has no room for state that is kept in C, by the test that `pickle` uses."""
    pointers = len(_slots(kind)) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    return not kind.__itemsize__ and kind.__basicsize__ <= object.__basicsize__ + pointers * _POINTER_BYTES


def _attributes(walk: Walk, value: Any, location: Location) -> object:
    kind: type = type(value)
    own = kind is SimpleNamespace or walk.origin(kind) is Origin.PROGRAM
    state = object.__getattribute__(value, "__dict__") if kind.__dictoffset__ else {}
    names = walk.names(location, state, own=own)
    if not own and not is_record(kind):
        names = [
            name for name in names if not (LIBRARY_CACHE.search(name) or libraries.is_derived(kind, name))
        ]
    slots = [
        walk.member(location, name, partial(_slot_value, slot, value), own=own and not name.startswith("__"))
        for name, slot in _slots(kind).items()
    ]
    return walk.members(location, state, names, own=own), slots


def _slot_value(slot: Any, value: Any) -> Any:
    try:
        return slot.__get__(value)
    except AttributeError:
        return ABSENT


def _pickle_of(walk: Walk, value: Any, location: Location) -> object:
    """For an array or an iterator. Only by pickling it again can a change be seen."""
    if location.reach is Reach.VERSIONED:
        return None
    try:
        data = _pickled(value)
    except Unrepresentable:
        raise
    except Exception:
        raise Unrepresentable(f"is of type {type(value).__name__}, whose state cannot be read") from None
    walk.spend(len(data) // _BYTES_PER_VALUE, location)
    return walk.changes.result(location.name, partial(_pickled, value))


def _pickled(value: Any) -> bytes:
    data = bytearray()

    def write(part: Any) -> None:
        if len(data) + memoryview(part).nbytes > MAX_VALUES * _BYTES_PER_VALUE:
            raise Unrepresentable(f"holds over {MAX_VALUES * _BYTES_PER_VALUE:,} bytes")
        data.extend(memoryview(part).tobytes())

    pickle.dump(value, SimpleNamespace(write=write), protocol=5)
    return bytes(data)
