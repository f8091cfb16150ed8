"""A value with holes, as JSON, and how it is filled.

A node is one of:
    ["const", value]         ["copy", path]          ["number", path]   a span of the text, read as a number
    ["object", {key: node}]  ["list", [node, ...]]   ["each", path, node]
    ["text", parts]

A part of a text is a string, ["copy", path, form], or ["each", path, parts, the parts between two items].
Within "each", a path that begins with "item" leads into the current item.
"""

import re
from collections.abc import Iterator

from wellworn.core.canonical import Json, canonical
from wellworn.core.naming import FORMS
from wellworn.core.templates.paths import Path, Unfillable, at, named

Node = list[Json]
Parts = list[Json]
Facts = dict[str, Json]

AS_IS = "as_is"
NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,9})?")


def spelled(value: Json, form: str) -> str:
    if type(value) is str:
        return FORMS[form](value)
    if type(value) in (int, float):
        return str(value) if type(value) is int else canonical(value).decode()
    raise Unfillable


def _items(facts: Facts, path: Path) -> Iterator[Facts]:
    items = at(facts, path)
    if type(items) is not list:
        raise Unfillable
    return (facts | {"item": item} for item in items)


def fill(node: Node, facts: Facts) -> Json:
    kind, body = node[0], node[1]
    if kind == "const":
        return body
    if kind == "copy":
        return at(facts, body)
    if kind == "object":
        return {key: fill(child, facts) for key, child in body.items()}
    if kind == "text":
        return fill_text(body, facts)
    if kind == "list":
        return [fill(child, facts) for child in body]
    if kind == "each":
        return [fill(node[2], scoped) for scoped in _items(facts, body)]
    if not NUMBER.fullmatch(written := at(facts, body)):
        raise Unfillable
    return float(written) if "." in written else int(written)


def fill_text(parts: Parts, facts: Facts) -> str:
    return "".join([part if type(part) is str else _fill_part(part, facts) for part in parts])


def _fill_part(part: Node, facts: Facts) -> str:
    if part[0] == "copy":
        return spelled(at(facts, part[1]), part[2])
    pieces = [fill_text(part[2], scoped) for scoped in _items(facts, part[1])]
    if not pieces:  # The text around the pieces holds the start of the first and the end of the last.
        raise Unfillable
    return fill_text(part[3], facts).join(pieces)


def copies(node: Node, place: str = "", item: Path = ()) -> Iterator[tuple[Path, str]]:
    """Each path that a node copies, with None for "each item", and a name for the place where it goes."""
    kind, body = node[0], node[1]
    if kind == "object":
        for key, child in body.items():
            yield from copies(child, f"{place}.{key}", item)
    elif kind in ("list", "text"):
        before = ""
        for child in body:
            if type(child) is str:
                before = " ".join(re.findall(r"[^\W\d]+", child[-40:])[-1:])
            else:
                yield from copies(child, f"{place} {before}".rstrip(), item)
    elif kind != "const":
        path = (*item, *body[1:]) if body[0] == "item" else tuple(body)
        if kind != "each":
            yield path, place
        elif len(node) == 3:
            yield from copies(node[2], place, (*path, None))
        else:
            yield from copies(["text", node[2] + node[3]], place, (*path, None))


def shown(node: Node) -> Json:
    """For people: holes are marked as ⟦path⟧."""
    kind, body = node[0], node[1]
    if kind == "const":
        return body
    if kind == "object":
        return {key: shown(child) for key, child in body.items()}
    if kind == "list":
        return list(map(shown, body))
    if kind == "text":
        return "".join(part if type(part) is str else shown(part) for part in body)
    if kind != "each":
        return f"⟦{named(body)}{f' as {node[2]}' if node[2:] and node[2] != AS_IS else ''}⟧"
    start = f"⟦each item of {named(body)}⟧"
    return [start, shown(node[2])] if len(node) == 3 else f"{start}{shown(['text', node[2] + node[3]])}⟦end⟧"
