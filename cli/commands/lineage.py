"""`wellworn lineage` and `wellworn browse`."""

import webbrowser
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from typing import Annotated, Literal

from cyclopts import Parameter
from rich.text import Text

from wellworn.cli.display.output import show, show_json, text
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.home import read_address

_LINEAGE = """query($id: ID!, $direction: Direction!, $depth: Int!, $limit: Int!, $kinds: [String!]) {
  lineage(id: $id, direction: $direction, depth: $depth, limit: $limit, kinds: $kinds) {
    nodes { id kind label depth relation } edges { source target type } truncated } }"""
_KINDS = {
    "Impl": "run",
    "PatternTemplate": "pattern",
    "SpecNode": "spec node",
    "Dependency": "dependency",
    "Origin": "shared by",
}
# For each relation: its heading, and whether the nearer node is an edge's source.
_SECTIONS = {
    "ANCESTOR": ("Came from", True),
    "PATTERN": ("Is evidence for", True),
    "PREDECESSOR": ("Supersedes", False),
    "SUCCESSOR": ("Is superseded by", True),
    "DESCENDANT": ("Led to", False),
    "INSTANCE": ("Was joined by", False),
}
_DEEPEST_INDENT = 30


def lineage(
    id: str,
    /,
    *,
    direction: Literal["ancestors", "descendants", "both"] = "both",
    depth: int = 10,
    limit: int = 200,
    kind: list[Literal["run", "pattern", "spec", "dependency"]] | None = None,
    json: AsJson = False,
    connection: Connection = LOCAL,
) -> None:
    """Show where a node came from and what came of it, as a tree.

    Parameters
    ----------
    id
        A run, a pattern, a spec node or a dependency.
    depth
        How many edges to follow.
    limit
        How many nodes to show, the nearest first.
    kind
        Show only nodes of this kind. May be repeated.
    """
    with connection.client() as client:
        asked = {"direction": direction.upper(), "depth": depth, "limit": limit, "kinds": kind}
        found = client.query(_LINEAGE, id=id, **asked)["lineage"]
    if json:
        return show_json(found)
    show(next((_line(node) for node in found["nodes"] if node["relation"] == "SELF"), text(id, "bold")))
    for relation, (heading, outward) in _SECTIONS.items():
        if lines := list(_tree(found, relation, outward)):
            show("", text(heading, "bold"), *lines)
    if found["truncated"]:
        show("", text("There is more: raise --depth or --limit.", "yellow"))
    return None


def _line(node: Json) -> Text:
    label = text(" ".join(node["label"].split()), "bold")
    return Text.assemble(text(f"{_KINDS[node['kind']]} ", "cyan"), label, "  ", text(node["id"], "dim"))


def _tree(found: Json, relation: str, outward: bool) -> Iterator[Text]:
    """Draw each node once, under a node nearer the start, or at the top level if a filter hid all of those."""
    nodes = {node["id"]: node for node in found["nodes"] if node["relation"] == relation}
    parents: dict[str, str] = {}
    for edge in found["edges"]:
        near, far = (edge["source"], edge["target"]) if outward else (edge["target"], edge["source"])
        descent = edge["type"] != "INSTANCE_OF" and {near, far} <= nodes.keys()
        if descent and nodes[near]["depth"] == nodes[far]["depth"] - 1:
            parents.setdefault(far, near)
    children: dict[str | None, list[str]] = defaultdict(list)
    for node_id in nodes:
        children[parents.get(node_id)].append(node_id)

    def branches(parent: str | None, indent: str) -> Iterator[Text]:
        for child in children[parent]:
            last = child == children[parent][-1]
            yield Text.assemble((indent + ("└─ " if last else "├─ "), "dim"), _line(nodes[child]))
            yield from branches(child, (indent + ("   " if last else "│  "))[-3 * _DEEPEST_INDENT :])

    return branches(None, "")


def browse(
    id: str | None = None,
    /,
    *,
    query: str | None = None,
    link: bool = False,
    style: Annotated[bool, Parameter(help="Print the style, for Browser's :style command.")] = False,
    connection: Connection = LOCAL,
) -> None:
    """Open Neo4j Browser on a ready query.

    Parameters
    ----------
    id
        A run, a pattern, a spec node or a dependency. Without one, the whole database.
    query
        With an id: around, origins or descendants. Without: overview, supersession, near_promotion or recalls.
    link
        Print the link, and open nothing.
    """
    grass = files("wellworn.cypher") / "browser" / "wellworn.grass"
    if style:
        return print(grass.read_text(encoding="utf-8"), end="")
    with connection.client() as client:
        links = client.query("query($id: ID) { browserLinks(id: $id) { name query url } }", id=id)[
            "browserLinks"
        ]
        url = client.url
    chosen = next((one for one in links if query is None or one["name"] == query.replace("-", "_")), None)
    if chosen is None:
        raise BadInput(f"--query: must be one of {', '.join(one['name'] for one in links)}", field="query")
    if chosen["url"] is None:
        show(
            "The server knows no address for Neo4j Browser: set WELLWORN_BROWSER_URL there, or paste this.",
            "",
        )
        return show(chosen["query"])
    if link or not webbrowser.open(chosen["url"]):
        print(chosen["url"], end="\n\n")
    local = read_address(connection.folder()) or {}
    password_file = local.get("passwordFile") if local.get("url") == url else None
    password = (
        f"in {password_file}" if password_file else "the server's NEO4J_PASSWORD; under compose, see .env"
    )
    return show(f"Password: {password}", f"Colours and captions: drop {grass} onto Browser, once.")
