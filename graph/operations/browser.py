"""Links that open Neo4j Browser on the ready queries in `cypher/browser`."""

import json
import re
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlsplit

from wellworn import cypher
from wellworn.core.canonical import Json
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.operations.lineage import Lineage, find
from wellworn.graph.settings import Settings

_ABOUT = {
    "Impl": ["around", "origins", "descendants"],
    "PatternTemplate": ["around", "origins", "descendants"],
    "SpecNode": ["around", "descendants"],
    "Dependency": ["around", "descendants"],
    "Origin": ["around", "descendants"],
}
_GENERAL = ["overview", "supersession", "near_promotion", "recalls"]


@dataclass(frozen=True)
class BrowserQuery:
    name: str
    title: str
    query: str
    url: str | None


async def links(caller: Caller, node_id: str | None) -> list[BrowserQuery]:
    caller.require(Role.READ)
    if node_id is None:
        return [_link(caller.store.settings, name, {}) for name in _GENERAL]
    node = await find(caller, node_id)
    return [_link(caller.store.settings, name, {"id": node.id}) for name in _ABOUT[type(node).__name__]]


def lineage_link(caller: Caller, lineage: Lineage) -> BrowserQuery:
    """It repeats the very walk that found the lineage, so that Browser draws the same nodes."""
    lines = (line.strip() for line in cypher.load("lineage/walk").splitlines())
    walk = " ".join(line for line in lines if not line.startswith(("//", "CYPHER")))
    text = cypher.load("browser/lineage").replace("$walk", f"COLLECT {{ {walk} }}[0]")
    return _link(caller.store.settings, "lineage", lineage.parameters, text)


def _literal(value: Json) -> str:
    """Cypher expands unicode escapes before it reads quotes, so no backslash is left beside the user's text."""
    if isinstance(value, str) and "\\" in value:
        return "(" + ' + "\\\\" + '.join(map(_literal, value.split("\\"))) + ")"
    return json.dumps(value, ensure_ascii=False)


def _link(
    settings: Settings, name: str, parameters: dict[str, Json], text: str | None = None
) -> BrowserQuery:
    # A link cannot carry parameters, so they are written into the query.
    text = (text or cypher.load(f"browser/{name}")).strip()
    query = re.sub(r"\$(\w+)", lambda found: _literal(parameters[found[1]]), text)
    return BrowserQuery(name, query.partition("\n")[0].removeprefix("// "), query, _url(settings, query))


def _url(settings: Settings, query: str) -> str | None:
    if not settings.browser_url:
        return None
    arguments = {"cmd": "edit", "arg": query}
    # Browser may report a named database as missing before it has listed them, so the default goes unnamed.
    if settings.neo4j_database != "neo4j":
        arguments["db"] = settings.neo4j_database
    if settings.browser_bolt:
        bolt = urlsplit(settings.browser_bolt)
        login = f"{quote(settings.neo4j_username, safe='')}@{bolt.netloc.rpartition('@')[2]}"
        arguments = {"dbms": f"{bolt.scheme}://{login}", **arguments}
    return f"{settings.browser_url}?{urlencode(arguments, quote_via=quote)}"
