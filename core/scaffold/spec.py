"""Extracts the features by which two works are compared: flags, lists, and strings that may be names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from wellworn.core.canonical import Json
from wellworn.core.naming import words
from wellworn.core.signature.vocabulary import GRAMMAR, terms
from wellworn.core.work import Work

KEY = "key"
_MOST_VALUES = 2_000
_MOST_NAMES = 12
_NAME_CHARS = 200
_DEPTH = 4


@dataclass(frozen=True, slots=True)
class Item:
    """One entry of a list in the input, such as a field or an operation."""

    name: str
    attributes: frozenset[tuple[str, str]] = frozenset()


class SpecFeatures:
    def __init__(self, work: Work) -> None:
        self.key = work.key
        self.flags: set[str] = set()
        """Each scalar and each plain list item, as `path=value`. False and null count as absent."""
        self.details: set[str] = set()
        """Weaker signs of likeness: the words of names, and what the objects in lists hold."""
        self.switches: dict[str, bool] = {}
        """The booleans outside lists, by path."""
        self.strings: dict[str, str] = {}
        self.lists: dict[str, list[Item]] = {}
        self._room = _MOST_VALUES
        self._read(work.input, "input", 0)
        self._read(work.conventions, "conventions", 0)
        subjects = terms((work.text or "")[:_MOST_VALUES])
        self.details.update(word for term in subjects for word in term.split())
        if subjects and not self.strings:
            self.strings["text"] = subjects[0]
        path = PurePosixPath((work.key or "")[-_NAME_CHARS:])
        self.key_segments = [words(segment) for segment in (*path.parts[:-1], path.stem)]
        self.details.update(word for segment in self.key_segments for word in segment)
        self.facts = frozenset(self.flags | self.details)
        self.words = frozenset(fact for fact in self.details if "=" not in fact)

    def _read(self, value: Json, path: str, depth: int) -> None:
        self._room -= 1
        if isinstance(value, bool) and self._room >= 0:
            self.switches[path] = value
        if self._room < 0 or depth > _DEPTH or value is None or value is False:
            return
        if isinstance(value, list):
            self._read_list(value, path)
        elif isinstance(value, dict):
            if depth and value and all(isinstance(item, dict | str) for item in value.values()):
                self._read_list([{"name": key, **_as_object(item)} for key, item in value.items()], path)
            for key, item in value.items():
                self._read(item, f"{path}.{key}", depth + 1)
        else:
            text = str(value)[:_NAME_CHARS]
            self.flags.add(f"{path}={text}")
            if isinstance(value, str) and path.startswith("input") and text == value and words(text):
                self.strings[path] = value
                self.details.update(words(value))

    def _read_list(self, values: list[Json], path: str) -> None:
        items = self.lists[path] = []
        if values:
            self.flags.add(f"{path}[]")
        for value in values[: max(self._room, 0)]:
            self._room -= 1
            if isinstance(value, str):
                items.append(Item(value[:_NAME_CHARS]))
                self.flags.add(f"{path}[]={items[-1].name}")
            elif isinstance(value, dict):
                scalars = {
                    k: str(v)[:_NAME_CHARS] for k, v in value.items() if not isinstance(v, dict | list)
                }
                self._room -= len(scalars)
                self.details.update(f"{path}[].{key}={text}" for key, text in scalars.items())
                named = [key for key in scalars if isinstance(value[key], str)]
                if named:
                    name = scalars.pop("name" if "name" in named else named[0])
                    items.append(Item(name, frozenset(scalars.items())))


def _as_object(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {"value": value}


def names_of(specs: Sequence[SpecFeatures]) -> list[tuple[str, ...]]:
    """For each spec, the names to substitute. Names at the same index have the same role; "" means absent.

    The first spec is the new work. A string is a name if it mostly differs between specs, and a flag if it
    recurs. The last name is the part of the work's key that the other keys do not share.
    """
    paths = [
        path for path in specs[0].strings if _is_name([s.strings[path] for s in specs if path in s.strings])
    ]
    paths = paths[:_MOST_NAMES]
    counts = Counter(word for spec in specs for word in {w for segment in spec.key_segments for w in segment})
    keyed = sum(spec.key is not None for spec in specs)
    shared = {word for word, count in counts.items() if count > max(1, keyed * 0.6)}
    found = []
    for spec in specs:
        names = [*(spec.strings.get(path, "") for path in paths), _own_part(spec.key_segments, shared)]
        if paths and not any(path in spec.strings for path in paths):  # Its entity is under another key.
            names[0] = next(iter(spec.strings.values()), names[-1])
        found.append(tuple(names))
    return found


def _is_name(values: list[str]) -> bool:
    return len(set(values)) > 0.6 * len(values) and not GRAMMAR.issuperset(v.lower() for v in values)


def _own_part(segments: list[list[str]], shared: set[str]) -> str:
    for segment in reversed(segments):
        if own := [index for index, word in enumerate(segment) if word not in shared]:
            return "_".join(segment[own[0] : own[-1] + 1])
    return ""
