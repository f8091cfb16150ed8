"""A file as a tree of members: the imports, declarations, statements and entries that stand on lines of their own.

Any member can be left out, or put beside another file's, and the rest still parses.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

from tree_sitter import Node

from wellworn.core.naming import words
from wellworn.core.scaffold.renaming import MARKS, Renamer, comparable
from wellworn.core.scaffold.spec import Item
from wellworn.core.signature.languages import Language
from wellworn.core.signature.parsing import Unreadable, parse

_DEPTH = 40
# The node types, in any of the grammars, whose children are members.
_BLOCKS = {
    *("module", "program", "source_file", "block", "statement_block", "statement_list", "constructor_body"),
    *("class_body", "interface_body", "object_type", "field_declaration_list", "interface_type"),
    *("import_spec_list", "var_spec_list", "jsx_element", "jsx_opening_element", "jsx_self_closing_element"),
}
# In these, a member ends with a comma. Positional arguments and parameters are no members.
_LISTS = {
    *("dictionary", "list", "tuple", "set", "object", "object_pattern", "array", "literal_value"),
    *("named_imports", "import_from_statement", "element_value_array_initializer"),
}
_KEYWORDS = frozenset(("keyword_argument", "default_parameter", "typed_default_parameter"))
_FIXED = frozenset(("jsx_opening_element", "jsx_closing_element", "jsx_text", "shebang", "hash_bang_line"))
_WRAPPED = ("definition", "declaration", "declarator")
_NAME = f"[^\\W\\d][\\w{MARKS}]*|[{MARKS}][\\w{MARKS}]*"
_STRING = re.compile(r"""(?<![f\w])("[^"\n]*"|'[^'\n]*')""")
_USED = re.compile(f"(?<![\\w.{MARKS}])(?:{_NAME})")
_ASSIGNED = re.compile(f"(?:(?:const|let|var) )?((?:(?:{_NAME}), )*(?:{_NAME}))(?:: [^=]+)? :?= ")
_LEAD = re.compile(
    r"""return\b|raise\b|throw\b|(?:if|for|while|switch)\b.*|from \S+|[^=(:]*(?:\(["'][^"']*)?"""
)
_COMMENT = ("#", "//", "/*", "*")


@dataclass(slots=True)
class Body:
    """Members that follow one another in one block or list."""

    key: tuple[str, int]
    members: list["CodeMember"]
    rendered: "list[RenderedMember] | None" = field(default=None, init=False, compare=False)
    """All of its members, once a merge has kept them unchanged."""
    _fingerprint: int | None = field(default=None, init=False, compare=False)

    def is_plain(self) -> bool:
        """Whether it holds no import and no member for an item, which depend on more than the vote."""
        return not any(
            each.item or each.is_import or not all(map(Body.is_plain, each.bodies)) for each in self.members
        )

    def fingerprint(self) -> int:
        """Equal for bodies with the same members, at every depth. Ask only once their items are marked."""
        if self._fingerprint is None:
            self._fingerprint = hash(tuple(member.fingerprint() for member in self.members))
        return self._fingerprint


@dataclass(slots=True)
class CodeMember:
    key: str
    """Identifies the same member in a sibling file."""
    kind: str
    name: str = ""
    indent: str = ""
    blanks: int = 0
    """Empty lines before it."""
    parts: list[str | Body] = field(default_factory=list)
    """Its own lines, with placeholders, and the bodies between them."""
    lines: tuple[str, ...] = ()
    """Its own lines, as they are compared."""
    defines: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()
    item: tuple[str, Item] | None = None
    """The input list's path and the item that this member corresponds to, if any."""
    _fingerprint: int | None = field(default=None, init=False, compare=False)

    def fingerprint(self) -> int:
        if self._fingerprint is None:
            parts = (part if isinstance(part, str) else (part.key, part.fingerprint()) for part in self.parts)
            self._fingerprint = hash((self.key, self.blanks, self.item, *parts))
        return self._fingerprint

    @property
    def bodies(self) -> list[Body]:
        return [part for part in self.parts if isinstance(part, Body)]

    @property
    def is_import(self) -> bool:
        return "import" in self.kind

    def binds(self) -> frozenset[str]:
        """The names that an import defines, on its own lines or in its list."""
        return self.defines.union(*(each.defines for body in self.bodies for each in body.members))

    def all_lines(self) -> list[str]:
        return [*self.lines, *(line for body in self.bodies for m in body.members for line in m.all_lines())]

    def text(self) -> str:
        return "\n".join(
            part if isinstance(part, str) else "\n".join("\n" * m.blanks + m.text() for m in part.members)
            for part in self.parts
        )


