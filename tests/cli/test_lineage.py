import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.lineage_support import build, family
from wellworn import cypher as queries


def test_lineage_is_drawn_as_a_tree(api, wellworn):
    kin = family(api)
    drawn = re.sub(r"  \w+_\w+", "", wellworn("lineage", kin.rebel).out)
    ancestors, descendants = drawn.split("Led to")
    assert ancestors.startswith("run Ticket\n\nCame from\n")
    assert re.search(r"\n[│ ]     [├└]─ dependency gen@1\n", ancestors)
    assert re.search(r"\n[│ ]  └─ run Invoice\n", ancestors)
    assert re.fullmatch(r"\n└─ pattern service: .*\n", descendants)
    cut = wellworn("lineage", kin.founder, "--kind", "pattern", "--limit", 1).out
    assert kin.pattern in cut and kin.second not in cut and "There is more" in cut
    assert wellworn("lineage", "nothing").code == 4


def test_a_caption_cannot_drive_the_terminal(api, wellworn):
    run, _ = build(api, "Invoice", work={"key": "[bold]a\x1b[2J\nb"})
    assert wellworn("lineage", run).out.startswith("run [bold]a\\u001b[2J b  impl_")


@pytest.fixture
def with_browser(store, monkeypatch):
    monkeypatch.setattr(store.settings, "browser_url", "http://127.0.0.1:7474/browser/")
    monkeypatch.setattr(store.settings, "browser_bolt", "bolt://127.0.0.1:7687")


@pytest.mark.usefixtures("with_browser")
def test_browse_links_to_a_query_and_says_where_the_password_is(api, wellworn, url, tmp_path, cypher):
    kin = family(api)
    assert "NEO4J_PASSWORD" in wellworn("browse", "--link").out
    (tmp_path / "home").mkdir()
    (tmp_path / "home/server.json").write_text(json.dumps({"url": url, "passwordFile": "/kept/here"}))
    out = wellworn("browse", kin.pattern, "--query", "descendants", "--link").out
    arguments = parse_qs(urlsplit(out.splitlines()[0]).query)
    assert arguments["dbms"] == ["bolt://neo4j@127.0.0.1:7687"] and "in /kept/here" in out
    assert {row[0]["id"] for row in cypher(arguments["arg"][0])} == {
        kin.pattern,
        kin.child,
        kin.rebel,
        kin.second,
    }
    assert wellworn("browse", kin.pattern, "--query", "overview").code == 2


def test_browse_prints_the_query_where_there_is_no_browser(wellworn):
    assert "SUPERSEDED_BY" in wellworn("browse", "--query", "supersession").out
    assert "node.PatternTemplate" in wellworn("browse", "--style").out


def test_every_ready_query_is_linked_and_runs(api, cypher):
    kin = family(api)
    query = "query($i: ID) { browserLinks(id: $i) { name query } }"
    links = api(query, i=kin.rebel) + api(query, i=None)
    links += api("query($i: ID!) { lineage(id: $i) { browserLink { name query } } }", i=kin.rebel).values()
    assert sorted(f"browser/{link['name']}" for link in links) == queries.names("browser")
    assert {link["name"] for link in links if cypher(link["query"])} >= {
        "around",
        "origins",
        "near_promotion",
    }
