"""Finding the work's names in code, and writing placeholders for them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

from wellworn.core.canonical import Json
from wellworn.core.naming import plural, singular, word_spans, words
from wellworn.core.signature.routes import by_position
from wellworn.core.work import Work

UNKNOWN = "${name}"
_MOST_WORDS = 24
_PLAIN_KEY = re.compile(r"[a-z_][\w-]*")

_, _GRAMMAR, _NOUNS = (
    frozenset(paragraph.split())
    for paragraph in (files("wellworn.core.signature") / "vocabulary.txt").read_text("utf-8").split("\n\n")
)


def is_common(word: str) -> bool:
    return any(form in _NOUNS or form in _GRAMMAR for form in (word, word.removesuffix("s"), word[:-3] + "y"))


def fold(name: str) -> str:
    """What the spellings of a name have in common."""
    return "".join(words(name))


@lru_cache(maxsize=16)
def terms(text: str) -> list[str]:
    """The runs of words in prose that could name its subject: `line items` in `a service for line items`."""
    found = []
    for clause in re.split(r"[^\w\s-]|\n", text):
        run: list[str] = []
        for token in [*clause.split(), "the"]:
            parts = words(token)
            if not all(map(is_common, parts)):
                run += parts
            elif run:
                found.append(" ".join(run))
                run = []
    return found


@dataclass(frozen=True)
class Match:
    """Characters `start` to `end` of a name are the value at one of `paths`, in this grammatical number."""

    start: int
    end: int
    paths: tuple[str, ...]
    number: str = ""
    common: bool = False  # then it may be chance

    @property
    def listed(self) -> bool:
        return bool(self.paths) and "[]" in self.paths[0]


class Names:
    """The names in one piece of work, by where they stand in it, as in `input.fields[].name`."""

    def __init__(self, work: Work, declared: set[str]) -> None:
        self._declared = declared
        self._single: dict[str, str] = {}
        self._listed: dict[str, dict[str, None]] = {}
        self._loose: set[str] = set()
        self._matches: dict[tuple[str, bool], list[Match]] = {}
        self.lists: dict[str, set[str]] = {}
        self.routes: dict[str, str] = {}
        self._collect(work.input, "input")
        if work.key:
            self._add(work.key, "key")
        found = terms(work.text or "")
        for index, term in enumerate(found):
            self._add(term, f"text.{index + 1}/{len(found)}")

    def _collect(self, value: Json, path: str) -> None:
        if isinstance(value, str):
            self._add(value, path)
        elif isinstance(value, list):
            for item in value:
                self._collect(item, f"{path}[]")
        elif isinstance(value, dict):
            is_map = self._is_map(value, path)
            for key, item in value.items():
                if is_map:
                    self._add(key, f"{path}[].@key")
                else:
                    self._loose.update(word for word in words(key) if not is_common(word))
                self._collect(item, f"{path}[]" if is_map else f"{path}.{key}")

    def _is_map(self, value: dict[str, Json], path: str) -> bool:
        """Whether an object's keys are names, like a list's items, and so must stay out of placeholders."""
        if len(path) > 200 or not all(len(key) < 64 and _PLAIN_KEY.fullmatch(key) for key in value):
            return True
        if path.endswith("[]"):
            return False
        if path != "input" and all(isinstance(item, dict) for item in value.values()):
            return True
        mirrored = sum(fold(key) in self._declared for key in value)
        return mirrored > max(len(value) / 2, path == "input")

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

    def path_to(self, value: str) -> str | None:
        return self._single.get(fold(value))

    def lists_with(self, name: str) -> tuple[str, ...]:
        return tuple(self._listed.get(fold(name), ()))

    def find(self, name: str, *, by_chance: bool = False) -> list[Match]:
        """The work's names within a name, longest first from the left. `by_chance` adds the common items."""
        if (name, by_chance) not in self._matches:
            self._matches[name, by_chance] = list(self._find(name, by_chance))
        return self._matches[name, by_chance]

    def _find(self, name: str, by_chance: bool) -> Iterator[Match]:
        spans = word_spans(name)
        if len(spans) > _MOST_WORDS:
            yield Match(0, len(name), ())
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

    def _match(self, run: list[str], start: int, end: int, *, whole: bool) -> Match | None:
        stem, last = "".join(run[:-1]), run[-1]
        spellings = _numbers(last)
        if whole or len(run) > 1 or last not in _GRAMMAR:
            for number, word in spellings:
                if path := self._single.get(stem + word):
                    return Match(start, end, (path,), number)
        common = all(map(is_common, run))
        for number, word in spellings[: 1 if common else None]:
            if paths := self._listed.get(stem + word):
                return Match(start, end, tuple(paths), number, common)
        if not stem and not common and any(word in self._loose for _, word in spellings):
            return Match(start, end, ())
        return None

    def mask(self, name: str, case: str, matches: list[Match] | None = None) -> str:
        """The name with a placeholder for each part that came from the work."""
        written, done = "", 0
        for match in self.find(name) if matches is None else matches:
            written += name[done : match.start] + _placeholder(name, match, case)
            done = match.end
        return written + name[done:]


@lru_cache(maxsize=2**14)
def _numbers(word: str) -> list[tuple[str, str]]:
    """The spellings that the work may have for a word, each with the number that the code puts it in."""
    if not word[-1].isalpha():
        return [("", word)]
    return [("", word), ("plural_", singular(word)), ("singular_", plural(word))]


def _placeholder(name: str, match: Match, case: str) -> str:
    if not match.paths:
        return UNKNOWN
    part = name[match.start : match.end]
    if name.isupper() and len(name) > 1:
        case = "screaming"
    elif part[0].isupper():
        case = "pascal"
    elif "-" in name:
        case = "kebab"
    elif "_" in name.strip("_"):
        case = "snake"
    elif not name.islower():
        case = "camel"
    return f"${{{match.paths[0]}|{match.number}{case}}}"
