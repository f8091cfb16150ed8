"""The state of one walk over everything that a function can read."""

import re
from collections import deque
from collections.abc import Callable, Collection, Mapping
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from wellworn.identity.change_detector import ChangeDetector
from wellworn.identity.origins import Origin, origin_of
from wellworn.serialization.codec import Codec, Unrepresentable, is_scalar

MAX_VALUES = 100_000
ABSENT: Any = object()
_API_KEY = re.compile(r"(^|_)api_?key$", re.IGNORECASE)


class WalkOptions(NamedTuple):
    ignore: frozenset[str]
    version: str | None
    package: str
    """The top-level package of the decorated function."""
    codec: Codec


class Reach(Enum):
    BOUND = auto()
    """Through a closure, a default, a partial or `self`: what can differ between functions with one code."""
    GLOBAL = auto()
    VERSIONED = auto()
    """A global that `version` stands for. It is only searched for context-local values."""


class Location(NamedTuple):
    path: str
    """The attribute path to a value, for a warning."""
    name: str
    """The last name in that path that the program defines, to suggest for `ignore`."""
    reach: Reach


class Walk:
    """Values are numbered as they are met and described in that order, so no nesting is too deep."""

    def __init__(self, options: WalkOptions) -> None:
        self.options, self.changes = options, ChangeDetector()
        self.waiting: deque[tuple[Any, Location]] = deque()
        self.context: dict[int, tuple[str, Any]] = {}
        """Each ContextVar and thread-local that was met, with its name."""
        self._seen: dict[tuple[int, Reach], tuple[int, object]] = {}
        self._numbers = {True: 0, False: 0}
        self._spent = {True: 0, False: 0}

    @property
    def size(self) -> int:
        return sum(self._spent.values()) + sum(self._numbers.values())

    def origin(self, thing: Any) -> Origin:
        return origin_of(thing, self.options.package)

    def as_global(self, location: Location) -> Location:
        return location._replace(reach=Reach.VERSIONED if self.options.version else Reach.GLOBAL)

    def spend(self, values: int, location: Location) -> None:
        versioned = location.reach is Reach.VERSIONED
        if self._spent[versioned] + values > MAX_VALUES:
            raise Unrepresentable(f"takes the function past {MAX_VALUES:,} values")
        self._spent[versioned] += values

    def add(self, value: Any, location: Location) -> object:
        """Queue a value, and return how its container refers to it: a scalar by value, all else by number."""
        kind = type(value)
        if value is None or kind in (str, bool, float, bytes):
            return value
        if kind is int:
            return "int", hex(value)
        if is_scalar(value):
            return kind.__name__, repr(value), str(getattr(value, "tzinfo", ""))
        if value is ABSENT:
            return ()
        if seen := self._seen.get((id(value), location.reach)):
            return seen[0]
        versioned = location.reach is Reach.VERSIONED
        number = self._numbers[versioned] = self._numbers[versioned] + 1
        # Whether two equal constants or type hints are one object is up to the compiler and its caches.
        if kind not in (tuple, frozenset) and not is_hint(kind):
            self._seen[id(value), location.reach] = number, value
        self.waiting.append((value, location))
        return number

    def items(self, view: Collection[Any], location: Location) -> list[Any]:
        self.spend(len(view), location)
        return list(view) if location.reach is Reach.VERSIONED else self.changes.items(location.name, view)

    def enter(self, location: Location, name: str, *, own: bool = True) -> Location | None:
        """The location of a variable or an attribute, or None if it does not count."""
        path = f"{location.path}.{name}" if location.path else name
        if name in self.options.ignore or path in self.options.ignore:
            return None
        if location.reach is Reach.GLOBAL and _API_KEY.search(name):
            return None
        return Location(path[-200:], name if own or not location.name else location.name, location.reach)

    def read(self, getter: Callable[[], Any], location: Location) -> Any:
        if location.reach is Reach.VERSIONED and (value := getter()) is not None and is_scalar(value):
            return value
        return self.changes.value(location.name, getter)

    def member(self, location: Location, name: str, getter: Callable[[], Any], *, own: bool = True) -> object:
        inner = self.enter(location, name, own=own)
        return inner and (name, self.add(self.read(getter, inner), inner))

    def members(
        self, location: Location, scope: Mapping[str, Any], names: Collection[str], *, own: bool = True
    ) -> list[object]:
        found = (self.member(location, name, partial(scope.get, name, ABSENT), own=own) for name in names)
        return [member for member in found if member]

    def names(self, location: Location, scope: Mapping[str, Any], *, own: bool = True) -> list[str]:
        """The names in a namespace, to which more may be added. In the program's own, that name is reported."""
        if location.reach is not Reach.VERSIONED:
            self.spend(len(scope), location)
            self.changes.items("" if own else location.name, scope, affects_digest=False)
        return list(scope)


def is_hint(kind: type) -> bool:
    """Whether instances are such as `list[int]`, `int | None` or `Literal["a"]`."""
    name = kind.__name__
    return kind.__module__ in ("typing", "types") and name.endswith(("Alias", "Union", "UnionType"))
