"""Turns one accepted run into a program: each value of its outcome is a constant, or a copy from its work."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from wellworn.core.canonical import Json, canonical
from wellworn.core.hashing import is_map
from wellworn.core.templates import repeats
from wellworn.core.templates.filled_size import check_fill
from wellworn.core.templates.nodes import (
    AS_IS,
    NUMBER,
    Const,
    Copy,
    Each,
    Facts,
    List,
    Node,
    Number,
    Object,
    Part,
    Parts,
    Repeat,
    Spelled,
    Text,
    merged,
)
from wellworn.core.templates.paths import Path, Unfillable, at, leaves, outermost
from wellworn.core.templates.program import Action, Program, known_after
from wellworn.core.templates.sources import CopyableValues, Piece, PossibleCopy
from wellworn.core.templates.spans import Span, Spans
from wellworn.core.templates.stages import waits
from wellworn.core.work import Run

_MOST_LISTS = 4
_SAMPLE_ITEMS = 3
_SHORTEST_ECHO = 3


def abstract(run: Run, facts: Facts) -> tuple[Program, list[Span]]:
    """The program, and where its spans lie in the text. `facts` holds every step of the thread."""
    given, sources = len(run.work.steps), CopyableValues()
    sources.add(run.work.input, ("input",))
    for index, step in enumerate(run.work.steps):
        sources.add({"args": step.args, "result": step.result}, ("steps", index))
    spans = Spans(run.work.text, sources) if run.work.text else None
    if spans:
        values = (value for _, value in leaves([[step.args for step in run.steps], run.output]))
        spans.reserve(filter(None, (_as_text(v) for v in values if not sources.equal(v, 1))))
    abstractor, actions = _Abstractor(facts, sources, spans), []
    for index, step in enumerate(run.steps, given):
        actions.append(
            Action(op=step.op, primitive=step.primitive, args=abstractor.node(step.args), waits=waits(step))
        )
        sources.add(step.result, ("steps", index, "result"))
    output = abstractor.node(run.output)
    files = [
        (abstractor.text(f.path, in_code=True), abstractor.text(f.content, in_code=True)) for f in run.files
    ]
    program = Program(
        node_type=run.work.node_type,
        layer=run.work.layer,
        given=given,
        actions=actions,
        output=output,
        files=files,
    )
    taken = spans.taken if spans else []
    if echoes := list(
        _echoes(program, facts | {"spans": [(run.work.text or "")[slice(*span)] for span in taken]})
    ):
        program = replace(program, echoes=echoes)
    return program, taken


def _as_text(value: Json) -> str | None:
    if type(value) in (int, float):
        written = canonical(value).decode()
        return written if NUMBER.fullmatch(written) else None
    return value if type(value) is str else None


class _Abstractor:
    def __init__(
        self, facts: Facts, sources: CopyableValues, spans: Spans | None, item: CopyableValues | None = None
    ) -> None:
        self._facts, self._sources, self._spans, self._item = facts, sources, spans, item

    def node(self, value: Json, key: str | None = None) -> Node:
        if value is None or value in ("", [], {}):
            return Const(value)
        # An object is copied field by field, so that each field is guarded on its own.
        if (type(value) is not dict or is_map(value)) and (path := self._equal(value, key)):
            return Copy(path)
        if type(value) is dict:
            fields = {name: self.node(value[name], name) for name in sorted(value)}
            return (
                Const(value) if _constant(fields.values()) else Object({name: fields[name] for name in value})
            )
        if type(value) is list:
            if each := self._each(value):
                return each
            items = [self.node(item, key) for item in value]
            return Const(value) if _constant(items) else List(items)
        written = _as_text(value)
        if self._spans and written and (whole := self._spans.whole(written)):
            span = self._spans.take(whole.path) or ()
            return Text([Spelled(span, whole.form)]) if type(value) is str else Number(span)
        return self.text(value, in_code=False) if type(value) is str else Const(value)

    def _equal(self, value: Json, key: str | None) -> Path | None:
        paths = [path for known in (self._item, self._sources) if known for path in known.equal(value, 8)]
        same_name = next((path for path in paths if path[-1] == key), None)
        # Two booleans are equal half the time by chance, so a boolean is a copy only if its key matches too.
        return same_name or (paths[0] if paths and type(value) is not bool else None)

    def _each(self, value: list[Json]) -> Node | None:
        for known in filter(None, (self._item, self._sources)):
            for path in known.lists.get(len(value), ())[-_MOST_LISTS:]:
                items = at(self._facts, path)
                for item, piece in islice(zip(items, value, strict=True), _SAMPLE_ITEMS):
                    own = CopyableValues()
                    own.add(item, ("item",))
                    body = _Abstractor(self._facts | {"item": item}, self._sources, None, own).node(piece)
                    uses_item = any(copied[0] == "item" for copied, _ in body.copies(item=("item",)))
                    if uses_item and _gives(node := Each(path, body), self._facts, value):
                        return node
        return None

    def text(self, value: str, *, in_code: bool) -> Node:
        if self._spans:
            self._spans.reserve_quoted(value)
        pieces = self._split(value)
        if self._spans and len(pieces) > 1:
            pieces = self._spans.refine(pieces, in_code=in_code)
        parts = merged(self._parts(value, pieces))
        return Const(value) if all(type(part) is str for part in parts) else Text(parts)

    def _split(self, value: str) -> list[Piece]:
        """Within a repeat, the item's own values come first."""
        own = self._item.split(value) if self._item else [value]
        return [
            piece
            for outer in own
            for piece in (self._sources.split(outer) if isinstance(outer, str) else [outer])
        ]

    def _parts(self, value: str, pieces: list[Piece]) -> Iterator[Part]:
        position = covered = 0
        for index, piece in enumerate(pieces):
            start, position = position, position + len(piece if isinstance(piece, str) else piece.text)
            if start < covered or isinstance(piece, str):
                yield value[max(start, covered) : position]
            elif repeat := repeats.find(value, start, pieces, index, self._facts, self._take):
                between = (
                    part for p in repeat.between for part in ([p] if isinstance(p, str) else self._take(p))
                )
                yield Repeat(repeat.path, merged(repeat.body), merged(between))
                covered = start + repeat.length
            else:
                yield from self._take(piece)

    def _take(self, found: PossibleCopy) -> Parts:
        for path, form in sorted(
            found.readings, key=lambda reading: (reading.path[0] == "span", reading.form != AS_IS)
        ):
            if taken := path if path[0] != "span" else self._spans and self._spans.take(path):
                return [Spelled(taken, form)]
        return [found.text]


