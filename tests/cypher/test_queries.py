import re
from importlib.resources import files

import pytest
from neo4j import GraphDatabase

from wellworn import cypher

FOLDERS = [
    e.name for e in files(cypher).iterdir() if e.is_dir() and e.name not in ("migrations", "__pycache__")
]
QUERIES = [name for folder in sorted(FOLDERS) for name in cypher.names(folder)]
# These read small sets of nodes, by their label.
MAY_SCAN = ("instance/", "workers/", "browser/", "tickets/", "analytics/matches")


@pytest.fixture(scope="module")
def session(neo4j, url):
    options = {"auth": (neo4j.username, neo4j.password), "telemetry_disabled": True}
    with (
        GraphDatabase.driver(neo4j.uri, notifications_min_severity="OFF", **options) as driver,
        driver.session() as opened,
    ):
        yield opened


def operators(plan):
    yield plan["operatorType"].partition("@")[0]
    for child in plan.get("children", []):
        yield from operators(child)


@pytest.mark.parametrize("name", QUERIES)
def test_neo4j_plans_every_query_without_a_scan(session, name):
    text = cypher.load(name)
    assert re.match(r"(//.*\n)+CYPHER 5\b", text), "a query begins with what it is for, and pins its language"
    used = set(operators(session.run(f"EXPLAIN {text}").consume().plan))
    assert "AllNodesScan" not in used
    assert name.startswith(MAY_SCAN) or not {op for op in used if op.endswith(("LabelScan", "LabelsScan"))}
