"""What tells one function from another, in every process alike: its code, and the values within its reach.

What is bound to it (a closure, a partial's arguments, `self`) must be described exactly, since two
functions may differ in nothing else. A global is the same object for both, so its type may have to do.
"""

import re
import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial
from types import BuiltinMethodType, FunctionType, MappingProxyType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from wellworn.bytecode import digest_of, read_code
from wellworn.values import Codec, Inexact, full_name, is_record, is_scalar

_MOST_VALUES = 100_000
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_INSTALLED = re.compile(r"[\\/](site|dist)-packages[\\/]")
_PLUMBING = ("logging", "threading", "_thread", "asyncio", "contextvars", "_contextvars", "typing")
_SECRET = re.compile(r"(^|_)((api|access|auth|secret)_?(key|token)|secret|password)$", re.IGNORECASE)
_TALLIES = (int, float, str, list, set, dict, deque, type(None))


class Identity:
    """Raises Inexact if something that is bound to the function cannot be described."""

    def __init__(self, function: Any, ignore: Collection[str], version: str | None, codec: Codec) -> None:
        self._ignore, self._version, self._codec = ignore, version, codec
        self._package = str(getattr(function, "__module__", "")).partition(".")[0]
        self._read: set[str] = {"__call__"}
        self._written: set[str] = set()
        names = None
        # Which methods and attributes matter depends on the code that is reached, and that on them.
        while names != (names := (len(self._read), len(self._written))):
            self._watched: list[tuple[str, Callable[[], object], object]] = []
            self._seen: dict[tuple[int, bool], tuple[int, object]] = {}
            self._left = _MOST_VALUES
            try:
                description = self._describe(function, "the function", exact=True)
            except Inexact:
                if names == (len(self._read), len(self._written)):
                    raise
            except Exception as error:  # Objects nest too deeply, or one objects to being looked at.
                raise Inexact(f"what the function refers to ({type(error).__name__})") from None
        self.digest = digest_of((version, description))

    def changed(self) -> str | None:
        """The name of a value that is no longer what it was."""
        for name, look, earlier in self._watched:
            with suppress(Exception):  # An array cannot be compared.
                if look() == earlier:
                    continue
            return name
        return None

    def _watch(self, name: str, look: Callable[[], Any]) -> Any:
        self._watched.append((name, look, value := look()))
        return value

    def _describe(self, value: Any, name: str, exact: bool) -> object:
        self._left -= 1
        if self._left < 0:
            raise Inexact(f"`{name}`, which holds over {_MOST_VALUES:,} values")
        if is_scalar(value):
            return value if isinstance(value, str) else self._codec.encode(value)
        if seen := self._seen.get((id(value), exact)):
            return "again", seen[0]
        if not isinstance(value, tuple | frozenset):
            self._seen[id(value), exact] = len(self._seen), value
        return full_name(type(value)), self._parts(value, name, exact)

    def _parts(self, value: Any, name: str, exact: bool) -> object:
        describe = partial(self._describe, name=name, exact=exact)
        match value:
            case FunctionType():
                return self._function(value, exact)
            case MethodType():
                return describe(value.__func__), self._describe(value.__self__, "self", exact)
            case BuiltinMethodType():
                return full_name(value), describe(value.__self__)
            case partial():
                return describe(value.func), describe(value.args), self._arguments(value.keywords, exact)
            case staticmethod() | classmethod():
                return describe(value.__func__)
            case property() | cached_property():
                return describe(value.fget if isinstance(value, property) else value.func)
            case type() | ModuleType():
                return self._namespace(value)
            case Enum():
                return describe(type(value)), describe(value.value)
            case str():
                return str.__str__(value)
            case re.Pattern():
                return value.pattern, value.flags
            case dict() | MappingProxyType():
                items: Any = [(describe(k), describe(v)) for k, v in self._watch(name, value.copy).items()]
            case list() | tuple() | deque():
                items = list(map(describe, self._watch(name, partial(list, value))))
            case set() | frozenset():
                items = sorted(ascii(describe(item)) for item in self._watch(name, value.copy))
            case _:
                return self._object(value, name, exact)
        return items, self._object(value, name, exact) if self._is_own(type(value)) else None

    def _function(self, function: FunctionType, exact: bool) -> object:
        code, own = function.__code__, self._is_own(function)
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))

        def closure() -> dict[str, object]:
            values = {}
            for name, cell in cells.items():
                with suppress(ValueError):  # It is not assigned yet.
                    values[name] = cell.cell_contents
            return values

        if not own:
            if wrapped := getattr(function, "__wrapped__", None):
                settings = {name: value for name, value in closure().items() if is_scalar(value)}
                return self._describe(wrapped, function.__name__, exact), self._describe(settings, "", exact)
            return full_name(function), self._members(closure, cells, exact)
        reading = read_code(code)
        self._read |= reading.read
        self._written |= reading.written
        named = reversed(code.co_varnames[: code.co_argcount])
        defaults = dict(zip(named, reversed(function.__defaults__ or ()), strict=False))
        defaults |= function.__kwdefaults__ or {}
        bound = self._members(closure, cells, exact), self._arguments(defaults, exact)
        if self._version and code.co_name != "<lambda>":
            return full_name(function), bound
        reached = self._members(lambda: function.__globals__, reading.globals, exact=False)
        return full_name(function), bound, reading.digest, reached

    def _namespace(self, owner: Any) -> object:
        """A class or a module, with those of its members that the code names."""
        if isinstance(owner, type) and is_record(owner):
            self._codec.learn(owner)
        layers = [layer for layer in getattr(owner, "__mro__", [owner]) if self._is_own(layer)]
        members = [self._members(partial(vars, layer), self._read, exact=False) for layer in layers]
        if isinstance(owner, ModuleType):
            return owner.__name__, members
        return full_name(owner), [*getattr(owner, "__annotations__", ())] if layers else None, members

    def _object(self, value: Any, name: str, exact: bool) -> object:
        kind: Any = type(value)
        if kind.__module__.partition(".")[0] in _PLUMBING:
            return None
        # A class with a `__new__` of its own may keep its state where no attribute shows it.
        plain = kind.__new__ is object.__new__ and (self._is_own(kind) or is_record(kind))
        if plain or kind is SimpleNamespace:
            names = self._watch(name, lambda: _attributes(value).keys() - self._written - {*self._ignore})
            try:
                members = self._members(partial(_attributes, value), names | self._written, exact)
            except Inexact as error:
                raise Inexact(f"{error}, in `{name}`") from None
            return self._describe(kind, name, exact), members
        if "__wrapped__" in _attributes(value):
            return self._describe(value.__wrapped__, name, exact)
        if exact:
            raise Inexact(f"`{name}`, of type {kind.__name__}")
        public = [k for k, v in _attributes(value).items() if k[0] != "_" and type(v) in (str, float, bool)]
        return self._members(partial(_attributes, value), public, exact)

    def _arguments(self, arguments: Mapping[str, Any], exact: bool) -> object:
        names = sorted(arguments.keys() - {*self._ignore})
        return [(name, self._describe(arguments[name], name, exact)) for name in names]

    def _members(
        self, source: Callable[[], Mapping[str, Any]], names: Collection[str], exact: bool
    ) -> object:
        now = source()
        kept = sorted(name for name in names if name in now and self._matters(name, now[name], exact))
        for name in kept:
            self._watch(name, lambda name=name: [source().get(name)])  # type: ignore[misc]
        return [(name, self._describe(now[name], name, exact)) for name in kept]

    def _matters(self, name: str, value: object, exact: bool) -> bool:
        """A count or a log that the code only adds to cannot change its answer, nor can a rotated key."""
        tally = name in self._written and name not in self._read and isinstance(value, _TALLIES)
        return not (tally or name in self._ignore or (not exact and _SECRET.search(name)))

    def _is_own(self, thing: Any) -> bool:
        """Whether this is the program's own code, and not a library's."""
        if isinstance(thing, FunctionType):  # A wrapper takes the `__module__` of what it wraps.
            module, path = str(thing.__globals__.get("__name__")), thing.__globals__.get("__file__")
        else:
            module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
            path = getattr(sys.modules.get(module), "__file__", None)
        package = module.partition(".")[0]
        if package == "wellworn" or (package in sys.stdlib_module_names and not path):
            return False
        if path and path.startswith(_STANDARD_LIBRARY) and not _INSTALLED.search(path):
            return False
        return package == self._package or not (path and _INSTALLED.search(path))


def _attributes(value: object) -> dict[str, Any]:
    state = object.__getstate__(value)  # The instance's dict, and its slots.
    parts = state if isinstance(state, tuple) else (state,)
    return {name: item for part in parts if isinstance(part, dict) for name, item in part.items()}
