"""A file parsed, and its nodes labelled by its language's query."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from tree_sitter import Node, Parser, QueryCursor

from wellworn.core.signature.languages import Language, language_of
from wellworn.core.work import File

# Nodes below this depth get no labels, so nothing may read them.
DEPTH = 60
NAME_BYTES = 400

Captures = dict[str, list[Node]]
_NO_ROLES: frozenset[str] = frozenset()


class Unreadable(Exception):
    """Why a file has no signature."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


def path_of(file: File) -> PurePosixPath:
    return PurePosixPath(file.path.replace("\\", "/"))


class Syntax:
    def __init__(self, file: File) -> None:
        self.path = path_of(file)
        language = language_of(self.path)
        if language is None:
            raise Unreadable("not Python, TypeScript, JavaScript, Go or Java")
        self.language = language
        text = file.content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self._source, self.root = _parse(text.encode(errors="replace") + b"\n", language)

        cursor = QueryCursor(language.query)
        cursor.set_max_start_depth(DEPTH)
        self._roles: dict[int, set[str]] = defaultdict(set)
        self._matches: dict[str, list[Captures]] = defaultdict(list)
        for _, captures in cursor.matches(self.root):
            for role, nodes in captures.items():
                for node in nodes:
                    self._roles[node.id].add(role)
            for family in {role.partition(".")[0] for role in captures if "." in role or role == "package"}:
                self._matches[family].append(captures)

    def roles(self, node: Node) -> set[str] | frozenset[str]:
        return self._roles.get(node.id, _NO_ROLES)

    def matches(self, family: str) -> Iterator[dict[str, Node]]:
        """The matches that have a capture such as `@family.part`, each as its nodes by part."""
        for captures in self._matches[family]:
            yield {
                role.rpartition(".")[2]: nodes[0]
                for role, nodes in captures.items()
                if role.startswith(family) and nodes
            }

    def text(self, node: Node) -> str:
        """The start of a node's text, without the quotes of a string."""
        end = min(node.end_byte, node.start_byte + NAME_BYTES)
        return self._source[node.start_byte : end].decode(errors="ignore").strip("\"'`")


def _parse(source: bytes, language: Language) -> tuple[bytes, Node]:
    root = Parser(language.grammar).parse(source).root_node
    if root.has_error and language.newer_syntax:
        source = language.newer_syntax.sub(b"", source)
        root = Parser(language.grammar).parse(source).root_node
    if root.has_error:
        line = _first_error(root).start_point.row + 1
        raise Unreadable(f"syntax error on line {line}", line)
    return source, root


def _first_error(node: Node) -> Node:
    while broken := next((child for child in node.children if child.has_error), None):
        node = broken
    return node
