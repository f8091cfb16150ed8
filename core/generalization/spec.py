"""Indexes a request's JSON input for the learner: its values by path, and the tests that each item passes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from wellworn.core.canonical import Json
from wellworn.core.templates.paths import Path, Unfillable, at, descend, named

_LONGEST_CATEGORY = 48
_MOST_FLAGS = 4
_MOST_COUNTED = 24
_LENGTHS = range(32, 121, 8)


class Test(NamedTuple):
    """A question about the value at a path, in which None stands for the current item of a list."""

    path: Path
    kind: str
    value: str = ""
    over: str = ""
    """With "any" or "all", it is asked of a list's items."""
    flag: "Test | None" = None
    """With "any", a second test that the same item must pass."""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.over, named(self.path), self.kind, self.value]))


FIRST, LAST = Test((), "first"), Test((), "last")


def generic_path(path: Path) -> Path:
    """The path with None for each index."""
    return tuple(None if type(part) is int else part for part in path)


def bind_path(path: Path, item: Path) -> Path:
    """Replace each None in a generic path with the corresponding index of `item`."""
    return tuple(
        item[depth] if part is None and depth < len(item) else part for depth, part in enumerate(path)
    )


def item_of(path: Path) -> Path:
    """The innermost list item that holds the path; empty for the spec itself."""
    while path and type(path[-1]) is not int:
        path = path[:-1]
    return path


class IndexedSpec:
    def __init__(self, value: Json) -> None:
        self.value = value
        self.scalars: dict[Path, Json] = {}
        self._own: dict[Path, set[Test]] = defaultdict(set)
        self._lists: dict[Path, list[Path]] = defaultdict(list)
        self._tests: dict[Path, set[Test]] = {}
        self._around: dict[tuple[Path, bool, bool], frozenset[Test]] = {}
        for path, part in descend(value):
            if part is None or not path:
                continue
            self._own[item_of(path)].update(_tests_of(generic_path(path), part))
            if type(part) is list:
                self._lists[item_of(path)].append(path)
            elif type(part) is not dict:
                self.scalars[path] = part

    def items(self, path: Path, within: Path) -> list[Path]:
        """The items of the list at a generic path."""
        where = bind_path(path, within)
        try:
            found = at(self.value, where)
        except Unfillable:
            return []
        return [(*where, index) for index in range(len(found))] if type(found) is list else []

    def tests(self, item: Path) -> set[Test]:
        """The tests that pass for an item, including those over the lists nested in it."""
        if item not in self._tests:
            found = set(self._own[item])
            for path in self._lists[item]:
                found.update(_over_items([self.tests(each) for each in self.items(path, item)]))
            self._tests[item] = found
        return self._tests[item]

    def tests_around(self, item: Path, first: bool, last: bool) -> frozenset[Test]:
        """The tests that pass for an item at its place in a repeat, or for anything that holds it."""
        if (found := self._around.get((item, first, last))) is None:
            place = frozenset([FIRST] * first + [LAST] * last)
            found = self._around[item, first, last] = place.union(*map(self.tests, enclosing(item)))
        return found


def enclosing(item: Path) -> Iterator[Path]:
    """The item, each item that holds it, and the spec itself."""
    yield item
    while item:
        yield (item := item_of(item[:-1]))


def _tests_of(path: Path, value: Json) -> Iterator[Test]:
    yield Test(path, "is present")
    if type(value) is bool:
        yield Test(path, "is", repr(value))
    elif type(value) is list:
        if value:
            yield Test(path, "is not empty")
        if value[1:]:
            yield Test(path, "has several items")
        yield from (
            Test(path, "has more items than", str(n)) for n in range(2, min(len(value), _MOST_COUNTED))
        )
        if all(type(item) is str for item in value):  # A formatter breaks a list that is too long for a line.
            length = sum(len(item) + len('"", ') for item in value)
            yield from (Test(path, "is longer than", str(limit)) for limit in _LENGTHS if length > limit)
    elif type(value) is not dict:
        if value:
            yield Test(path, "is not empty")
        if type(value) is str and "\n" in value.strip():
            yield Test(path, "has several lines")
        elif len(written := repr(value)) <= _LONGEST_CATEGORY:
            yield Test(path, "is", written)


def _over_items(items: list[set[Test]]) -> Iterator[Test]:
    for tests in items:
        own = [test for test in tests if not test.over]
        flags = sorted(test for test in own if test.value in ("True", "False"))[:_MOST_FLAGS]
        yield from (test._replace(over="any") for test in tests if test.over != "all")
        for test, flag in product(own, flags):
            if test.kind == "is" and test.path != flag.path:
                yield test._replace(over="any", flag=flag)
    if items:
        yield from (test._replace(over="all") for test in set.intersection(*items) if not test.over)


def map_paths(specs: list[Json]) -> frozenset[Path]:
    """The paths of objects whose keys are data, as in `fields: {email: "str"}`: keys vary, value types do not."""
    objects: dict[Path, list[dict[str, Json]]] = defaultdict(list)
    for spec in specs:
        for path, value in descend(spec):
            if path and value and type(value) is dict:
                objects[generic_path(path)].append(value)
    found = set()
    for path, seen in objects.items():
        keys = Counter(key for each in seen for key in each)
        kinds = {type(value) for each in seen for value in each.values()}
        varied = (
            len(keys) > 1.5 * max(map(len, seen)) and sorted(keys.values())[len(keys) // 2] < len(seen) / 2
        )
        if varied and len(kinds) == 1 and kinds != {bool}:
            found.add(path)
    return frozenset(found)


def with_entries(value: Json, maps: frozenset[Path], path: Path = ()) -> Json:
    """The value with each of these objects as a list of keys and values."""
    if not maps:
        return value
    if type(value) is list:
        return [with_entries(item, maps, (*path, None)) for item in value]
    if type(value) is not dict:
        return value
    if path in maps:
        return [{"key": key, "value": item} for key, item in value.items()]
    return {key: with_entries(item, maps, (*path, key)) for key, item in value.items()}
