"""From a file's symbols to its part of a signature: the outline, and the members that are compared."""

from dataclasses import replace

from wellworn.core.canonical import digest
from wellworn.core.signature.mirrors import BY_NAME, collapse
from wellworn.core.signature.model import Declaration, Outline
from wellworn.core.signature.names import UNKNOWN, NameMatch, WorkNames, placeholder
from wellworn.core.signature.scope import NameScope, starred
from wellworn.core.signature.source import ParsedSource, is_public
from wellworn.core.signature.symbols import SHAPE, Symbol

_PARAMETERS = ("parameter", "keyword")
_CALLABLE = ("function", "method", "constructor")
_CONTAINERS = ("class", "record", "struct", "interface", "enum", "namespace")
_NESTING = 6
_MEMBER_CHARS = 300


class Outliner:
    def __init__(self, source: ParsedSource, names: WorkNames, scope: NameScope) -> None:
        self._source, self._names, self._scope = source, names, scope
        self.members: set[str] = set()
        self.surface: set[str] = set()

    def outline(self) -> Outline:
        source, scope = self._source, self._scope
        routes = [scope.route(route) for route in source.routes]
        for _, compared in routes:
            self._add(f"route {compared}", surface=True)
        for package in scope.packages:
            self._add(f"import {package}")
        return Outline(
            name=scope.file_name(),
            language=source.language.name,
            imports=scope.packages,
            exports=self._siblings(source.exported, "", 0, surface=True),
            local_types=self._siblings(source.local_types, "", 0, surface=False),
            routes=list(dict.fromkeys(shown for shown, _ in routes)),
        )

    def _add(self, member: str, *, surface: bool = False) -> None:
        if len(member) > _MEMBER_CHARS:  # members are keys in an index
            member = f"{member[:_MEMBER_CHARS]}…{digest(member, size=8)}"
        self.members.add(member)
        if surface:
            self.surface.add(member)

    def _siblings(
        self, symbols: list[Symbol], within: str, depth: int, *, surface: bool
    ) -> list[Declaration]:
        declarations: dict[str, Declaration] = {}
        position = 0
        for symbol, item in collapse(symbols, self._names):
            name = self._name(symbol, item)
            label = starred(name)
            if symbol.kind == "parameter":
                position += 1
                label = f"{''.join(m for m in symbol.modifiers if m != 'optional')}#{position}"
            elif "default" in symbol.flags:
                label = "default"
            elif symbol.kind == "reexport" and "${" in name:
                label = "*"
            path = f"{within}.{label}" if within else label
            if item and symbol.kind not in _CONTAINERS:
                declaration = self._repeated(symbol, name, path, surface)
            else:
                declaration = self._declaration(symbol, name, path, depth, surface)
            declaration.each = item.paths[0] if item else None
            declarations.setdefault(
                path if symbol.kind == "parameter" else declaration.model_dump_json(), declaration
            )
        return list(declarations.values())

    def _name(self, symbol: Symbol, item: NameMatch | None) -> str:
        name, mask = symbol.name, self._scope.name
        if item:
            middle = placeholder(name, item, self._source.language.case)
            # Any text around a field's name is just an escape, as in `field_3ds`, so drop it.
            return (
                middle
                if symbol.kind in BY_NAME
                else mask(name[: item.start]) + middle + mask(name[item.end :])
            )
        if symbol.kind == "case":  # an enum's names are its values
            return UNKNOWN
        return self._scope.reexport(name) if symbol.kind == "reexport" else mask(name)

    def _repeated(self, symbol: Symbol, name: str, path: str, surface: bool) -> Declaration:
        """A repeated member. It shows only the types that all its instances share, and those are not compared."""
        self._add(f"{symbol.kind} {path}", surface=surface and _on_surface(symbol, path))
        parameters = [
            Declaration(
                kind=each.kind,
                name=self._scope.name(each.name),
                modifiers=each.modifiers,
                type=self._scope.type(each.type),
            )
            for each in symbol.children
            if each.kind in _PARAMETERS
        ]
        return Declaration(
            kind=symbol.kind,
            parameters=parameters,
            returns=self._scope.type(symbol.type) if symbol.kind in _CALLABLE else "",
            name=name,
            modifiers=[modifier for modifier in symbol.modifiers if modifier != "optional"],
            decorators=[self._scope.type(each) for each in symbol.decorators if each],
        )

    def _declaration(self, symbol: Symbol, name: str, path: str, depth: int, surface: bool) -> Declaration:
        scope, kind = self._scope, symbol.kind
        tokens = [] if symbol.type == [SHAPE] and kind in _CONTAINERS else symbol.type
        compared = scope.compared(tokens, parameter=kind in _PARAMETERS)
        on_surface = surface and _on_surface(symbol, path)
        if kind in (*_PARAMETERS, "field", "index"):
            self._add(f"{kind} {path}: {compared}" if compared else f"{kind} {path}", surface=on_surface)
        else:
            self._add(f"{kind} {path}", surface=on_surface)
            if compared:
                self._add(f"{'returns' if kind in _CALLABLE else 'type'} {path}: {compared}")
        for base in symbol.bases:
            self._add(f"base {path}: {scope.compared(base)}")
        for decorator in filter(None, symbol.decorators if kind in _CONTAINERS else ()):
            self._add(f"decorator {path}: {scope.compared(decorator)}")
        dependencies = [f"Depends({scope.name(each)})" for each in symbol.dependencies]
        # A parameter is a member already.
        for dependency in dependencies if kind not in _PARAMETERS else ():
            self._add(f"decorator {path}: {starred(dependency)}")

        children = self._visible(symbol) if depth < _NESTING else []
        below = self._siblings(
            children, path, depth + 1, surface=surface and kind in (*_CONTAINERS, "variable")
        )
        return Declaration(
            kind=kind,
            name=name,
            modifiers=["default"] * ("default" in symbol.flags) + symbol.modifiers,
            decorators=[scope.type(each) for each in symbol.decorators if each] + dependencies,
            generics=scope.type(symbol.generics),
            bases=[scope.type(each) for each in symbol.bases],
            parameters=[each for each in below if each.kind in _PARAMETERS],
            type="" if kind in _CALLABLE else scope.type(tokens),
            returns=scope.type(tokens) if kind in _CALLABLE else "",
            members=[each for each in below if each.kind not in _PARAMETERS],
        )

    def _visible(self, parent: Symbol) -> list[Symbol]:
        """A declaration's public members, each with the kind that it has there."""
        if parent.kind == "namespace":
            return [child for child in parent.children if "export" in child.flags]
        is_enum = any(base and base[-1].endswith(("Enum", "Flag", "Choices")) for base in parent.bases)
        kinds = {"function": "method", "variable": "case" if is_enum else "field"}
        return [
            replace(child, kind=kinds.get(child.kind, child.kind))
            for child in parent.children
            if child.kind in _PARAMETERS or is_public(child, self._source.language)
        ]


def _on_surface(symbol: Symbol, path: str) -> bool:
    return "." not in path or symbol.kind in (*_CALLABLE, *_CONTAINERS)
