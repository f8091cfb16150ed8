"""A value with holes, and how it is filled.

A node is stored as a JSON array: its kind, then its fields. `Node` gives a JSON value, and `Part` gives a
piece of a text. Within a repeat, a path that begins with "item" leads into the current item.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import msgspec
from pydantic_core import CoreSchema, core_schema

from wellworn.core.canonical import Json, canonical
from wellworn.core.lazy import lazy
from wellworn.core.naming import FORMS
from wellworn.core.templates.paths import Path, Unfillable, at, named

Facts = dict[str, Json]
Copies = Iterator[tuple[Path, str]]

AS_IS = "as_is"
_LONG_TEXT_PARTS = 32
NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,9})?")


def spelled(value: Json, form: str) -> str:
    if type(value) is str:
        return FORMS[form](value)
    if type(value) in (int, float):
        return str(value) if type(value) is int else canonical(value).decode()
    raise Unfillable


class _Kind(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    def copies(self, place: str = "", item: Path = ()) -> Copies:
        """Yield each copied path (None means every item) with a label for where the value goes in the outcome."""
        yield from ()


class _Hole(_Kind, frozen=True):
    path: Path

    def copies(self, place: str = "", item: Path = ()) -> Copies:
        yield _absolute(self.path, item), place

    def show(self) -> str:
        """A readable form, with holes marked as ⟦path⟧."""
        return f"⟦{named(self.path)}⟧"


class Const(_Kind, tag="const", frozen=True):
    value: Json

    def fill(self, facts: Facts) -> Json:
        return self.value

    def show(self) -> Json:
        return self.value


class Copy(_Hole, tag="copy", frozen=True):
    def fill(self, facts: Facts) -> Json:
        return at(facts, self.path)


class Number(_Hole, tag="number", frozen=True):
    """A span of the request's text, read as a number."""

    def fill(self, facts: Facts) -> Json:
        if not NUMBER.fullmatch(written := at(facts, self.path)):
            raise Unfillable
        return float(written) if "." in written else int(written)


class Object(_Kind, tag="object", frozen=True):
    fields: "dict[str, Node]"

    def fill(self, facts: Facts) -> Json:
        return {key: child.fill(facts) for key, child in self.fields.items()}

    def copies(self, place: str = "", item: Path = ()) -> Copies:
        for key, child in self.fields.items():
            yield from child.copies(f"{place}.{key}", item)

    def show(self) -> Json:
        return {key: child.show() for key, child in self.fields.items()}


class List(_Kind, tag="list", frozen=True):
    items: "list[Node]"

    def fill(self, facts: Facts) -> Json:
        return [child.fill(facts) for child in self.items]

    def copies(self, place: str = "", item: Path = ()) -> Copies:
        for child in self.items:
            yield from child.copies(place.rstrip(), item)

    def show(self) -> Json:
        return [child.show() for child in self.items]


class Each(_Kind, tag="each", frozen=True):
    """A list with one value for each item of a list."""

    path: Path
    body: "Node"

    def fill(self, facts: Facts) -> Json:
        return [self.body.fill(scoped) for scoped in _items(facts, self.path)]

    def copies(self, place: str = "", item: Path = ()) -> Copies:
        return self.body.copies(place, (*_absolute(self.path, item), None))

    def show(self) -> Json:
        return [f"⟦each item of {named(self.path)}⟧", self.body.show()]


class Text(_Kind, tag="text", frozen=True, dict=True):
    parts: "Parts"

    @property
    def is_long(self) -> bool:
        """Whether it is worth keeping `holes` in memory. A file may hold one name hundreds of times."""
        return len(self.parts) > _LONG_TEXT_PARTS

    @lazy
    def holes(self) -> "list[tuple[Spelled | Repeat, list[int]]]":
        """Each distinct hole, with its positions among the parts."""
        found: dict[Spelled | int, tuple[Spelled | Repeat, list[int]]] = {}
        for position, part in enumerate(self.parts):
            if not isinstance(part, str):
                found.setdefault(part if isinstance(part, Spelled) else position, (part, []))[1].append(
                    position
                )
        return list(found.values())

    def fill(self, facts: Facts) -> str:
        if not self.is_long:
            return _fill(self.parts, facts)
        pieces: list[Any] = self.parts.copy()
        for hole, positions in self.holes:
            text = hole.fill(facts)
            for position in positions:
                pieces[position] = text
        return "".join(pieces)

    def copies(self, place: str = "", item: Path = ()) -> Copies:
        return _copies(self.parts, place, item)

    def show(self) -> str:
        return _show(self.parts)


class Spelled(_Hole, tag="copy", frozen=True):
    """A string or a number within a text, in one of the letter-case forms."""

    form: str

    def __post_init__(self) -> None:
        if self.form not in FORMS:
            raise ValueError("names an unknown letter-case form")

    def fill(self, facts: Facts) -> str:
        return spelled(at(facts, self.path), self.form)

    def show(self) -> str:
        return super().show() if self.form == AS_IS else f"⟦{named(self.path)} as {self.form}⟧"


class Repeat(_Kind, tag="each", frozen=True):
    """One piece of text for each item of a list that is not empty."""

    path: Path
    body: "Parts"
    between: "Parts"

    def fill(self, facts: Facts) -> str:
        pieces = [_fill(self.body, scoped) for scoped in _items(facts, self.path)]
        if not pieces:  # The text around the pieces holds the start of the first and the end of the last.
            raise Unfillable
        return _fill(self.between, facts).join(pieces)

    def copies(self, place: str = "", item: Path = ()) -> Copies:
        return _copies(self.body + self.between, place, (*_absolute(self.path, item), None))

    def show(self) -> str:
        return f"⟦each item of {named(self.path)}⟧{_show(self.body + self.between)}⟦end⟧"


Node = Const | Copy | Number | Object | List | Each | Text
Part = str | Spelled | Repeat
Parts = list[Part]


class NodeSchema:
    """Marks a `Node` field, so that pydantic reads and writes it as its array. An unknown kind is an error."""

    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: Any) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(
            _read, serialization=core_schema.plain_serializer_function_ser_schema(msgspec.to_builtins)
        )


def _read(stored: Json) -> Node:
    try:
        return msgspec.convert([stored], list[Node])[0]
    except msgspec.ValidationError as error:
        raise ValueError(f"is not a template node: {error}") from None


def merged(parts: Iterable[Part]) -> Parts:
    """The parts with neighbouring strings joined, and without empty ones."""
    result: Parts = []
    for literal, group in groupby((part for part in parts if part != ""), key=lambda part: type(part) is str):
        run = list(group)
        result += ["".join(map(str, run))] if literal else run
    return result


def _absolute(path: Path, item: Path) -> Path:
    return (*item, *path[1:]) if path[:1] == ("item",) else path


def _items(facts: Facts, path: Path) -> Iterator[Facts]:
    items = at(facts, path)
    if type(items) is not list:
        raise Unfillable
    return (facts | {"item": item} for item in items)


def _fill(parts: Parts, facts: Facts) -> str:
    return "".join([part if isinstance(part, str) else part.fill(facts) for part in parts])


def _copies(parts: Parts, place: str, item: Path) -> Copies:
    before = ""
    for part in parts:
        if isinstance(part, str):
            before = " ".join(re.findall(r"[^\W\d]+", part[-40:])[-1:])
        else:
            yield from part.copies(f"{place} {before}".rstrip(), item)


def _show(parts: Parts) -> str:
    return "".join(part if isinstance(part, str) else part.show() for part in parts)
