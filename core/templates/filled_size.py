"""Checks a template's filled size before filling it, since a large value in many holes could exhaust memory."""

from collections.abc import Iterable, Iterator

from wellworn.core import limits
from wellworn.core.canonical import Json, canonical
from wellworn.core.templates.nodes import Const, Each, Facts, List, Node, Object, Part, Repeat, Text
from wellworn.core.templates.paths import Unfillable, at

_CHARS_A_NODE = 8


def _children(node: Node | Part) -> Iterable[Node | Part]:
    if type(node) is Text:
        return node.parts
    if type(node) is Object:
        return node.fields.values()
    if type(node) is List:
        return node.items
    if type(node) is Repeat:
        return node.body + node.between
    return (node.body,) if type(node) is Each else ()


def count_nodes(nodes: Iterable[Node | Part]) -> int:
    found = list(nodes)
    for node in found:
        found += _children(node)
    return len(found)


def _chars(value: Json) -> int:
    return len(value) if type(value) is str else len(canonical(value))


def _sizes(nodes: Iterable[Node | Part], facts: Facts, *, repeated: bool) -> Iterator[int]:
    """Constant text counts only where it is repeated."""
    for node in nodes:
        if isinstance(node, str | Const):
            if repeated:
                yield _CHARS_A_NODE + _chars(node if isinstance(node, str) else node.value)
        elif type(node) is Text and node.is_long and not repeated:
            for hole, positions in node.holes:
                yield from (size * len(positions) for size in _sizes([hole], facts, repeated=False))
        elif isinstance(node, Each | Repeat):
            items = at(facts, node.path)
            for item in items if type(items) is list else ():
                yield from _sizes(_children(node), facts | {"item": item}, repeated=True)
        elif path := getattr(node, "path", None):
            yield _CHARS_A_NODE + _chars(at(facts, path))
        else:
            if repeated:
                yield _CHARS_A_NODE + (sum(map(len, node.fields)) if type(node) is Object else 0)
            yield from _sizes(_children(node), facts, repeated=repeated)


def check_fill(nodes: Iterable[Node], facts: Facts) -> None:
    """Raises Unfillable if filling the nodes would add too much. It stops at the limit, or at a missing value."""
    room = limits.FILLED_CHARS
    for size in _sizes(nodes, facts, repeated=False):
        if (room := room - size) < 0:
            raise Unfillable
