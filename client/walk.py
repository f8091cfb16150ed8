"""The state of one walk over everything that a function can read."""

import re
from collections import deque
from collections.abc import Callable, Collection, Mapping
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from wellworn.origins import Origin, origin_of
from wellworn.values import Codec, Inexact, is_scalar
from wellworn.watch import Watch

MOST_VALUES = 100_000
ABSENT: Any = object()
_API_KEY = re.compile(r"(^|_)api_?key$", re.IGNORECASE)


class Rules(NamedTuple):
    ignore: frozenset[str]
    version: str | None
    package: str
    """The decorated function's."""
    codec: Codec


class Reach(Enum):
    BOUND = auto()
    """Through a closure, a default, a partial or `self`, in which alone two functions may differ."""
    GLOBAL = auto()
    VERSIONED = auto()
    """A global that `version` stands for. It is only searched for context-local values."""


class Place(NamedTuple):
    path: str
    """The way to a value, for a warning."""
    name: str
    """The last name on that way that is the program's own, for `ignore`."""
    reach: Reach


class Walk:
    """Values are numbered as they are met and described in that order, so no nesting is too deep."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.watch = rules, Watch()
        self.waiting: deque[tuple[Any, Place]] = deque()
        self.context: dict[int, tuple[str, Any]] = {}
        """Each ContextVar and thread-local that was met, with its name."""
        self._seen: dict[tuple[int, Reach], tuple[int, object]] = {}
        self._numbers = {True: 0, False: 0}
        self._spent = {True: 0, False: 0}

    @property
    def size(self) -> int:
        return sum(self._spent.values()) + sum(self._numbers.values())

    def origin(self, thing: Any) -> Origin:
        return origin_of(thing, self.rules.package)

    def as_global(self, place: Place) -> Place:
        return place._replace(reach=Reach.VERSIONED if self.rules.version else Reach.GLOBAL)

    def spend(self, values: int, place: Place) -> None:
        versioned = place.reach is Reach.VERSIONED
        if self._spent[versioned] + values > MOST_VALUES:
            raise Inexact(f"takes the function past {MOST_VALUES:,} values")
        self._spent[versioned] += values

    def add(self, value: Any, place: Place) -> object:
        """What stands for a value in its holder's description: a scalar itself, or else its number."""
        kind = type(value)
        if value is None or kind in (str, bool, float, bytes):
            return value
        if kind is int:
            return "int", hex(value)
        if is_scalar(value):
            return kind.__name__, repr(value), str(getattr(value, "tzinfo", ""))
        if value is ABSENT:
            return ()
        if seen := self._seen.get((id(value), place.reach)):
            return seen[0]
        versioned = place.reach is Reach.VERSIONED
        number = self._numbers[versioned] = self._numbers[versioned] + 1
        # Whether two equal constants or type hints are one object is up to the compiler and its caches.
        if kind not in (tuple, frozenset) and not is_hint(kind):
            self._seen[id(value), place.reach] = number, value
        self.waiting.append((value, place))
        return number

    def items(self, view: Collection[Any], place: Place) -> list[Any]:
        self.spend(len(view), place)
        return list(view) if place.reach is Reach.VERSIONED else self.watch.items(place.name, view)

    def enter(self, place: Place, name: str, *, own: bool = True) -> Place | None:
        """The place of a variable or an attribute, or None if it does not count."""
        path = f"{place.path}.{name}" if place.path else name
        if name in self.rules.ignore or path in self.rules.ignore:
            return None
        if place.reach is Reach.GLOBAL and _API_KEY.search(name):
            return None
        return Place(path[-200:], name if own or not place.name else place.name, place.reach)

    def read(self, getter: Callable[[], Any], place: Place) -> Any:
        if place.reach is Reach.VERSIONED and (value := getter()) is not None and is_scalar(value):
            return value
        return self.watch.value(place.name, getter)

    def member(self, place: Place, name: str, getter: Callable[[], Any], *, own: bool = True) -> object:
        inner = self.enter(place, name, own=own)
        return inner and (name, self.add(self.read(getter, inner), inner))

    def members(
        self, place: Place, scope: Mapping[str, Any], names: Collection[str], *, own: bool = True
    ) -> list[object]:
        found = (self.member(place, name, partial(scope.get, name, ABSENT), own=own) for name in names)
        return [member for member in found if member]

    def names(self, place: Place, scope: Mapping[str, Any], *, own: bool = True) -> list[str]:
        """The names in a namespace, to which more may be added. In the program's own, that name is reported."""
        if place.reach is not Reach.VERSIONED:
            self.spend(len(scope), place)
            self.watch.items("" if own else place.name, scope, sure=False)
        return list(scope)


def is_hint(kind: type) -> bool:
    """Whether instances are such as `list[int]`, `int | None` or `Literal["a"]`."""
    name = kind.__name__
    return kind.__module__ in ("typing", "types") and name.endswith(("Alias", "Union", "UnionType"))
