"""Rewrites one file's names, replacing those specific to the work or the project with placeholders."""

import re
from functools import cache

from wellworn.core.naming import words
from wellworn.core.signature.names import UNKNOWN, WorkNames
from wellworn.core.signature.origins import Origins, package_of
from wellworn.core.signature.routes import Route, by_position
from wellworn.core.signature.source import ParsedSource
from wellworn.core.signature.symbols import Tokens
from wellworn.core.signature.type_text import TypeWriter
from wellworn.core.signature.vocabulary import is_common

IMPORTED = "${imported}"
_VAGUE = frozenset({"Any", "any", "unknown"})
_PLACEHOLDER = r"\$\{[^}]*\}"
_PLACEHOLDERS = re.compile(rf"{_PLACEHOLDER}(?:[-_.]*{_PLACEHOLDER})*")
_IDENTIFIER = re.compile(r"(?!\d)[\w$]*|\*")
_PLAIN_SEGMENT = re.compile(r"(?:[^\W\d]|[-.]){1,40}|[a-z]{1,8}\d{1,2}")


def starred(text: str) -> str:
    """Text as signatures are compared: any placeholder is the same as any other."""
    return _PLACEHOLDERS.sub("*", text)


class NameScope:
    def __init__(self, source: ParsedSource, names: WorkNames, origins: Origins) -> None:
        self._source, self._names, self._language = source, names, source.language
        origin = {module: origins.of(module, source) for module in {each.module for each in source.imports}}
        self.packages = sorted({package_of(m, source) for m in origin if origin[m] == "third party"})
        self._own = {each.local for each in source.imports if origin[each.module] == "own"}
        self._foreign = {
            each.local: each.name if each.name and each.name != "default" else each.local
            for each in source.imports
            if origin[each.module] != "own"
        }
        self._shown = TypeWriter(cache(self._reference), self._knows)
        self._compared = TypeWriter(cache(self._compared_reference), self._knows, _VAGUE)
        self._parameter = TypeWriter(self._parameter_reference, self._knows, _VAGUE)

    def name(self, name: str) -> str:
        """Mask a declared name. A name that is a string or an expression is content, so it is hidden entirely."""
        if not _IDENTIFIER.fullmatch(name):
            return UNKNOWN
        return name if name.startswith("__") and name.endswith("__") else self._mask(name)

    def reexport(self, name: str) -> str:
        if name in self._foreign:
            return self._library(self._foreign[name])
        return name if name in ("*", "default") else self._imported(name)

    def type(self, tokens: Tokens) -> str:
        return self._shown.write(tokens) if tokens else ""

    def compared(self, tokens: Tokens, *, parameter: bool = False) -> str:
        return starred((self._parameter if parameter else self._compared).write(tokens)) if tokens else ""

    def file_name(self) -> str:
        path = self._source.path
        return (self._if_plain(path.stem, self._language.file_case) or UNKNOWN) + path.suffix.lower()

    def route(self, route: Route) -> tuple[str, str]:
        """The route in two forms: for display, and for comparison."""
        if stated := self._names.routes.get(by_position(route.path)):
            return f"{route.verb} ${{{stated}|as_is}}", f"{route.verb} *"
        shown, compared = [], []
        for segment in route.path.split("/")[1:]:
            if segment.startswith("{") and _IDENTIFIER.fullmatch(segment[1:-1]):
                shown.append(f"{{{self._mask(segment[1:-1])}}}")
                compared.append("{}")
            else:  # anything but plain words may be an id or a secret
                plain = not segment or _PLAIN_SEGMENT.fullmatch(segment)
                shown.append(self._names.mask(segment, "kebab") if plain else UNKNOWN)
                compared.append(starred(shown[-1]))
        return f"{route.verb} /{'/'.join(shown)}", f"{route.verb} /{'/'.join(compared)}"

    def _mask(self, name: str) -> str:
        return self._names.mask(name, self._language.case)

    def _knows(self, name: str) -> bool:
        return any(
            name in known
            for known in (self._own, self._foreign, self._source.declared, self._language.built_in)
        )

    def _reference(self, dotted: str) -> str:
        head, dot, rest = dotted.partition(".")
        language = self._language
        if head in self._own:
            return self._imported(dotted.rpartition(".")[2])
        if head in self._foreign:
            name = (self._foreign[head] + dot + rest).removeprefix("typing.")
            return language.synonyms.get(name) or self._library(name)
        if self._source.declared.get(head) in ("class", "enum"):
            return self.name(head)  # what follows may be an enum's value
        if head not in self._source.declared and (head in language.built_in or head in language.scalars):
            return dotted
        return ".".join(map(self.name, dotted.split(".")))

    def _compared_reference(self, dotted: str) -> str:
        own = dotted.partition(".")[0] in self._own
        return UNKNOWN if own else _PLACEHOLDERS.sub(UNKNOWN, self._reference(dotted))

    def _parameter_reference(self, dotted: str) -> str:
        return "scalar" if dotted in self._language.scalars else self._compared.name(dotted)

    def _library(self, name: str) -> str:
        """Keep a library's name, except for parts that name the work's subject, as in a generated client."""
        matches = [
            match for match in self._names.find(name) if self._names.is_subject(name[match.start : match.end])
        ]
        return self._names.mask(name, self._language.case, matches)

    def _imported(self, name: str) -> str:
        masked = self._if_plain(name, self._language.case)
        return masked if masked and "|" in masked and UNKNOWN not in masked else IMPORTED

    def _if_plain(self, name: str, case: str) -> str | None:
        """The masked name, or None if it contains anything but the work's names and common words."""
        masked = self._names.mask(name, case)
        return masked if all(map(is_common, words(_PLACEHOLDERS.sub(" ", masked)))) else None
