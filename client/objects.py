"""Descriptions of values. One whose state cannot all be read raises Inexact."""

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

from wellworn import libraries
from wellworn.definitions import LIBRARY_CACHE, describe_class, describe_function, describe_module
from wellworn.origins import Origin
from wellworn.values import Inexact, full_name, is_record
from wellworn.walk import ABSENT, MOST_VALUES, Place, Reach, Walk, is_hint

_READ_ANYTHING = (
    *("importlib.import_module", "builtins.__import__", "_contextvars.copy_context"),
    *("threading.current_thread", "asyncio.tasks.current_task", "_asyncio.current_task"),
    *("inspect.currentframe", "sys._getframe"),
)
_TOLD_BY_REPR = (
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
_BYTES_A_VALUE = 16


def describe(walk: Walk, value: Any, place: Place) -> object:
    """It goes by `type`, since `isinstance` would make a lazy proxy load what it stands for."""
    kind: Any = type(value)
    if kind in (dict, list, tuple):
        return kind.__name__, _contents(walk, value, kind, place)
    if kind in (FunctionType, BuiltinFunctionType) and full_name(value) in _READ_ANYTHING:
        raise Inexact("can reach values that the code does not name")
    if kind is FunctionType:
        return describe_function(walk, value, place)
    if is_hint(kind):
        return "hint", walk.add(get_origin(value), place), walk.add(get_args(value), place)
    if issubclass(kind, type):
        return describe_class(walk, value, place)
    if issubclass(kind, ModuleType):
        return describe_module(walk, value, place)
    if kind in _TOLD_BY_REPR:
        return repr(value)
    if libraries.has_no_bearing(value):
        return None
    return walk.add(kind, place), _state(walk, value, place)


def _state(walk: Walk, value: Any, place: Place) -> object:
    kind: Any = type(value)
    if issubclass(kind, ContextVar | threading.local):
        if kind is not ContextVar or value.name not in walk.rules.ignore:
            walk.context.setdefault(id(value), (place.name, value))
        return None
    if kind in _PARTS:
        return [walk.add(getattr(value, part), place) for part in _PARTS[kind]]
    if kind is MethodType:
        owner = place if place.name else walk.enter(place, "self")
        return walk.add(value.__func__, place), owner and walk.add(value.__self__, owner)
    if issubclass(kind, BuiltinFunctionType):
        return full_name(value), type(value.__self__) is ModuleType or walk.add(value.__self__, place)
    if issubclass(kind, partial):
        named = walk.members(place, value.keywords, walk.names(place, value.keywords))
        return walk.add(value.func, place), _partial_arguments(walk, value, place), named
    if issubclass(kind, Enum):
        return value.name, walk.add(value.value, place)
    if issubclass(kind, ReferenceType):
        return walk.add(value(), place)
    if kind is threading.Event:
        return walk.read(value.is_set, place)
    if kind.__name__ == "_lru_cache_wrapper":
        return walk.add(value.__wrapped__, place)
    if kind.__name__ == "TypeAliasType":
        return value.__name__, walk.add(value.__value__, place)
    if libraries.is_model_client(kind):
        return libraries.describe_model_client(walk, value, place)
    if kind is MappingProxyType:
        return _contents(walk, value, kind, place)
    if base := next((base for base in _BUILT_IN_BASES if issubclass(kind, base)), None):
        return _contents(walk, value, base, place), kind is not base and _attributes(walk, value, place)
    if kind is SimpleNamespace or _is_all_attributes(kind):
        return _attributes(walk, value, place), libraries.describe_templates(walk, value, place)
    return _pickle_of(walk, value, place)


def _partial_arguments(walk: Walk, function: Any, place: Place) -> object:
    """Under the names of their parameters, so that `ignore` can name them."""
    code = getattr(function.func, "__code__", None)
    names = code.co_varnames[type(function.func) is MethodType : code.co_argcount] if code else ()
    given = dict(zip(names, function.args, strict=False)) | {"*args": function.args[len(names) :]}
    return walk.members(place, given, given)


def _contents(walk: Walk, value: Any, base: Any, place: Place) -> object:
    if base in (str, bytes, int, float):
        return base.__repr__(value)
    if base in (OrderedDict, defaultdict, dict, MappingProxyType):
        items = walk.items(base.keys(value), place) + walk.items(base.values(value), place)
        items += [value.default_factory] if base is defaultdict else []
    elif base in (set, frozenset):
        items = sorted(walk.items(value, place), key=repr)
    else:
        items = walk.items(value, place) + ([value.maxlen] if base is deque else [])
    return [walk.add(item, place) for item in items]


def _slots(kind: type) -> dict[str, Any]:
    layers = [vars(layer) for layer in kind.__mro__ if "__slots__" in vars(layer)]
    return {
        name: slot for layer in layers for name, slot in layer.items() if type(slot) is MemberDescriptorType
    }


def _is_all_attributes(kind: type) -> bool:
    """Whether an instance has no room for state that is kept in C, by the test that `pickle` uses."""
    pointers = len(_slots(kind)) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    return not kind.__itemsize__ and kind.__basicsize__ <= object.__basicsize__ + pointers * _POINTER_BYTES


def _attributes(walk: Walk, value: Any, place: Place) -> object:
    kind: type = type(value)
    own = kind is SimpleNamespace or walk.origin(kind) is Origin.PROGRAM
    state = object.__getattribute__(value, "__dict__") if kind.__dictoffset__ else {}
    names = walk.names(place, state, own=own)
    if not own and not is_record(kind):
        names = [
            name for name in names if not (LIBRARY_CACHE.search(name) or libraries.is_derived(kind, name))
        ]
    slots = [
        walk.member(place, name, partial(_slot_value, slot, value), own=own and not name.startswith("__"))
        for name, slot in _slots(kind).items()
    ]
    return walk.members(place, state, names, own=own), slots


def _slot_value(slot: Any, value: Any) -> Any:
    try:
        return slot.__get__(value)
    except AttributeError:
        return ABSENT


def _pickle_of(walk: Walk, value: Any, place: Place) -> object:
    """For an array or an iterator. Only by pickling it again can a change be seen."""
    if place.reach is Reach.VERSIONED:
        return None
    try:
        data = _pickled(value)
    except Inexact:
        raise
    except Exception:
        raise Inexact(f"is of type {type(value).__name__}, whose state cannot be read") from None
    walk.spend(len(data) // _BYTES_A_VALUE, place)
    return walk.watch.result(place.name, partial(_pickled, value))


def _pickled(value: Any) -> bytes:
    data = bytearray()

    def write(part: Any) -> None:
        if len(data) + memoryview(part).nbytes > MOST_VALUES * _BYTES_A_VALUE:
            raise Inexact(f"holds over {MOST_VALUES * _BYTES_A_VALUE:,} bytes")
        data.extend(memoryview(part).tobytes())

    pickle.dump(value, SimpleNamespace(write=write), protocol=5)
    return bytes(data)
