"""The HTTP routes that a file serves, with their prefixes applied."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from tree_sitter import Node

from wellworn.core.naming import words
from wellworn.core.signature.syntax import NAME_BYTES, Syntax

_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "WEBSOCKET")
# {id}, {id:int}, {rest...}, <int:id>, :id, *rest, [id] and [...rest]
_PARAMETER = re.compile(
    r"\$?\{(\w*)[^/]*\}|<(?:\w+:)?(\w+)>|(?<![^/])[:*](\w*)(?:[({][^/]*[)}])?\??|\[+\.*(\w+)\]+"
)


class Route(NamedTuple):
    verb: str
    path: str  # each parameter is written {name}


@dataclass
class _RouteCaptures:
    node: Node
    verbs: set[str] = field(default_factory=set)
    parts: dict[str, Node] = field(default_factory=dict)


def normal_path(path: str) -> str:
    path = _PARAMETER.sub(lambda found: "{" + "".join(filter(None, found.groups())) + "}", path[:NAME_BYTES])
    return "/" + "/".join(filter(None, path.partition("?")[0].split("/")))


def by_position(path: str) -> str:
    return re.sub(r"\{\w*\}", "{}", normal_path(path))


def read_routes(syntax: Syntax, exports: set[str]) -> list[Route]:
    found: dict[int, _RouteCaptures] = {}
    for match in syntax.matches("route"):
        route = found.setdefault(match["route"].id, _RouteCaptures(match["route"]))
        route.parts |= match
        if "verb" in match:
            route.verbs.update(words(syntax.text(match["verb"])))

    prefixes = _Prefixes(syntax)
    routes = []
    for route in sorted(found.values(), key=lambda route: (route.node.start_byte, route.node.end_byte)):
        path = syntax.text(route.parts["path"]) if "path" in route.parts else None
        if "link" in route.parts and path is None:
            path = prefixes.chains.get(route.node.start_byte)
        if not route.verbs or (path is None and "bare" not in route.parts):
            continue
        stated, _, path = (path or "").rpartition(" ")  # "GET /path"
        verbs = [verb for verb in _VERBS if verb.lower() in route.verbs or verb == stated.strip()]
        path = normal_path(f"{prefixes.at(route.node, route.parts.get('on'))}/{path}")
        routes += [Route(verb, path) for verb in verbs or ["GET" if "route" in route.verbs else "ANY"]]
    return list(dict.fromkeys(routes + _by_location(syntax.path, exports)))


class _Prefixes:
    """Follows the prefixes through a file. `at` must be asked in the file's order."""

    def __init__(self, syntax: Syntax) -> None:
        self._text = syntax.text
        matches = sorted(syntax.matches("prefix"), key=lambda match: -match["path"].start_byte)
        self.chains = {m["chain"].start_byte: syntax.text(m["path"]) for m in matches if "chain" in m}
        self._ahead = matches
        self._named: dict[str, str] = {}
        self._scopes: list[tuple[int, str]] = []

    def at(self, node: Node, router: Node | None) -> str:
        while self._ahead and self._ahead[-1]["path"].start_byte < node.start_byte:
            match = self._ahead.pop()
            path = f"{self._current(match['path'], match.get('on'))}/{self._text(match['path'])}"[:NAME_BYTES]
            if "name" in match:
                self._named[self._text(match["name"])] = path
            elif "scope" in match:
                self._scopes.append((match["scope"].end_byte, path))
        return self._current(node, router)

    def _current(self, node: Node, router: Node | None) -> str:
        while self._scopes and self._scopes[-1][0] <= node.start_byte:
            self._scopes.pop()
        enclosing = self._scopes[-1][1] if self._scopes else ""
        return self._named.get(self._text(router), enclosing) if router else enclosing


def _by_location(path: PurePosixPath, exports: set[str]) -> list[Route]:
    """Next.js and SvelteKit: the folder is the path, and each export named for a verb serves it."""
    root = {"route": "app", "+server": "routes"}.get(path.stem)
    if root is None:
        return []
    folders = path.parts[:-1]
    below = folders[folders.index(root) + 1 :] if root in folders else folders
    url = normal_path("/".join(folder for folder in below if not folder.startswith(("(", "@"))))
    return [Route(verb, url) for verb in _VERBS if verb in exports]
