"""Other explanations of a copied value: another field that was always equal, or a form that always agreed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wellworn.core.canonical import Json
from wellworn.core.naming import FORMS
from wellworn.core.prediction.example import leaves_of
from wellworn.core.templates.nodes import (
    AS_IS,
    Const,
    Each,
    Facts,
    List,
    Node,
    Object,
    Part,
    Repeat,
    Spelled,
    Text,
    spelled,
)
from wellworn.core.templates.paths import Path, Unfillable, at, named, outermost
from wellworn.core.templates.program import Program

_MOST_HOLES = 32
_MOST_RIVALS = 60
_MOST_ITEMS = 20


class Copy(NamedTuple):
    path: Path
    """None stands for each item of a list."""
    form: str

    def values(self, facts: Facts) -> list[Json] | None:
        try:
            return [
                value if self.form == AS_IS and type(value) not in (int, float) else spelled(value, self.form)
                for value in _values_at(facts, self.path)
            ]
        except Unfillable:
            return None

    def __str__(self) -> str:
        name = "a part of the text" if self.path[0] == "spans" else named(self.path)
        return name if self.form == AS_IS else f"{name} as {self.form}"


def _values_at(value: Json, path: Path) -> list[Json]:
    if None not in path:
        return [at(value, path)]
    place = path.index(None)
    if type(items := at(value, path[:place])) is not list:
        raise Unfillable
    return [found for item in items[:_MOST_ITEMS] for found in _values_at(item, path[place + 1 :])]


def _copies(node: Node | Part, item: Path) -> Iterator[Copy]:
    children: Sequence[Node | Part] = ()
    if isinstance(node, Object):
        children = list(node.fields.values())
    elif isinstance(node, List | Text):
        children = node.items if isinstance(node, List) else node.parts
    elif not isinstance(node, str | Const):
        path = (*item, *node.path[1:]) if node.path[0] == "item" else node.path
        if isinstance(node, Each | Repeat):
            children, item = (
                [node.body] if isinstance(node, Each) else node.body + node.between,
                (*path, None),
            )
        else:
            yield Copy(path, node.form if isinstance(node, Spelled) else AS_IS)
    for child in children:
        yield from _copies(child, item)


def copies_of(program: Program) -> list[Copy]:
    return list(dict.fromkeys(copy for node in leaves_of(program) for copy in _copies(node, ())))[
        :_MOST_HOLES
    ]


def _start(value: Json) -> Json:
    """What all forms of a value begin with."""
    return str(value)[:12].strip("_- ")[:2].lower() if type(value) in (str, int, float) else type(value)


def _sources(facts: Facts, each: bool) -> Iterator[tuple[Path, Json]]:
    for root in ("input", "steps", "derived"):
        for path, value in outermost(facts[root], (root,)):
            if not each:
                yield path, value
            elif 0 in path and all(part == 0 for part in path if type(part) is int):
                yield tuple(None if part == 0 else part for part in path), value


class Rivals:
    """The explanations that have agreed with one copy in every example."""

    def __init__(self, copy: Copy, facts: Facts) -> None:
        self._rivals: list[Copy] = []
        self._marks: set[str] = set()
        values = copy.values(facts) or [None]
        if copy.path[0] == "spans":
            self._rivals = [Copy((), form) for form in FORMS if form != copy.form]
            return
        for path, value in _sources(facts, None in copy.path):
            if len(self._rivals) < _MOST_RIVALS and _start(value) == _start(values[0]):
                forms = FORMS if type(value) is str and len(value) < 200 else [AS_IS]
                rivals = (Copy(path, form) for form in forms)
                self._rivals += [rival for rival in rivals if rival != copy and rival.values(facts) == values]

    def _differing(self, copy: Copy, facts: Facts) -> Iterator[Copy]:
        values = copy.values(facts)
        return (r for r in self._rivals if Copy(r.path or copy.path, r.form).values(facts) != values)

    def learn(self, copy: Copy, facts: Facts) -> None:
        if wrong := set(self._differing(copy, facts)):
            self._rivals = [rival for rival in self._rivals if rival not in wrong]
        self._marks |= _marks(copy, facts)

    def obstacle(self, copy: Copy, facts: Facts) -> str | None:
        if rival := next(self._differing(copy, facts), None):
            other = Copy(rival.path or copy.path, rival.form)
            return (
                f"The answer may copy {copy} or {other}: they have always been equal, and here they differ."
            )
        if marks := _marks(copy, facts) - self._marks:
            return f"The answer copies {copy}, which has never held {min(marks)} before."
        return None


def _marks(copy: Copy, facts: Facts) -> set[str]:
    """What the model may treat in a way of its own: characters that need escaping, and values that are no text."""
    marks = set()
    for value in Copy(copy.path, AS_IS).values(facts) or ():
        if type(value) is not str:
            marks.add("null" if value is None else f"a {type(value).__name__}")
        else:
            marks.update(map(repr, set(value) & set("'\"`\\;<>$%\n")) if value else ["an empty text"])
    return marks
