"""OpenAPI specs as projects: their spec nodes, and the code that two public generators write for each.

uv run python -m bench.openapi DATA    # generates once (Node.js is needed), then lists the corpora
"""

import ast
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import orjson
import yaml
from blake3 import blake3
from filelock import FileLock
from platformdirs import user_cache_path

from wellworn.core.canonical import Json

CACHE = user_cache_path("wellworn") / "bench" / "openapi"
TYPESCRIPT_GENERATOR = "swagger-typescript-api@13.14.0"

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
_DECLARATION = re.compile(
    r"^(?:/\*\*(?:(?!\*/).)*\*/\n)?export (interface|enum|type) (\w+)(?: extends ([^{]+))?", re.M | re.S
)


@dataclass(frozen=True)
class Node:
    """`work` lacks only its namespace. `shape` is judged without Wellworn's own signatures."""

    work: dict[str, Json]
    files: list[dict[str, str]]
    shape: str
    full_input: Json = None
    """Of a schema: an input that holds what the generators read."""


@dataclass(frozen=True)
class Project:
    name: str
    nodes: list[Node]


def projects(data: Path, corpus: str) -> list[Project]:
    """One project a spec. A spec node for which the generator wrote no code is left out."""
    specs = [*data.glob("openapi-*/*.yaml"), *data.glob("openapi-*/*/**/*.json")]
    if not specs:
        raise SystemExit(f"{data} holds no openapi-* folder with specs")
    return [Project(spec.stem, _nodes(spec, corpus)) for spec in sorted(specs)]


def _nodes(spec: Path, corpus: str) -> list[Node]:
    generate, read = CORPORA[corpus]
    generators = f"{version('openapi-python-client')} {TYPESCRIPT_GENERATOR}".encode()
    folder = CACHE / f"{spec.stem}-{blake3(spec.read_bytes() + generators).hexdigest(6)}"
    listing = folder / f"{corpus}-{blake3(Path(__file__).read_bytes()).hexdigest(6)}.json"
    folder.mkdir(parents=True, exist_ok=True)
    code = folder / generate.__name__.removeprefix("_generate_")
    with FileLock(code.with_suffix(".lock")):
        if not code.exists():
            with tempfile.TemporaryDirectory(dir=folder) as draft:
                generate(spec.resolve(), Path(draft, "client")).check_returncode()
                Path(draft, "client").rename(code)
        if not listing.exists():
            document = yaml.load(spec.read_bytes(), yaml.CSafeLoader)
            listing.write_bytes(orjson.dumps(list(read(document, code))))
        return [Node(**node) for node in orjson.loads(listing.read_bytes())]


def _generate_python(spec: Path, into: Path) -> subprocess.CompletedProcess[bytes]:
    command = ["-m", "openapi_python_client", "generate", "--meta=none", f"--path={spec}"]
    return subprocess.run([sys.executable, *command, f"--output-path={into}"], capture_output=True)


def _generate_typescript(spec: Path, into: Path) -> subprocess.CompletedProcess[bytes]:
    command = ["generate", "--no-client", f"--path={spec}", f"--output={into}"]
    npx = ["npx", "--yes", "--prefer-offline", TYPESCRIPT_GENERATOR]
    return subprocess.run([*npx, *command], capture_output=True)


