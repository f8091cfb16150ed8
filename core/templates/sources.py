"""Finds the values of a work within the strings of its outcome, in time linear in their length."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from wellworn.core.canonical import Json, canonical
from wellworn.core.naming import FORMS
from wellworn.core.templates.nodes import AS_IS, spelled
from wellworn.core.templates.paths import Path, descend

# A value is found only between the words of an identifier: Invoice in InvoiceService, never voice.
_ATOM = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_]+|\S")
_LONGEST_NAME = 80
_MOST_READINGS = 64


class Reading(NamedTuple):
    path: Path
    form: str


class Found(NamedTuple):
    """A piece of a string that may be a copy, with each way to read it as one, the plainest first."""

    text: str
    readings: list[Reading]


Piece = str | Found


def _initial(text: str) -> str:
    atom = _ATOM.match(text)
    return atom[0][:3].lower() if atom else ""


@lru_cache(maxsize=4096)
def _forms(value: str) -> list[tuple[str, str]]:
    return [(form, write(value)) for form, write in FORMS.items()]


class Sources:
    """The values that an outcome may copy. Their letter-case forms are worked out only where one may occur."""

    def __init__(self) -> None:
        self.equal: dict[bytes, list[Path]] = defaultdict(list)
        self.lists: dict[int, list[Path]] = defaultdict(list)
        """The lists, by their length."""
        self._unspelled: dict[str, list[tuple[Path, str]]] = defaultdict(list)
        self._readings: dict[str, list[Reading]] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)

    def add(self, value: Json, root: Path) -> None:
        for path, item in descend(value, root):
            if item is None or item in ("", [], {}):
                continue
            self.equal[canonical(item)].append(path)
            if type(item) is list:
                self.lists[len(item)].append(path)
            elif type(item) is str and len(item) > 1:
                self.add_name(path, item)
            elif type(item) in (int, float):
                self.add_spelling(spelled(item, AS_IS), Reading(path, AS_IS))

    def add_name(self, path: Path, name: str) -> None:
        if len(name) > _LONGEST_NAME:
            self.add_spelling(name, Reading(path, AS_IS))
        else:
            self._unspelled[_initial(name)].append((path, name))

    def add_spelling(self, spelling: str, reading: Reading) -> None:
        readings = self._readings.setdefault(spelling, [])
        if len(readings) < _MOST_READINGS:
            readings.append(reading)
        self._lengths[_initial(spelling)].add(len(spelling))

    def _spell(self, names: Iterable[tuple[Path, str]]) -> None:
        for path, name in names:
            for form, spelling in _forms(name):
                if len(spelling) > 1:
                    self.add_spelling(spelling, Reading(path, form))

    def split(self, text: str) -> list[Piece]:
        """The text as literal pieces and copies. The longest copy at a place wins."""
        atoms = [(atom.start(), atom.end(), atom[0][:3].lower()) for atom in _ATOM.finditer(text)]
        for initial in self._unspelled.keys() & {initial for _, _, initial in atoms}:
            self._spell(self._unspelled.pop(initial))
        ends, done = {end for _, end, _ in atoms} | {len(text)}, 0
        pieces: list[Piece] = []
        for start, _, initial in atoms:
            if start < done or initial not in self._lengths:
                continue
            for length in sorted(self._lengths[initial], reverse=True):
                if start + length in ends and (spelling := text[start : start + length]) in self._readings:
                    pieces += [text[done:start], Found(spelling, self._readings[spelling])]
                    done = start + length
                    break
        return [*pieces, text[done:]]