@dataclass(slots=True)
class RenderedMember:
    """A member with the members chosen for its bodies."""

    member: CodeMember
    lines: list[str]
    uses: set[str]
    defines: set[str]


def syntax_tree(text: str, language: Language | None) -> Node | None:
    """None for another language, or if the text has a syntax error."""
    try:
        root = parse(text, language)[1] if language else None
    except Unreadable:
        return None
    return root if root and not root.has_error else None


def split(text: str, language: Language | None, renamer: Renamer) -> CodeMember:
    """A file that cannot be parsed is one member."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    splitter, root = _Splitter(text, renamer), syntax_tree(text, language)
    return splitter.member(root, CodeMember("", "file"), 0, len(splitter.lines) - 1, 0)


def _last_row(node: Node) -> int:
    return node.end_point.row - (node.end_point.column == 0)


def _introduces(node: Node, first: int, last: int, following: Node) -> bool:
    """Whether a node belongs to the member that follows it. A comment that opens a file is its licence."""
    adjacent = node.type.endswith(("comment", "decorator")) and last == following.start_point.row - 1
    return adjacent and (first > 0 or following.type.endswith("comment"))


def _declared(node: Node) -> Node | None:
    """The name of a declaration, under any `export` or decorator."""
    while inner := next(filter(None, map(node.child_by_field_name, _WRAPPED)), None):
        node = inner
    if node.type in ("type_declaration", "lexical_declaration") and node.named_child_count:
        node = node.named_children[0]
    declares = node.type.endswith(("definition", "declaration", "declarator", "type_spec", "signature"))
    name = node.child_by_field_name("name") if declares else None
    return name if name and name.type.endswith("identifier") else None


class _Splitter:
    def __init__(self, text: str, renamer: Renamer) -> None:
        self._renamer = renamer
        self._source = text.encode(errors="replace").split(b"\n")
        abstracted = renamer.abstract(text)
        self.lines = abstracted.split("\n")
        self._compared = [line.strip() for line in comparable(abstracted).split("\n")]

    def member(self, node: Node | None, member: CodeMember, first: int, last: int, depth: int) -> CodeMember:
        rows: list[int] = []
        seen = Counter[str]()
        for kind, spans in self._bodies(node, first - (depth == 0), depth) if node else ():
            rows += (own := range(first, spans[0][1]))
            member.parts += [self.lines[row] for row in own]
            member.parts.append(Body((kind, seen[kind]), self._members(spans, kind, depth + 1)))
            seen[kind] += 1
            first = spans[-1][2] + 1
        rows += (own := range(first, last + 1))
        member.parts += [self.lines[row] for row in own]
        member.lines = tuple(filter(None, (self._compared[row] for row in rows)))
        code = _STRING.sub("", "\n".join(line for line in member.lines if not line.startswith(_COMMENT)))
        if member.is_import:
            member.defines = _imported(member.lines, code, node)
        elif member.key != "docstring":
            member.uses = frozenset(_USED.findall(code)) - member.defines
        return member

    def _members(self, spans: list[tuple[Node, int, int]], within: str, depth: int) -> list[CodeMember]:
        members, seen, end = [], Counter[str](), spans[0][1] - 1
        for node, first, last in spans:
            member = self._identified(node, within)
            if first == 0 and member.kind == "comment":
                member.key = "licence"
            seen[member.key] += 1
            member.key += f"#{seen[member.key]}" * (seen[member.key] > 1)
            line = self.lines[node.start_point.row]
            member.indent, member.blanks = line[: len(line) - len(line.lstrip())], first - end - 1
            members.append(self.member(node, member, first, end := last, depth))
        return members

    def _identified(self, node: Node, within: str) -> CodeMember:
        kind, line = node.type, self._compared[node.start_point.row]
        if within in ("import_from_statement", "named_imports"):
            return CodeMember(line, "imported name")
        if "import" in kind:
            module = (
                line.partition(" import ")[0] if line.startswith("from ") else self._compared[_last_row(node)]
            )
            return CodeMember(module.rpartition(" from ")[2], kind)
        if declared := _declared(node):
            row, column = declared.start_point
            written = self._source[row][column : declared.end_point.column].decode(errors="replace")
            name = comparable(self._renamer.abstract(written))
            # Sibling classes are named freely, apart from their last word.
            is_class = re.search(r"\b(class|interface|type) ", self._compared[row])
            key = f"class {words(name)[-1:]}" if is_class else f"declare {name}"
            return CodeMember(key, kind, name, defines=frozenset([name]))
        if line.startswith(('"""', "'''", 'r"""')):
            return CodeMember("docstring", "docstring")
        if kind.endswith("comment"):
            return CodeMember(line, "comment")
        assigned = _ASSIGNED.match(line) if within in _BLOCKS else None
        lead = _LEAD.match(line)
        defines = frozenset(assigned[1].split(", ") if assigned else ())
        return CodeMember((lead[0].strip() if lead else "") or kind, kind, defines=defines)

    def _bodies(self, node: Node, after: int, depth: int) -> list[tuple[str, list[tuple[Node, int, int]]]]:
        """The outermost bodies under a node, each as its members' nodes with their first and last rows."""
        if depth > _DEPTH or (node.start_point.row == node.end_point.row and node.type not in _BLOCKS):
            return []
        found: list[tuple[str, list[tuple[Node, int, int]]]] = []
        spans: list[tuple[Node, int, int]] = []
        for child in node.named_children:
            first, last = child.start_point.row, _last_row(child)
            if spans and first <= spans[-1][2]:  # A comment at the end of a member's line.
                continue
            if first > after and self._stands_alone(child, node.type):
                if not spans:
                    found.append((node.type, spans))
                elif _introduces(*spans[-1], child):
                    first = spans.pop()[1]
                spans.append((child, first, last))
            elif child.type != "jsx_text" or (child.text or b"").strip():
                spans = []
                found += self._bodies(child, max(after, found[-1][1][-1][2]) if found else after, depth + 1)
        return found

    def _stands_alone(self, node: Node, within: str) -> bool:
        if node.type in _FIXED or node.type == "statement_list" or _last_row(node) >= len(self._source):
            return False
        if within in _BLOCKS or (within in _LISTS and node.type.endswith("comment")):
            endings: tuple[bytes, ...] = (b"", b";", b",")
        elif within in _LISTS or node.type in _KEYWORDS:
            endings = (b",",)
        else:
            return False
        row, column = node.start_point
        rest = self._source[node.end_point.row][node.end_point.column :] if node.end_point.column else b""
        return not self._source[row][:column].strip() and re.split(b"#|//", rest)[0].strip() in endings


def _imported(lines: tuple[str, ...], code: str, node: Node | None) -> frozenset[str]:
    """The names that an import binds."""
    if node and node.type == "import_spec":
        package = re.sub(r'[/.]v\d+"', '"', lines[-1]).rpartition("/")[2]
        return frozenset(re.findall(_NAME, code)[:1] or re.findall(_NAME, package)[-1:]) - {"_"}
    if code.endswith(";") and " from " not in code:
        return frozenset(re.findall(f"({_NAME});", code))
    code = re.sub(r"(?<![^\s,{])[^\s,{]+ as ", "", re.split("#|//", code)[0])
    if dotted := re.fullmatch(r"import (\S+\.\S+)", code):
        return frozenset([dotted[1].partition(".")[0]])
    listed = code.partition(" import ")[2] if code.startswith("from ") else code
    return frozenset(_USED.findall(listed)) - {"import", "from", "as", "type"}