def _squashed(name: str) -> str:
    """A name as it compares across the generators' spellings."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _resolved(document: Json, item: Json) -> Json:
    if "$ref" not in item:
        return item
    target = document
    for part in item["$ref"].split("/")[1:]:
        target = target[part]
    return _resolved(document, target)


def _node(kind: str, language: str, metadata: Json, path: str, content: str, shape: str) -> Node:
    work = {"nodeType": kind, "key": metadata["name"], "input": metadata}
    return Node(work | {"conventions": {"language": language}}, [{"path": path, "content": content}], shape)


def _operations(document: Json, code: Path) -> Iterator[Node]:
    modules = {_squashed(module.stem): module for module in code.glob("api/*/*.py")}
    for path, item in document["paths"].items():
        for method, operation in item.items():
            if method not in _METHODS or not (module := modules.get(_squashed(operation["operationId"]))):
                continue
            listed = operation.get("parameters", []) + item.get("parameters", [])
            parameters = [_resolved(document, parameter) for parameter in listed]
            metadata = {
                "name": operation["operationId"],
                "method": method.upper(),
                "path": path,
                **{
                    f"{place}Params": list(dict.fromkeys(p["name"] for p in parameters if p["in"] == place))
                    for place in ("path", "query", "header")
                },
                "statuses": [str(status) for status in operation["responses"]],
                "hasBody": "requestBody" in operation,
                "needsAuth": bool(operation.get("security")),
            }
            source = module.read_text("utf-8")
            relative = module.relative_to(code).as_posix()
            yield _node("operation", "python", metadata, relative, source, _module_shape(source))


def _module_shape(source: str) -> str:
    """The exported functions, and whether they take positional parameters, a body, other keywords."""
    functions = [
        node
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not node.name.startswith("_")
    ]
    keywords = {keyword.arg for function in functions for keyword in function.args.kwonlyargs}
    takes = {
        "positional": any(function.args.args for function in functions),
        "body": "body" in keywords,
        "keywords": bool(keywords - {"body", "client"}),
    }
    names = " ".join(sorted(function.name for function in functions))
    return f"{names} ({', '.join(kind for kind, taken in takes.items() if taken)})"


def _schemas(document: Json) -> Iterator[tuple[Json, Json]]:
    for name, schema in document["components"].get("schemas", {}).items():
        fields = [
            {
                "name": str(field),
                "type": _resolved(document, described).get("type", "object"),
                "required": field in schema.get("required", []),
            }
            for field, described in schema.get("properties", {}).items()
        ]
        closed = schema.get("additionalProperties") is False
        yield schema, {"name": name, "fields": fields, "enumValues": schema.get("enum", []), "closed": closed}


def _described(document: Json, schema: Json) -> Json:
    """A schema's own keywords, with properties as a list, and a reference as its target's name and keywords."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        target = _resolved(document, schema)
        own = {key: value for key, value in schema.items() if key != "$ref"}
        about = {key: target[key] for key in ("type", "title", "description") if key in target}
        target = about | {"name": schema["$ref"].rpartition("/")[2], "isEnum": "enum" in target}
        return _described(document, own) | {"ref": target}
    described = {}
    for key, value in schema.items():
        if key == "properties":
            described["fields"] = [
                {"name": str(name), "required": name in schema.get("required", [])}
                | _described(document, field)
                for name, field in value.items()
            ]
        elif key in ("items", "additionalProperties"):
            described[key] = _described(document, value)
        elif key in ("allOf", "anyOf", "oneOf"):
            described[key] = [_described(document, option) for option in value]
        elif key != "required" and not key.startswith("x-"):
            described[key] = value
    return described


def _with_full_input(node: Node, document: Json, schema: Json) -> Node:
    return replace(node, full_input={"name": node.work["key"]} | _described(document, schema))


def _python_schemas(document: Json, code: Path) -> Iterator[Node]:
    modules = {_squashed(module.stem): module for module in code.glob("models/*.py")}
    for schema, metadata in _schemas(document):
        if module := modules.get(_squashed(schema.get("title", metadata["name"]))):
            source = module.read_text("utf-8")
            declared = next(node for node in ast.parse(source).body if isinstance(node, ast.ClassDef))
            bases = ", ".join(map(ast.unparse, declared.bases))
            methods = sorted({node.name for node in declared.body if isinstance(node, ast.FunctionDef)})
            shape = f"class({bases}) {' '.join(methods)}"
            node = _node("schema", "python", metadata, f"models/{module.name}", source, shape)
            yield _with_full_input(node, document, schema)


def _typescript_schemas(document: Json, code: Path) -> Iterator[Node]:
    """The generator writes one file; each declaration in it, with its comment, is one node's file."""
    source = (code / "Api.ts").read_text("utf-8")
    heads = list(_DECLARATION.finditer(source))
    ends = [*(head.start() for head in heads[1:]), len(source)]
    declarations = {_squashed(head[2]): (head, end) for head, end in zip(heads, ends, strict=False)}
    for schema, metadata in _schemas(document):
        if found := declarations.get(_squashed(metadata["name"])):
            head, end = found
            content = source[head.start() : end].strip() + "\n"
            shape = f"{head[1]}({(head[3] or '').strip()})"
            node = _node("schema", "typescript", metadata, f"models/{head[2]}.ts", content, shape)
            yield _with_full_input(node, document, schema)


CORPORA: dict[str, tuple[Callable, Callable]] = {
    "operations": (_generate_python, _operations),
    "python-schemas": (_generate_python, _python_schemas),
    "typescript-schemas": (_generate_typescript, _typescript_schemas),
}

if __name__ == "__main__":
    for name in sys.argv[2:] or CORPORA:
        shapes = Counter(node.shape for one in projects(Path(sys.argv[1]), name) for node in one.nodes)
        print(f"{name}: {shapes.total()} spec nodes")
        for label, count in shapes.most_common():
            print(f"{count:7} {label}")
