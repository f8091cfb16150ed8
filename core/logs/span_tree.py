"""Ancestors and descendants among the spans of one trace. Parent links may form a cycle."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from wellworn.core.logs.spans import Span


def descendants(spans: list[Span], chosen: Callable[[Span], bool]) -> set[str]:
    """The ids of the spans that descend from a chosen one."""
    children = defaultdict(list)
    for span in spans:
        children[span.parent].append(span.id)
    found: set[str] = set()
    stack = [child for span in spans if chosen(span) for child in children[span.id]]
    while stack:
        if (child := stack.pop()) not in found:
            found.add(child)
            stack += children[child]
    return found


def ancestors(spans: list[Span], ids: Iterable[str]) -> set[str]:
    parents = {span.id: span.parent for span in spans}
    found: set[str] = set()
    for inner in ids:
        while (inner := parents.get(inner, "")) and inner not in found:
            found.add(inner)
    return found
