"""Reads a file's declarations, with their original names. docs/development.md lists the query captures used."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from wellworn.core.signature.syntax import DEPTH, Syntax

# A node with two kinds has the first.
_KINDS = (
    *("function", "constructor", "class", "record", "struct", "interface", "enum", "namespace", "alias"),
    *("index", "case", "field", "parameter", "variable"),
)
_CALLABLE = ("function", "constructor")
_MOST_TOKENS = 200
_MOST_SHARED = 16
_CALLEE = re.compile(r"@?(?:new\s+)?((?!\d)[\w$]+(?:\s*\.\s*[\w$]+)*)")

# A type is a list of tokens. Literals are reduced to these, and a quoted type starts with QUOTE.
STRING, NUMBER, BOOLEAN, SHAPE, CUT = "'string", "'number", "'boolean", "{…}", "…"
QUOTE = '"'
_LITERALS = {"string": STRING, "number": NUMBER, "boolean": BOOLEAN}
_REPEATS = [[literal, "|", literal] for literal in _LITERALS.values()]
Tokens = list[str]


@dataclass(slots=True)
class Symbol:
    kind: str
    name: str = ""
    type: Tokens = field(default_factory=list)
    generics: Tokens = field(default_factory=list)
    bases: list[Tokens] = field(default_factory=list)
    decorators: list[Tokens] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)  # injected, as by `Depends(current_user)`
    modifiers: list[str] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)  # export, default, private, keywords
    children: list["Symbol"] = field(default_factory=list)
    owner: str = ""  # the type of a method that is declared outside it


@dataclass
class _OpenDeclaration:
    """A declaration that is still being read."""

    symbol: Symbol
    names: list[str] = field(default_factory=list)
    waiting: list[Tokens] = field(default_factory=list)  # decorators that stand before their member


def read_symbols(syntax: Syntax) -> list[Symbol]:
    module = _OpenDeclaration(Symbol("module"))
    _Reader(syntax).descend(syntax.root, module, 0)
    return module.symbol.children


class _Reader:
    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self._injected = sorted(
            (m["on"].start_byte, "".join(self.callee(m["on"])[-1:])) for m in syntax.matches("depends")
        )

    def injected(self, node: Node) -> list[str]:
        start, end = (bisect_left(self._injected, (byte, "")) for byte in node.byte_range)
        return [name for _, name in self._injected[start : min(end, start + _MOST_SHARED)] if name]

    def descend(self, node: Node, parent: _OpenDeclaration, depth: int) -> None:
        if depth < DEPTH:
            for child in node.children:
                self.visit(child, parent, depth + 1)

    def visit(self, node: Node, parent: _OpenDeclaration, depth: int) -> None:
        roles = self.syntax.roles(node)
        if not roles:
            return self.descend(node, parent, depth)
        if "skip" in roles:
            return None
        if "owner" in roles:
            parent.symbol.owner = next(filter(str.isidentifier, self.tokens(node, parent, depth)), "")
            return None
        if "group" in roles:
            self.group(node, parent, depth)
        elif kind := next((kind for kind in _KINDS if kind in roles), None):
            self.declare(kind, node, parent, depth)
        else:
            self.describe(node, parent, depth)
        return None

    def group(self, node: Node, parent: _OpenDeclaration, depth: int) -> None:
        """Apply a group's modifiers, such as `export`, to each declaration in it."""
        group = _OpenDeclaration(Symbol("group"))
        self.descend(node, group, depth)
        for symbol in group.symbol.children:
            symbol.decorators = group.symbol.decorators[:_MOST_SHARED] + symbol.decorators
            symbol.dependencies = group.symbol.dependencies[:_MOST_SHARED] + symbol.dependencies
            symbol.flags |= group.symbol.flags
            parent.symbol.children.append(symbol)

    def declare(self, kind: str, node: Node, parent: _OpenDeclaration, depth: int) -> None:
        if kind == "parameter" and parent.symbol.kind not in _CALLABLE:
            return
        opened = _OpenDeclaration(Symbol(kind, decorators=parent.waiting))
        parent.waiting = []
        self.describe(node, opened, depth)
        symbol = opened.symbol
        del symbol.decorators[_MOST_SHARED:], symbol.bases[_MOST_SHARED:]
        if kind in ("parameter", "variable"):
            symbol.dependencies = self.injected(node)
        if kind == "parameter":
            if "keywords" in parent.symbol.flags and "**" not in symbol.modifiers:
                symbol.kind = "keyword"
            parent.symbol.flags |= symbol.flags & {"keywords"}
        symbol.name, *others = opened.names or [""]
        parent.symbol.children += [symbol, *(replace(symbol, name=name, children=[]) for name in others)]

    def describe(self, node: Node, parent: _OpenDeclaration, depth: int) -> None:
        symbol, roles = parent.symbol, self.syntax.roles(node)
        symbol.flags |= {"export", "default", "private", "keywords"} & roles
        if "name" in roles:
            parent.names.append(self.syntax.text(node))
        elif "modifier" in roles or "optional" in roles:
            modifier = "optional" if "optional" in roles else self.syntax.text(node)
            if modifier not in symbol.modifiers and (modifier != "async" or symbol.kind == "function"):
                symbol.modifiers.append(modifier)
        elif "base" in roles:
            symbol.bases.append(self.tokens(node, parent, depth))
        elif "type" in roles:
            tokens = self.tokens(node, parent, depth)
            symbol.type = symbol.type or tokens
        elif "generics" in roles:
            symbol.generics = self.tokens(node, _OpenDeclaration(Symbol("group")), depth)
        elif "decorator" in roles:
            (parent.waiting if "decorator.next" in roles else symbol.decorators).append(self.callee(node))
            symbol.dependencies += self.injected(node)
        else:
            if "value" in roles and not symbol.type and (callee := self.callee(node)):
                symbol.type = [*callee, "(", ")"]
            self.descend(node, parent, depth)

    def callee(self, node: Node) -> Tokens:
        """The dotted name that a call or a decorator begins with."""
        found = _CALLEE.match(self.syntax.written(node))
        return re.findall(r"[\w$]+|\.", found[1]) if found else []

    def tokens(self, node: Node, parent: _OpenDeclaration, depth: int) -> Tokens:
        """A type's tokens. The members of an inline shape become members of `parent`."""
        tokens: Tokens = []
        stack = [(node, depth)]
        while stack:
            node, depth = stack.pop()
            roles = self.syntax.roles(node)
            if depth >= DEPTH:
                return [CUT]
            if "skip" in roles or "label" in roles:
                continue
            if literal := next((_LITERALS[role] for role in roles if role in _LITERALS), None):
                tokens.append(literal)
            elif "quoted" in roles:
                tokens.append(QUOTE + self.syntax.text(node))
            elif "shape" in roles:
                tokens.append(SHAPE)
                self.descend(node, parent, depth)
            elif node.child_count:
                stack += [(child, depth + 1) for child in reversed(node.children)]
            elif not (text := self.syntax.text(node))[:1].isdigit():
                tokens.append(text)
            if tokens[-3:] in _REPEATS:
                del tokens[-2:]  # so that a long union of literals stays short
        return tokens if len(tokens) <= _MOST_TOKENS else [CUT]