def _constant(nodes: Iterable[Node]) -> bool:
    return all(isinstance(node, Const) for node in nodes)


def _gives(node: Node, facts: Facts, value: Json) -> bool:
    try:
        check_fill([node], facts)
        return canonical(node.fill(facts)) == canonical(value)
    except Unfillable:
        return False


def _echoes(program: Program, facts: Facts) -> Iterator[tuple[list[Json], Node]]:
    """Find the echoes: uncopied values of the work that repeat an earlier hole. New work must repeat it too."""
    holes, known = set(program.holes), CopyableValues()
    waiting = [
        hole for hole in reversed(program.holes) if len(_as_text(at(facts, hole)) or "") >= _SHORTEST_ECHO
    ]
    if not waiting:
        return
    regions: list[Path] = [("input",), *([] if program.roles else [("text",)])]
    for index in range(len(facts["steps"])):
        regions += [
            ("steps", index, side) for side in (("args", "result") if index < program.given else ("result",))
        ]
    for region in regions:
        while waiting and known_after(waiting[-1]) <= known_after(region):
            known.add(at(facts, waiting[-1]), waiting.pop())
        for path, value in outermost(at(facts, region), region):
            if _as_text(value) and not any(path[:depth] in holes for depth in range(1, len(path) + 1)):
                node = _Abstractor(facts, known, None).node(value)
                if not isinstance(node, Const):
                    yield list(path), node
