"""Finds where a text copies its spec, and uses all the examples to tell copies from coincidences."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from wellworn.core import naming
from wellworn.core.canonical import Json
from wellworn.core.generalization.spec import IndexedSpec, generic_path, item_of
from wellworn.core.templates.nodes import AS_IS
from wellworn.core.templates.paths import Path

_LONGEST_NAME = 80
_TOKEN = re.compile(r"\n|, | \| |\w+|[ \t]+|.", re.S)
_LEFT, _RIGHT, _PLACE = 6, 4, 12


def _with_s(form: Callable[[str], str]) -> Callable[[str], str]:
    return lambda name: form(name) + "s"


FORMS: dict[str, Callable[[str], str]] = {
    **naming.FORMS,
    "stripped": str.strip,
    "capitalized": lambda name: name[:1].upper() + name[1:],
    "uncapitalized": lambda name: name[:1].lower() + name[1:],
    "spaced": lambda name: " ".join(naming.words(name)),
    "sentence": lambda name: " ".join(naming.words(name)).capitalize(),
    "joined": lambda name: "".join(naming.words(name)),
    **{f"{case} with s": _with_s(naming.FORMS[case]) for case in (AS_IS, "lower", "snake", "kebab", "camel")},
}

Margin = tuple[str, bool]
"""What starts each later line of a copied text, and whether those lines lose their trailing spaces."""


class ValueOccurrence(NamedTuple):
    start: int
    end: int
    forms: dict[Path, frozenset[str]]
    """The paths of the values that could produce this text, each with the forms that do."""
    margin: Margin | None


class CopyToken(NamedTuple):
    path: Path
    """`source` with None for each list index."""
    source: Path
    match: ValueOccurrence


Token = str | CopyToken


def format_value(value: Json, form: str, margin: Margin | None) -> str:
    first, *later = FORMS[form](str(value)).split("\n")
    start, trim = margin or ("", False)
    lines = [first, *(start + line for line in later)]
    return "\n".join(map(str.rstrip, lines) if trim and later else lines)


@lru_cache(maxsize=4096)
def _name_spellings(name: str) -> dict[str, frozenset[str]]:
    return _spellings(name, list(FORMS))


def _spellings(value: str, forms: list[str]) -> dict[str, frozenset[str]]:
    found = defaultdict(set)
    for form in forms:
        found[FORMS[form](value)].add(form)
    return {spelling: frozenset(names) for spelling, names in found.items() if spelling.strip()}


def _is_edge(text: str, at: int) -> bool:
    before, after = text[at - 1 : at], text[at : at + 1]
    if not (before.isalnum() and after.isalnum()):
        return True
    return after.isupper() and (not before.isupper() or text[at + 1 : at + 2].islower())


def _occurrences(text: str, spelling: str) -> Iterator[tuple[int, int, Margin | None]]:
    first, *later = spelling.split("\n")
    start = text.find(first.rstrip() if later else first) if first.strip() else -1
    while start >= 0:
        if later:
            yield from _with_margin(text, start, spelling)
        elif _is_edge(text, start) and _is_edge(text, start + len(first)):
            yield start, start + len(first), None
        start = text.find(first.rstrip() if later else first, start + 1)


def _with_margin(text: str, start: int, spelling: str) -> Iterator[tuple[int, int, Margin]]:
    lines = spelling.split("\n")
    found = text[start : start + len(spelling) + _LONGEST_NAME * len(lines)].split("\n")
    for line, there in zip(lines[1:], found[1:], strict=False):
        if line.strip():
            for trim in (True, False) if line.rstrip() in there else ():
                margin = there[: there.index(line.rstrip())], trim
                if text.startswith(whole := format_value(spelling, AS_IS, margin), start):
                    yield start, start + len(whole), margin
                    break
            return


def find_matches(spec: IndexedSpec, text: str) -> list[ValueOccurrence]:
    """Every occurrence of a spec value in the text, longest first. They may overlap."""
    sources: dict[str, dict[Path, frozenset[str]]] = defaultdict(dict)
    for path, value in spec.scalars.items():
        if type(value) is bool:
            continue
        is_name = type(value) is str and len(value) <= _LONGEST_NAME and value.count(" ") < 4
        spellings = _name_spellings(value) if is_name else _spellings(str(value), [AS_IS, "stripped"])
        for spelling, forms in spellings.items():
            sources[spelling][path] = forms
    found = [
        ValueOccurrence(start, end, forms, margin)
        for spelling, forms in sources.items()
        for start, end, margin in _occurrences(text, spelling)
    ]
    return sorted(found, key=lambda match: (match.start - match.end, match.start))


def disjoint(
    matches: list[ValueOccurrence], paths: Container[Path] | None, length: int
) -> list[ValueOccurrence]:
    """The longest matches of these paths that do not overlap, in the order of the text."""
    taken, kept = bytearray(length), []
    for match in matches:
        if taken.find(1, match.start, match.end) < 0:
            forms = {
                path: v for path, v in match.forms.items() if paths is None or generic_path(path) in paths
            }
            if forms:
                taken[match.start : match.end] = b"\1" * (match.end - match.start)
                kept.append(match._replace(forms=forms))
    return sorted(kept, key=lambda match: match.start)


def _literals(text: str, matches: list[ValueOccurrence]) -> list[str]:
    """The text before each match, and after the last."""
    starts, ends = [0, *(match.end for match in matches)], [*(match.start for match in matches), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _contexts(text: str, matches: list[ValueOccurrence]) -> Iterator[tuple[str, str, str]]:
    literals = _literals(text, matches)
    for match, before, after in zip(matches, literals, literals[1:], strict=False):
        left, right = ("\1" + before)[-_LEFT:], (after + "\1")[:_RIGHT]
        yield (
            left[max(left.rfind("\n"), 0) :],
            text[match.start : match.end],
            "".join(right.partition("\n")[:2]),
        )


def _without_coincidences(
    texts: list[str], matches: list[list[ValueOccurrence]]
) -> list[list[ValueOccurrence]]:
    """Drops a match if other examples have the same text in the same context, with no value to copy it from."""
    constant = "".join("\1" + "\1".join(_literals(*each)) for each in zip(texts, matches, strict=True)) + "\1"
    vocabulary = set(naming.words(constant))
    contexts = [list(_contexts(*each)) for each in zip(texts, matches, strict=True)]
    coincidences = {
        context
        for context, count in Counter(context for each in contexts for context in each).items()
        if vocabulary.issuperset(naming.words(context[1][:_LONGEST_NAME]))
        and constant.count("".join(context)) >= max(min(2, len(texts) // 3), 1, count / 4)
    }
    return [
        [match for match, context in zip(*each, strict=True) if context not in coincidences]
        for each in zip(matches, contexts, strict=True)
    ]


def tokenize(
    texts: list[str], found: list[list[ValueOccurrence]], paths: dict[Path, int]
) -> list[list[Token]]:
    """Split each text into constant tokens and copies. `paths` maps each copyable path to its value count."""
    matches = [disjoint(each, paths, len(text)) for each, text in zip(found, texts, strict=True)]
    matches = _without_coincidences(texts, matches)
    places = [list(_places(*each)) for each in zip(texts, matches, strict=True)]
    votes: Counter[tuple[str, Path]] = Counter()
    for each in zip(matches, places, strict=True):
        for match, place in zip(*each, strict=True):
            votes.update((key, path) for path in set(map(generic_path, match.forms)) for key in place)
    tokenized = []
    for text, own, where in zip(texts, matches, places, strict=True):
        # Of two paths that fit a place equally often, the one with fewer other values explains it better.
        support = [
            {
                path: (*(votes[key, path] for key in place), -paths[path])
                for path in map(generic_path, match.forms)
            }
            for match, place in zip(own, where, strict=True)
        ]
        literals = _literals(text, own)
        tokens: list[Token] = _TOKEN.findall(literals[0])
        for match, source, after in zip(own, _sources(text, own, support), literals[1:], strict=True):
            tokens += [CopyToken(generic_path(source), source, match), *_TOKEN.findall(after)]
        tokenized.append(tokens)
    return tokenized


def _places(text: str, matches: list[ValueOccurrence]) -> Iterator[tuple[str, str]]:
    """Two keys for the text around each match on its line: a long one and a short one."""
    literals = _literals(text, matches)
    for before, after in pairwise(literals):
        left = before[-_PLACE:].rpartition("\n")[2]
        yield f"{left}\1{after[:1]}", f"{left[-2:]}\2"


def _sources(
    text: str, matches: list[ValueOccurrence], support: list[dict[Path, tuple[int, ...]]]
) -> Iterator[Path]:
    """Choose a source path for each match.

    Where several spec values are equal, prefer the list item that the same line copies from, then the path
    most often copied in this context.
    """
    following: list[tuple[Path, int]] = []
    upcoming: tuple[Path, int] = (), len(text)
    for match in reversed(matches):
        following.append(upcoming)
        item, *others = map(item_of, match.forms)
        if item and all(_shared(item, other) for other in others):
            upcoming = item, match.start
    used: Counter[Path] = Counter()
    previous: tuple[Path, int] = (), 0
    for match, votes, upcoming in zip(matches, support, reversed(following), strict=True):
        after_previous = text.find("\n", previous[1], match.start) < 0
        before_upcoming = text.find("\n", match.end, upcoming[1]) < 0
        ranks = {}
        for source in match.forms:
            before, after = _shared(source, previous[0]), _shared(source, upcoming[0])
            inline = (before and after_previous) or (after and before_upcoming) or not item_of(source)
            usual = votes[generic_path(source)]
            likely = 4 * usual[0] > max(votes.values())[0]
            ranks[source] = (
                likely,
                inline,
                usual[0],
                before and after,
                usual,
                before or after,
                -used[source],
                before,
            )
        yield (source := max(ranks, key=ranks.__getitem__))
        used[source] += 1
        if item_of(source):
            previous = item_of(source), match.end


def _shared(item: Path, other: Path) -> bool:
    """Whether two items lie within the same item of the outermost list."""
    depth = next((depth + 1 for depth, part in enumerate(item) if type(part) is int), 0)
    return bool(depth) and item[:depth] == other[:depth]
