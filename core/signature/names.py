"""Finding the work's names in code, and writing placeholders for them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from wellworn.core.canonical import Json
from wellworn.core.naming import plural, singular, word_spans, words
from wellworn.core.signature.languages import language_of
from wellworn.core.signature.routes import by_position
from wellworn.core.signature.vocabulary import GRAMMAR, is_common, terms
from wellworn.core.work import Work

UNKNOWN = "${name}"
_MOST_WORDS = 24
_PLAIN_KEY = re.compile(r"[a-z_][\w-]*")


def fold(name: str) -> str:
    """Normalize a name by removing its letter case and separators."""
    return "".join(words(name))


@dataclass(frozen=True)
class NameMatch:
    """Characters `start` to `end` of a name are the value at one of `paths`, in this grammatical number."""

    start: int
    end: int
    paths: tuple[str, ...]
    number: str = ""
    common: bool = False  # then it may be chance

    @property
    def listed(self) -> bool:
        return bool(self.paths) and "[]" in self.paths[0]


class WorkNames:
    """The names in one piece of work, by where they stand in it, as in `input.fields[].name`."""

    def __init__(self, work: Work, top_level: set[str], declared: set[str]) -> None:
        self._declared = set(map(fold, declared))
        self._single: dict[str, str] = {}
        self._listed: dict[str, dict[str, None]] = {}
        self._loose: set[str] = set()
        self._matches: dict[tuple[str, bool], list[NameMatch]] = {}
        self.lists: dict[str, set[str]] = {}
        self.routes: dict[str, str] = {}
        self._collect(work.input, "input")
        if work.key:
            # If the input names an entity, the rest of the file name is generic, as `Mapper` in `RoleMapper.java`.
            path = PurePosixPath(work.key)
            if self._single and language_of(path):
                self._loose.update(word for word in words(str(path.parent)) if not is_common(word))
            else:
                self._add(work.key, "key")
        found = terms(work.text or "")
        for index, term in enumerate(found):
            self._add(term, f"text.{index + 1}/{len(found)}")
        # The subjects are the work's names that appear in the code's top-level declarations.
        parts = {name[match.start : match.end] for name in top_level for match in self.find(name)}
        self._subjects = {singular(fold(part)) for part in parts if not all(map(is_common, words(part)))}

    def _collect(self, value: Json, path: str, *, in_list: bool = False) -> None:
        if isinstance(value, str):
            self._add(value, path)
        elif isinstance(value, list):
            for item in value:
                self._collect(item, f"{path}[]", in_list=True)
        elif isinstance(value, dict):
            is_map = self._is_map(value, path, in_list)
            for key, item in value.items():
                if is_map:
                    self._add(key, f"{path}[].@key")
                elif not isinstance(item, bool):  # A flag's key, such as `project_scoped`, names no subject.
                    self._loose.update(word for word in words(key) if not is_common(word))
                self._collect(item, f"{path}[]" if is_map else f"{path}.{key}")

    def _is_map(self, value: dict[str, Json], path: str, in_list: bool) -> bool:
        """Whether an object's keys are names, like a list's items, and so must stay out of placeholders."""
        if len(path) > 200 or not all(len(key) < 64 and _PLAIN_KEY.fullmatch(key) for key in value):
            return True
        if in_list:
            return False
        if path != "input" and all(isinstance(item, dict) for item in value.values()):
            return True
        mirrored = [key for key in value if fold(key) in self._declared]
        return len(mirrored) > len(value) / 2 and (len(mirrored) > 1 or not is_common(mirrored[0]))

    def _add(self, value: str, path: str) -> None:
        parts = words(value)
        self._loose.update(word for word in parts if not is_common(word) and not word.isdigit())
        if not 0 < len(parts) <= _MOST_WORDS:
            return
        folded = "".join(parts)
        if "[]" not in path:
            self._single.setdefault(folded, path)
            if value.startswith("/"):
                self.routes.setdefault(by_position(value), path)
            return
        self.lists.setdefault(path, set()).add(folded)
        paths = self._listed.setdefault(folded, {})
        if len(paths) < 8:
            paths[path] = None

    def is_subject(self, name: str) -> bool:
        return singular(fold(name)) in self._subjects

    def path_to(self, value: str) -> str | None:
        return self._single.get(fold(value))

    def lists_with(self, name: str) -> tuple[str, ...]:
        return tuple(self._listed.get(fold(name), ()))

    def find(self, name: str, *, by_chance: bool = False) -> list[NameMatch]:
        """Find the work's names in an identifier, longest first from the left.

        `by_chance` includes list items that are common words, and so may match by coincidence.
        """
        if (name, by_chance) not in self._matches:
            self._matches[name, by_chance] = list(self._find(name, by_chance))
        return self._matches[name, by_chance]

    def _find(self, name: str, by_chance: bool) -> Iterator[NameMatch]:
        spans = word_spans(name)
        if len(spans) > _MOST_WORDS:
            yield NameMatch(0, len(name), ())
            return
        parts = [name[start:end].lower() for start, end in spans]
        first = 0
        while first < len(parts):
            for last in range(len(parts), first, -1):
                run = parts[first:last]
                match = self._match(run, spans[first][0], spans[last - 1][1], whole=len(run) == len(parts))
                if match and (by_chance or not match.common):
                    yield match
                    break
            first = last if match and (by_chance or not match.common) else first + 1

    def _match(self, run: list[str], start: int, end: int, *, whole: bool) -> NameMatch | None:
        stem, last = "".join(run[:-1]), run[-1]
        spellings = _numbers(last)
        if whole or len(run) > 1 or last not in GRAMMAR:
            for number, word in spellings:
                if path := self._single.get(stem + word):
                    return NameMatch(start, end, (path,), number)
        common = all(map(is_common, run))
        for number, word in spellings[: 1 if common else None]:
            if paths := self._listed.get(stem + word):
                return NameMatch(start, end, tuple(paths), number, common)
        if not stem and not common and any(word in self._loose for _, word in spellings):
            return NameMatch(start, end, ())
        return None

    def mask(self, name: str, case: str, matches: list[NameMatch] | None = None) -> str:
        """The name with a placeholder for each part that came from the work."""
        written, done = "", 0
        for match in self.find(name) if matches is None else matches:
            written += name[done : match.start] + placeholder(name, match, case)
            done = match.end
        return written + name[done:]


@lru_cache(maxsize=2**14)
def _numbers(word: str) -> list[tuple[str, str]]:
    """The spellings that the work may have for a word, each with the number that the code puts it in."""
    if not word[-1].isalpha():
        return [("", word)]
    return [("", word), ("plural_", singular(word)), ("singular_", plural(word))]


def placeholder(name: str, match: NameMatch, case: str) -> str:
    """The placeholder for a match. `case` is the default for a single lower-case word, which is ambiguous."""
    if not match.paths:
        return UNKNOWN
    if name.isupper() and len(name) > 1:
        case = "screaming"
    elif name[match.start].isupper():
        case = "pascal"
    elif "-" in name:
        case = "kebab"
    elif "_" in name.strip("_"):
        case = "snake"
    elif not name.islower():
        case = "camel"
    return f"${{{match.paths[0]}|{match.number}{case}}}"
