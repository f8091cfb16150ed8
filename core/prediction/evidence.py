"""The examples of one program, and the reasons why they may not cover a new request."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TypeVar

from wellworn.core.canonical import canonical, digest
from wellworn.core.lazy import lazy
from wellworn.core.prediction.example import Example, leaves_of
from wellworn.core.prediction.fields import Fields, comparisons
from wellworn.core.prediction.request import Request
from wellworn.core.prediction.rivals import Copy, Rivals, copies_of
from wellworn.core.templates.nodes import Const, Each, Facts, Node, Spelled, Text
from wellworn.core.templates.paths import leaves
from wellworn.core.templates.program import Program

DISTINCT = 3
"""How many users, or values of a field, show that an answer does not depend on them."""
WORDING = "the wording"
_MOST_PATHS = 256
_LITERAL = re.compile(r"""(?<!\w)(?:"[^"\n]*"|'[^'\n]*'|\d+\b)|\0""")

_Key = TypeVar("_Key")
SpanRivals = dict[tuple[str, str], Rivals]
"""By role and form. Programs share them, since most programs with spans have few examples."""


class Member(NamedTuple):
    example: Example
    values: Fields


def values_of(request: Request, symbols: list[str], spans: list[str]) -> Fields:
    """All that may differ between two requests with one program."""
    fields = request.fields | comparisons(request.fields)
    if not request.text:
        return fields
    copied = {f"copied text {number}": digest(span, size=6) for number, span in enumerate(spans, 1)}
    return fields | copied | {WORDING: digest(symbols, size=8)}


def tools_of(program: Program) -> str:
    return " ".join(sorted({action.op for action in program.actions}))


class Evidence:
    def __init__(self, number: int, program: Program) -> None:
        self.number = number
        self.program = program
        self.tools = tools_of(program)
        self.members: dict[int, Member] = {}
        """By row, earliest first."""
        self._users = Counter[str | None]()
        self._values: dict[str, Counter[str | float]] = defaultdict(Counter)
        self._having = Counter[str]()
        self._ranges: dict[str, tuple[float, float]] = {}
        self._rivals: dict[Copy, Rivals] = {}

    @lazy
    def copies(self) -> list[Copy]:
        return copies_of(self.program)

    @lazy
    def roles(self) -> list[str]:
        return sorted(self.program.roles)

    @lazy
    def family(self) -> str:
        """Its constant words. Programs that differ only in slots and literals have like requests."""
        words = [action.op for action in self.program.actions]
        for node in leaves_of(self.program):
            if isinstance(node, Const):
                words += [_LITERAL.sub("", str(value)) for _, value in leaves(node.value) if value]
            elif isinstance(node, Text):
                words.append(_LITERAL.sub("", "".join(p if isinstance(p, str) else "\0" for p in node.parts)))
        return digest(list(filter(None, words)), size=8)

    @lazy
    def has_constant_text(self) -> bool:
        return any(map(_has_constant_text, leaves_of(self.program)))

    def add(self, row: int, member: Member, shared: SpanRivals) -> None:
        self.members[row] = member
        self._users[member.example.request.user] += 1
        for path, value in member.values.items():
            if path in self._values or len(self._values) < _MOST_PATHS:
                self._values[path][value] += 1
                self._having[path] += 1
                if type(value) is float and path in self._ranges:
                    self._ranges[path] = min(self._ranges[path][0], value), max(self._ranges[path][1], value)
        facts = member.example.facts
        for copy in self.copies:
            if rivals := self._rivals_of(copy, facts, shared):
                rivals.learn(copy, facts)

    def remove(self, row: int) -> None:
        example, values = self.members.pop(row)
        _decrement(self._users, example.request.user)
        for path, value in values.items():
            if value in self._values.get(path, ()):
                _decrement(self._values[path], value)
                _decrement(self._having, path)
                if not self._values[path]:
                    del self._values[path]
                if value in self._ranges.get(path, ()):
                    del self._ranges[path]

    def _rivals_of(self, copy: Copy, facts: Facts, shared: SpanRivals) -> Rivals | None:
        if copy.path[0] == "spans":
            key = self.program.places[copy.path], copy.form
            return shared.get(key) or shared.setdefault(key, Rivals(copy, facts))
        if copy.values(facts) is None:  # The example was too large to keep its input.
            return None
        return self._rivals.get(copy) or self._rivals.setdefault(copy, Rivals(copy, facts))

    def count(self, path: str, value: str | float | None) -> int:
        """How many examples had this value there; None is no value."""
        if value is None:
            return len(self.members) - self._having[path]
        return self._values[path][value] if path in self._values else 0

    def unexplained(self, values: Fields) -> list[str]:
        """The paths where the request differs from the evidence, and the evidence has hardly varied."""
        return [
            path
            for path in {**values, **self._values}
            if len(self._values.get(path, ())) < DISTINCT and not self.count(path, values.get(path))
        ]

    def is_private(self, user: str | None) -> bool:
        named = len(self._users) - (None in self._users)
        return user not in self._users and named < DISTINCT and self.has_constant_text

    def obstacles(self, request: Request, values: Fields, facts: Facts, shared: SpanRivals) -> Iterator[str]:
        if self.is_private(request.user):
            yield "Only other users have had this answer, and fewer than three of them."
        if paths := self.unexplained(values):
            yield (
                f"This answer has not been seen with this value of {', '.join(paths[:5])}, "
                "nor with three different values there."
            )
        yield from islice(self._out_of_range(values), 3)
        for copy in self.copies:
            spanned = copy.path[0] == "spans"
            rivals = (
                shared.get((self.program.places[copy.path], copy.form)) if spanned else self._rivals.get(copy)
            )
            if rivals and (obstacle := rivals.obstacle(copy, facts)):
                yield obstacle

    def _out_of_range(self, values: Fields) -> Iterator[str]:
        for path, value in values.items():
            if len(seen := self._values.get(path, ())) < DISTINCT or value in seen:
                continue
            if path not in self._ranges:
                numbers = [each for each in seen if type(each) is float]
                self._ranges[path] = min(numbers, default=float("inf")), max(numbers, default=-float("inf"))
            least, most = self._ranges[path]
            if type(value) is float:
                margin = (most - least) * min(0.5, 3 / len(seen))
                # A clock or a counter always lies past the range seen.
                latest = islice(reversed(self._values[path]), DISTINCT)
                rising = all(type(each) is float and each >= most - 2 * margin for each in latest)
                highest = 2 * most - least if rising else most + margin
                if not least - margin <= value <= highest or value <= 0 < least:
                    yield f"The value of {path} lies outside the range seen with this answer."
            elif least <= most and all(type(each) is float for each in seen):
                yield f"The value of {path} has always been a number with this answer."


def _has_constant_text(node: Node) -> bool:
    if isinstance(node, Const):
        return canonical(node.value) not in (b"null", b"true", b"false", b'""', b"[]", b"{}")
    if isinstance(node, Text):
        return not all(isinstance(part, Spelled) for part in node.parts)
    return isinstance(node, Each)


def _decrement(counts: Counter[_Key], key: _Key) -> None:
    counts[key] -= 1
    if not counts[key]:
        del counts[key]
