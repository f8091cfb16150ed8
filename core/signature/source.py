"""Reads one file's exports, imports and routes, with their original names."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from wellworn.core.signature.cuts import SourceCut
from wellworn.core.signature.languages import Language
from wellworn.core.signature.parsing import InvalidSyntax
from wellworn.core.signature.recovery import Recovery
from wellworn.core.signature.routes import Route, read_routes
from wellworn.core.signature.symbols import Symbol, read_symbols
from wellworn.core.signature.syntax import Syntax
from wellworn.core.work import File

_TYPES = ("class", "record", "struct", "interface", "enum", "alias")


@dataclass(frozen=True)
class Import:
    module: str
    name: str | None  # in that module; None for the module itself
    local: str


@dataclass(frozen=True)
class ParsedSource:
    path: PurePosixPath
    language: Language
    package: str
    imports: list[Import]
    exported: list[Symbol]
    local_types: list[Symbol]  # not exported, but part of an export's shape
    declared: dict[str, str]  # each top-level name, with its kind
    routes: list[Route]
    lost_line: int | None = None  # where a syntax error cost it declarations

    @property
    def export_names(self) -> list[str]:
        return sorted({"default" if "default" in symbol.flags else symbol.name for symbol in self.exported})


def read(file: File, recovery: Recovery | None = None) -> ParsedSource:
    """Raises `Unreadable` for another language, or a syntax error that cannot be cut out."""
    syntax, lost_line = _recovered(file, recovery or Recovery(len(file.content)))
    symbols = _attach_methods(read_symbols(syntax), syntax.language)
    imports = _imports(syntax)
    imported = {each.local for each in imports}
    # A variable with an import's name stands in for it, as in `except ImportError: yaml = None`.
    symbols = [s for s in symbols if s.kind != "variable" or s.name not in imported or "export" in s.flags]
    exported = _exported(symbols, syntax)
    taken = {symbol.name for symbol in exported}
    mentioned = {
        token for symbol in walk(exported) for tokens in (symbol.type, *symbol.bases) for token in tokens
    }
    local_types = [
        symbol
        for symbol in symbols
        if symbol.kind in _TYPES
        and symbol.name not in taken
        and (symbol.name in mentioned or any(child.owner for child in symbol.children))
    ]
    return ParsedSource(
        syntax.path,
        syntax.language,
        next((syntax.text(match["package"]) for match in syntax.matches("package")), ""),
        imports,
        exported,
        local_types,
        {symbol.name: symbol.kind for symbol in symbols},
        read_routes(syntax, taken),
        lost_line,
    )


def _recovered(file: File, recovery: Recovery) -> tuple[Syntax, int | None]:
    try:
        return Syntax(file), None
    except InvalidSyntax as invalid:
        text, cut_lines = recovery.repair(invalid)
    syntax = Syntax(file.model_copy(update={"content": text}))
    lost = min((cut for cut in cut_lines if not _is_in_body(cut, syntax)), default=None)
    return syntax, text.encode().count(b"\n", 0, lost.start) + 1 if lost else None


def _is_in_body(cut: SourceCut, syntax: Syntax) -> bool:
    node = syntax.root.descendant_for_byte_range(cut.start, cut.end)
    while node and "skip" not in syntax.roles(node):
        node = node.parent
    return node is not None


def walk(symbols: list[Symbol]) -> list[Symbol]:
    """These symbols and all below them."""
    found = list(symbols)
    for symbol in found:
        found += symbol.children
    return found


def is_public(symbol: Symbol, language: Language) -> bool:
    return "private" not in symbol.flags and not language.hides(symbol.name)


def _attach_methods(symbols: list[Symbol], language: Language) -> list[Symbol]:
    free = [symbol for symbol in symbols if not symbol.owner]
    types = {symbol.name: symbol for symbol in free}
    for method in symbols:
        if method.owner and is_public(method, language):
            if method.owner not in types:  # it is declared in another file
                types[method.owner] = Symbol("struct", method.owner, flags={"private"})
                free.append(types[method.owner])
            types[method.owner].children.append(method)
    return free


def _exported(symbols: list[Symbol], syntax: Syntax) -> list[Symbol]:
    language, matches = syntax.language, list(syntax.matches("export"))
    if any("only" in match for match in matches):
        exported = []
    elif language.needs_export:
        exported = [symbol for symbol in symbols if "export" in symbol.flags]
    else:
        exported = [symbol for symbol in symbols if symbol.name and is_public(symbol, language)]

    by_name: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        by_name.setdefault(symbol.name, []).append(symbol)
    listed = {
        (syntax.text(match["name"]), syntax.text(match.get("as", match["name"])), "default" in match): None
        for match in matches
        if "name" in match
    }
    for local, name, default in listed:
        flags = {"default"} if default or name == "default" else set()
        # Only a declaration's first export repeats its members, which keeps the work linear.
        for symbol in by_name.pop(local, None) or [Symbol("reexport")]:
            kind = "variable" if symbol.kind == "field" else symbol.kind
            exported.append(replace(symbol, kind=kind, name=local if flags else name, flags=flags))
    return exported


def _imports(syntax: Syntax) -> list[Import]:
    imports = []
    module = ""
    matches = sorted(syntax.matches("import"), key=lambda match: max(n.start_byte for n in match.values()))
    for match in reversed(matches):
        parts = {part: syntax.text(node) for part, node in match.items()}
        module = parts.get("module", module)
        implied = re.sub(r"/v\d+$", "", module).rpartition("/")[2] if syntax.language.name == "go" else ""
        imports.append(Import(module, parts.get("name"), parts.get("as") or parts.get("name") or implied))
        for each in match["names"].named_children if "names" in match else ():  # { name, name: local }
            name, _, local = syntax.text(each).partition(":")
            imports.append(Import(module, name.strip(), (local or name).strip()))
    return imports
