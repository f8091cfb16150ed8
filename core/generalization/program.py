"""A learned program, and how it writes the text for a spec."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from wellworn.core.generalization.conditions import ALWAYS, Condition, Row
from wellworn.core.generalization.copies import Margin, format_value
from wellworn.core.generalization.spec import IndexedSpec, bind_path
from wellworn.core.templates.paths import Path, Unfillable, named

_LONGEST_TEXT = 1_000_000


@dataclass
class Trace:
    """Collects the doubts and the supporting examples while one text is written."""

    doubts: dict[str, None] = field(default_factory=dict)
    evidence: set[frozenset[int]] = field(default_factory=set)
    """For each part that was written, the examples that have it."""
    length: int = 0
    written: dict[tuple["Hole", IndexedSpec, Path], str] = field(default_factory=dict)
    """The text of each hole, by spec and item. A file may hold one name hundreds of times."""


class Constant(str):
    """Literal text. It ends at a word boundary, so two literals that would join into one word are an error."""


@dataclass(frozen=True)
class Hole:
    readings: tuple[tuple[Path, str], ...]
    """Each path and form that fits all the examples, plainest first."""
    margin: Margin | None

    def write(self, row: Row, trace: Trace) -> str:
        if (text := trace.written.get(key := (self, row.spec, row.item))) is None:
            text = trace.written[key] = self._text(row, trace)
        return text

    def _text(self, row: Row, trace: Trace) -> str:
        values = [(row.spec.scalars.get(bind_path(path, row.item)), form) for path, form in self.readings]
        texts = [None if value is None else format_value(value, form, self.margin) for value, form in values]
        if texts[0] is None or type(values[0][0]) is bool:
            raise Unfillable
        if len(set(texts)) > 1 or ("\n" in texts[0] and self.margin is None):
            trace.doubts[f"how {named(self.readings[0][0])} is written"] = None
        return texts[0]


@dataclass(frozen=True)
class Position:
    """An item's number in its repeat."""

    start: int

    def write(self, row: Row, trace: Trace) -> str:
        return str(self.start + row.position)


class Order(NamedTuple):
    """Sorts items by a value, in a form. Without a path it keeps the order of the list."""

    path: Path = ()
    form: str = "as_is"
    reverse: bool = False
    distinct: bool = False

    def key(self, spec: IndexedSpec, item: Path) -> str:
        return format_value(spec.scalars.get(bind_path(self.path, item), False), self.form, None)

    def apply(self, spec: IndexedSpec, items: list[Path]) -> list[Path]:
        if not self.path:
            return items
        if self.distinct:
            items = list({self.key(spec, item): item for item in reversed(items)}.values())
        return sorted(items, key=lambda item: self.key(spec, item), reverse=self.reverse)


@dataclass(frozen=True)
class ItemLoop:
    """Writes its parts once for each item of a list that meets the condition."""

    path: Path
    condition: Condition
    orders: tuple[Order, ...]
    """Every order that fits the examples, simplest first."""
    parts: "tuple[ConditionalPart, ...]"

    def pieces(self, row: Row, trace: Trace) -> Iterator[str]:
        rows = (Row(row.example, row.spec, item) for item in row.spec.items(self.path, row.item))
        items = [each.item for each in rows if _holds(self.condition, each, trace)]
        ordered, *others = (order.apply(row.spec, items) for order in self.orders)
        if any(other != ordered for other in others):
            trace.doubts[f"the order of {named(self.path)}"] = None
        for position, item in enumerate(ordered):
            yield from _pieces(
                self.parts, Row(0, row.spec, item, position, position == len(ordered) - 1), trace
            )


@dataclass(frozen=True)
class PartSequence:
    """The parts whose conditions hold, with a separator between them."""

    separator: str
    parts: "tuple[ConditionalPart, ...]"
    may_be_empty: bool = True

    def write(self, row: Row, trace: Trace) -> str:
        """Raises Unfillable if a look-up table has no entry for the row, or more than one."""
        pieces = list(_pieces(self.parts, row, trace))
        if not (self.may_be_empty or any(pieces)):
            raise Unfillable
        for before, after in pairwise(filter(None, pieces)) if not self.separator else ():
            if type(before) is type(after) is Constant and before[-1].isalnum() and after[0].isalnum():
                raise Unfillable
        return self.separator.join(pieces)


GeneratorNode = str | Hole | Position | PartSequence | ItemLoop


class ConditionalPart(NamedTuple):
    """A node that is written if its condition holds. Consecutive parts that test one path form a look-up table."""

    condition: Condition
    node: GeneratorNode
    examples: frozenset[int]


def _holds(condition: Condition, row: Row, trace: Trace) -> bool:
    if not condition.rules:
        return condition.negated
    holds, test = condition.evaluate(row.passed())
    if test:
        trace.doubts[f"whether a part depends on {named(test.path) or 'its place'}"] = None
    return holds


def _pieces(parts: tuple[ConditionalPart, ...], row: Row, trace: Trace) -> Iterator[str]:
    for condition, node, examples in parts:
        if condition is not ALWAYS and not _holds(condition, row, trace):
            continue
        trace.evidence.add(examples)
        if isinstance(node, ItemLoop):
            yield from node.pieces(row, trace)
            continue
        text = Constant(node) if isinstance(node, str) else node.write(row, trace)
        trace.length += 0 if isinstance(node, PartSequence) else len(text)
        if trace.length > _LONGEST_TEXT:
            raise Unfillable
        yield text


def walk(node: GeneratorNode) -> Iterator[GeneratorNode | Condition]:
    yield node
    if isinstance(node, ItemLoop):
        yield node.condition
    if isinstance(node, PartSequence | ItemLoop):
        for part in node.parts:
            yield part.condition
            yield from walk(part.node)


def size(node: GeneratorNode) -> float:
    """A program's complexity. Of two programs that fit the examples, the smaller is preferred."""
    return sum(
        each.cost if isinstance(each, Condition) else 0.2 + isinstance(each, ItemLoop) for each in walk(node)
    )
