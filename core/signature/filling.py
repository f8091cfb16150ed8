"""Filling a described signature's placeholders and repeated members from new work."""

import re
from collections.abc import Iterator
from functools import cached_property

from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.naming import FORMS
from wellworn.core.signature.vocabulary import terms
from wellworn.core.work import Work

_FILLABLE = re.compile(r"\$\{([^|}]+)\|(\w+)\}")
_STEP = re.compile(r"\[\]|[^.\[]+")

# For each list being repeated over, by its path: the current item's key, if it has one, and its value.
Items = dict[str, tuple[str | None, Json]]


def fill(described: Json, work: Work) -> Json:
    return _Filler(work).fill(described, {})


class _Filler:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._root = {"input": work.input, "key": work.key}
        self._room = limits.LIST_ITEMS  # lists within lists multiply
        self._texts: dict[str, str] = {}
        """What each text outside a repeat is filled as."""

    @cached_property
    def _terms(self) -> list[str]:
        return terms(self._work.text or "")

    def fill(self, value: Json, items: Items) -> Json:
        if type(value) is str:
            return self._text(value, items) if "${" in value else value
        if type(value) is dict:
            return {
                key: item if type(item) is str and "${" not in item else self.fill(item, items)
                for key, item in value.items()
            }
        filled = [None if type(item) is dict and "each" in item else self.fill(item, items) for item in value]
        # An item that has a member of its own needs no repeated one.
        own = {(each.get("kind"), each.get("name")) for each in filled if type(each) is dict}
        members = []
        for item, once in zip(value, filled, strict=True):
            if once is None:
                members += [
                    each for each in self._repeat(item, items) if (each["kind"], each.get("name")) not in own
                ]
            else:
                members.append(once)
        return members

    def _text(self, text: str, items: Items) -> str:
        known = {} if items else self._texts
        if text not in known:
            known[text] = _FILLABLE.sub(lambda found: self._name(found, items), text)
        return known[text]

    def _repeat(self, member: dict[str, Json], items: Items) -> list[Json]:
        path = member["each"]
        values = list(self._follow(path, items)) if self._room > 0 else None
        self._room -= len(values or ())
        if values is None or self._room < 0 or (not values and not self._has_list(path, items)):
            return [member]
        once = {key: value for key, value in member.items() if key != "each"}
        filled = []
        for value, inner in values:
            if isinstance(value, str | int | float):
                spec = inner[path[: path.rindex("[]") + 2]][1]
                filled.append(
                    self.fill(once, inner) | ({} if type(spec) is str and spec is value else {"spec": spec})
                )
        return filled

    def _has_list(self, path: str, items: Items) -> bool:
        return any(not value for value, _ in self._follow(path.partition("[]")[0], items))

    def _follow(self, path: str, items: Items) -> Iterator[tuple[Json, Items]]:
        """Each value at a path, with the items that lead to it."""
        reached: list[tuple[Json, Items]] = [(self._root, items)]
        for step in _STEP.finditer(path):
            here = path[: step.end()]
            if here in items:
                reached = [(items[here][1], items)]
            elif step[0] == "[]":
                reached = [
                    (item, way | {here: (key, item)})
                    for value, way in reached
                    for key, item in _entries(value)
                ]
            elif step[0] == "@key":
                reached = [(way[here.removesuffix(".@key")][0], way) for _, way in reached]
            else:
                reached = [(v[step[0]], way) for v, way in reached if type(v) is dict and step[0] in v]
        return iter(reached)

    def _name(self, found: re.Match[str], items: Items) -> str:
        path, form = found.groups()
        value = None
        if path.startswith("text."):
            # The nth term means the same only in a text that is worded alike.
            place, count = map(int, path.removeprefix("text.").split("/"))
            value = self._terms[place - 1] if len(self._terms) == count else None
        elif "[]" not in path or path[: path.rindex("[]") + 2] in items:
            value = next(self._follow(path, items), (None,))[0]
        if type(value) is not str:
            return found[0]
        return FORMS[form](value[: limits.NAME_CHARS]) or found[0]


def _entries(value: Json) -> list[tuple[str | None, Json]]:
    if type(value) is dict:
        return list(value.items())
    return [(None, item) for item in value] if type(value) is list else []
