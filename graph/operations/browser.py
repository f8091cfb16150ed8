"""Links that open Neo4j Browser on the ready queries in `cypher/browser`."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlsplit

from wellworn import cypher
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.operations.lineage import find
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
        return [_link(caller.store.settings, name, "") for name in _GENERAL]
    node = await find(caller, node_id)
    return [_link(caller.store.settings, name, node.id) for name in _ABOUT[type(node).__name__]]


def _link(settings: Settings, name: str, node_id: str) -> BrowserQuery:
    # A link cannot carry parameters. The id is that of a stored node, so it is a prefix and hex digits.
    query = cypher.load(f"browser/{name}").strip().replace("$id", f"'{node_id}'")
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
