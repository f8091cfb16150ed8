"""A signature as an outline that a person can read."""

import json
from collections.abc import Iterator

from wellworn.core.canonical import Json


def outline(signature: Json) -> str:
    """The files of a code pattern with their declarations; any other structure as JSON."""
    if not (isinstance(signature, dict) and "files" in signature):
        return json.dumps(signature, ensure_ascii=False)
    return "\n".join(line for file in signature["files"] for line in _file(file))


def _file(file: Json) -> Iterator[str]:
    yield file["name"]
    if imports := file.get("imports"):
        yield f"  imports {', '.join(imports)}"
    for declaration in [*file.get("exports", []), *file.get("localTypes", [])]:
        yield from _declaration(declaration, "  ")
    for route in file.get("routes", []):
        yield f"  route {route}"


def _declaration(declaration: Json, indent: str) -> Iterator[str]:
    line = " ".join([*declaration.get("modifiers", []), declaration["kind"], _typed(declaration)])
    if bases := declaration.get("bases"):
        line += f"({', '.join(bases)})"
    if "parameters" in declaration or "returns" in declaration:
        line += f"({', '.join(map(_typed, declaration.get('parameters', [])))})"
    if returns := declaration.get("returns"):
        line += f" -> {returns}"
    if each := declaration.get("each"):
        line += f", one for each of {each}"
    yield indent + line
    for member in declaration.get("members", []):
        yield from _declaration(member, indent + "  ")


def _typed(declaration: Json) -> str:
    name = declaration.get("name", "") + declaration.get("generics", "")
    return ": ".join(filter(None, [name, declaration.get("type")]))
