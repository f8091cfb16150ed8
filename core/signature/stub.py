"""A described signature as compact stub code, for a prompt or a person."""

import json
from collections.abc import Iterator

from wellworn.core.canonical import Json

_KEYWORDS = {
    "python": {"function": "def", "method": "def", "alias": "type"},
    "go": {"function": "func", "method": "func", "alias": "type"},
    "java": {},
}
_PLAIN = ("method", "constructor", "field", "variable", "case", "parameter", "keyword", "index")
_CALLABLE = ("function", "method", "constructor")


def stub(signature: Json) -> str:
    """The files of a code pattern with their declarations; any other structure as JSON."""
    if not (isinstance(signature, dict) and "files" in signature):
        return json.dumps(signature, ensure_ascii=False)
    return "\n".join(line for file in signature["files"] for line in _file(file))


def _file(file: Json) -> Iterator[str]:
    language = file["language"]
    comment = "#" if language == "python" else "//"
    yield f"{comment} {file['name']}"
    if imports := file.get("imports"):
        yield f"import {', '.join(imports)}"
    for declaration in [*file.get("exports", []), *file.get("localTypes", [])]:
        yield from _declaration(declaration, language, "")
    for route in file.get("routes", []):
        yield f"{comment} {route}"


def _declaration(declaration: Json, language: str, indent: str) -> Iterator[str]:
    kind, python = declaration["kind"], language == "python"
    for decorator in declaration.get("decorators", []):
        yield f"{indent}@{decorator}"
    keyword = _KEYWORDS.get(language, {"alias": "type"}).get(kind, "" if kind in _PLAIN else kind)
    line = indent + _typed(declaration, keyword)
    if bases := ", ".join(declaration.get("bases", [])):
        line += f"({bases})" if python else f" extends {bases}"
    if kind in _CALLABLE:
        line += f"({', '.join(map(_parameter, declaration.get('parameters', [])))})"
    if returns := declaration.get("returns"):
        line += f" -> {returns}" if python else f": {returns}"
    members = declaration.get("members", [])
    line += (":" if python else " {") if members else ""
    each = declaration.get("each")
    yield line + (f"  {'#' if python else '//'} one for each of {each}" if each else "")
    for member in members:
        yield from _declaration(member, language, indent + "  ")
    if members and not python:
        yield indent + "}"


def _parameter(parameter: Json) -> str:
    injected = [each for each in parameter.get("decorators", []) if each.startswith("Depends(")]
    default = (injected or ["..."])[0] if "optional" in parameter.get("modifiers", []) else ""
    return " = ".join(filter(None, [_typed(parameter, "").replace("* ", "*"), default]))


def _typed(declaration: Json, keyword: str) -> str:
    modifiers = [each for each in declaration.get("modifiers", []) if each != "optional"]
    optional = declaration["kind"] == "field" and "optional" in declaration.get("modifiers", [])
    name = declaration.get("name", "") + declaration.get("generics", "") + "?" * optional
    return ": ".join(
        filter(None, [" ".join(filter(None, [*modifiers, keyword, name])), declaration.get("type")])
    )
