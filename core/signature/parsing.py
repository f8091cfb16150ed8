"""Parses text with tree-sitter in linear time, or raises `Unreadable` with the reason."""

import re

from tree_sitter import Node, Parser, Point

from wellworn.core.signature.languages import Language

_CHUNK = 1024
# A lexer rereads the rest of the file at each unclosed comment, so its reading has a budget.
_REREADS, _SPARE_BYTES = 16, 8 * 2**20
# Python's grammar overruns a buffer, and ends the process, from about 380 levels of indentation.
_INDENTS = 300
_INDENT = re.compile(rb"^(?:[ \t\f]|\\\n)++", re.MULTILINE)


class Unreadable(Exception):
    """Why a file has no signature."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


class InvalidSyntax(Unreadable):
    """The grammar rejects the file. `recovery` may still read most of it."""

    def __init__(self, source: bytes, root: Node, language: Language) -> None:
        line = min(first_error(root).start_point.row + 1, source.rstrip().count(b"\n") + 1)
        super().__init__(f"syntax error on line {line}", line)
        self.source, self.root, self.language = source, root, language


def parse(text: str, language: Language) -> tuple[bytes, Node]:
    """The bytes that were parsed, and their tree."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = text.encode(errors="replace") + b"\n"
    if language.name == "python" and len(set(_INDENT.findall(source))) > _INDENTS:
        raise Unreadable(f"indented in more than {_INDENTS} ways")
    root = syntax_tree(source, language)
    if root.has_error:
        raise InvalidSyntax(source, root, language)
    return source, root


def syntax_tree(source: bytes, language: Language) -> Node:
    """Parse the source. The tree may contain error nodes."""
    budget = _REREADS * len(source) + _SPARE_BYTES

    def read(offset: int, _: Point) -> bytes:
        nonlocal budget
        budget -= _CHUNK
        return source[offset : offset + _CHUNK] if budget > 0 else b""

    parser = Parser(language.grammar)
    tree = parser.parse(read)
    if budget <= 0:
        raise Unreadable("too costly to parse: look for an unclosed comment, or a very long run of comments")
    # Parsing again reuses the whole tree, and gives it the bytes, which queries read faster than a callback.
    return (tree if tree.root_node.has_error else parser.parse(source, tree)).root_node


def first_error(node: Node) -> Node:
    while broken := next((child for child in node.children if child.has_error), None):
        node = broken
    return node
