"""Finds the values of a work within the strings of its outcome, in time linear in their length."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, compress, islice
from typing import NamedTuple

from wellworn.core.canonical import Json, canonical
from wellworn.core.naming import FORMS
from wellworn.core.templates.nodes import AS_IS, spelled
from wellworn.core.templates.paths import Path, outermost

# A value is found only between the words of an identifier: Invoice in InvoiceService, never voice.
_ATOM = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_]+|\S")
_ATOM_OR_SPACE = re.compile(rf"\s+|{_ATOM.pattern}")
_LONGEST_NAME = 80
_MOST_READINGS = 64
_MOST_COMPARED = 64
# Past these, an outcome's text stays constant. A search takes about 100 bytes a character, and a hole repeats its path.
_LONGEST_SEARCHED = 2**20
_MOST_SEARCHED = 4 * 2**20
_MOST_COPIES = 100_000
_LONGEST_PATH = 200


class CopySource(NamedTuple):
    """A value that a piece of text may be copied from, and the letter-case form applied to it."""

    path: Path
    form: str


class PossibleCopy(NamedTuple):
    """A piece of a string that may be a copy, with its possible sources, simplest first."""

    text: str
    readings: list[CopySource]


Piece = str | PossibleCopy


def _initial(text: str) -> str:
    atom = _ATOM.match(text)
    return atom[0][:3].lower() if atom else ""


@lru_cache(maxsize=4096)
def _forms(value: str) -> list[tuple[str, str]]:
    return [(form, write(value)) for form, write in FORMS.items()]


def _length(path: Path) -> int:
    return sum(len(part) if type(part) is str else 1 for part in path)


def _fingerprint(value: Json) -> tuple[int, Json]:
    """A cheap key that equal values share. It reads one leaf, to avoid serializing nested values repeatedly."""
    size = len(value) if type(value) in (dict, list) else 0
    while value and type(value) in (dict, list):
        value = value[min(value) if type(value) is dict else 0]
    return size, value if type(value) not in (dict, list) else None


class CopyableValues:
    """The values that an outcome may copy. Their letter-case forms are worked out only where one may occur."""

    def __init__(self) -> None:
        self._values: dict[tuple[int, Json], list[tuple[Path, Json]]] = defaultdict(list)
        self.lists: dict[int, list[Path]] = defaultdict(list)
        """The lists, by their length."""
        self._unspelled: dict[str, list[tuple[Path, str]]] = defaultdict(list)
        self._readings: dict[str, list[CopySource]] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._searched = self._copies = 0

    def add(self, value: Json, root: Path) -> None:
        for path, item in outermost(value, root):
            if item is None or item in ("", [], {}) or _length(path) > _LONGEST_PATH:
                continue
            self._values[_fingerprint(item)].append((path, item))
            if type(item) is list:
                self.lists[len(item)].append(path)
            elif type(item) is str and len(item) > 1:
                self.add_name(path, item)
            elif type(item) in (int, float):
                self.add_spelling(spelled(item, AS_IS), CopySource(path, AS_IS))

    def equal(self, value: Json, most: int) -> list[Path]:
        """The first paths that hold this very value."""
        if self._copies >= _MOST_COPIES:
            return []
        alike = self._values.get(_fingerprint(value), [])[:_MOST_COMPARED]
        # Python holds True equal to 1, and JSON does not.
        same = (path for path, item in alike if item == value and canonical(item) == canonical(value))
        paths = list(islice(same, most))
        self._copies += bool(paths)
        return paths

    def add_name(self, path: Path, name: str) -> None:
        if len(name) > _LONGEST_NAME:
            self.add_spelling(name, CopySource(path, AS_IS))
        else:
            self._unspelled[_initial(name)].append((path, name))

    def add_spelling(self, spelling: str, reading: CopySource) -> None:
        readings = self._readings.setdefault(spelling, [])
        if len(readings) < _MOST_READINGS:
            readings.append(reading)
        self._lengths[_initial(spelling)].add(len(spelling))

    def _spell(self, names: Iterable[tuple[Path, str]]) -> None:
        for path, name in names:
            for form, spelling in _forms(name):
                if len(spelling) > 1:
                    self.add_spelling(spelling, CopySource(path, form))

    def split(self, text: str) -> list[Piece]:
        """The text as literal pieces and copies. The longest copy at a place wins."""
        if not (self._unspelled or self._lengths) or len(text) > _LONGEST_SEARCHED:
            return [text]
        self._searched += len(text)
        if self._searched > _MOST_SEARCHED or self._copies >= _MOST_COPIES:
            return [text]
        atoms = _ATOM_OR_SPACE.findall(text)
        initials = {atom: atom[:3].lower() for atom in set(atoms)}
        for initial in self._unspelled.keys() & initials.values():
            self._spell(self._unspelled.pop(initial))
        lengths = {
            atom: sorted(self._lengths[initial], reverse=True)
            for atom, initial in initials.items()
            if initial in self._lengths
        }
        starts = list(accumulate(map(len, atoms), initial=0))
        edges, done = set(starts), 0
        pieces: list[Piece] = []
        for start, atom in compress(zip(starts, atoms, strict=False), map(lengths.__contains__, atoms)):
            if self._copies >= _MOST_COPIES:
                break
            for length in lengths[atom] if start >= done else ():
                end = start + length
                ends_a_word = end in edges and (end == len(text) or not text[end - 1].isspace())
                if ends_a_word and (spelling := text[start:end]) in self._readings:
                    pieces += [text[done:start], PossibleCopy(spelling, self._readings[spelling])]
                    done, self._copies = end, self._copies + 1
                    break
        return [*pieces, text[done:]]
