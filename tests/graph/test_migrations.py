import pytest
from pydantic import SecretStr

from tests.support import greeting
from wellworn.core.errors import Conflict, Unavailable
from wellworn.graph.database.connection import Database
from wellworn.graph.database.migrations import MIGRATIONS, check_version, migrate, prepare

FORMAT = "MATCH (i:Wellworn {id: 'instance'}) RETURN i.format, i.secret"


async def test_migrating_again_changes_nothing(settings, url, cypher):
    before = cypher(FORMAT)
    await prepare(settings)
    assert (cypher(FORMAT), before[0][0]) == (before, len(MIGRATIONS))


async def test_a_database_from_a_newer_version_is_refused_untouched(settings, url, cypher, monkeypatch):
    before, db = cypher(FORMAT), Database(settings)
    monkeypatch.setattr("wellworn.graph.database.migrations.MIGRATIONS", MIGRATIONS[:-1])
    with pytest.raises(Conflict, match="newer Wellworn"):
        await migrate(db)
    await db.close()
    assert cypher(FORMAT) == before


async def test_a_missing_database_is_named(settings):
    with pytest.raises(Unavailable, match="NEO4J_DATABASE"):
        await prepare(settings.model_copy(update={"neo4j_database": "absent"}))


@pytest.mark.parametrize("version", ["4.4.40", "5.25.1", "5.26.0", "5.26.3", "2025.01.0", "2025.02.0"])
def test_a_neo4j_that_is_too_old_or_mistypes_edges_is_refused_by_name(version):
    with pytest.raises(Conflict, match=f"Neo4j {version} .* needs 5.26.4"):
        check_version(version)


@pytest.mark.parametrize("version", ["5.26.4", "5.26.30", "5.27-aura", "2025.03.0", "2025.10.1", "2026.01.3"])
def test_a_later_neo4j_is_accepted(version):
    check_version(version)


def test_one_write_gives_each_node_and_edge_its_own_kind(api, cypher, org):
    api.teach([greeting(api, 1, dependencies=["schema@1"])])
    edges = """MATCH (a:Wellworn {tenant: $org})-[r]->(b) WHERE a.kind IN labels(a) AND b.kind IN labels(b)
        RETURN a.kind + ' ' + type(r) + ' ' + b.kind"""
    assert {row[0] for row in cypher(edges, org=org)} >= {
        "Impl IMPLEMENTS SpecNode",
        "Impl DEPENDS_ON Dependency",
        "Impl INSTANCE_OF PatternTemplate",
        "PatternTemplate DERIVED_FROM Impl",
    }


async def test_an_expired_password_is_named_in_one_line(settings, cypher, org):
    cypher("CREATE USER $name SET PASSWORD 'first-password' CHANGE REQUIRED", name=org)
    login = {"neo4j_username": org, "neo4j_password": SecretStr("first-password")}
    try:
        with pytest.raises(Unavailable, match=r"^Neo4j's password has expired.*NEO4J_PASSWORD\.$"):
            await prepare(settings.model_copy(update=login))
    finally:
        cypher("DROP USER $name", name=org)


def test_other_data_in_the_database_is_left_alone(api, cypher, org):
    create = """UNWIND ['Impl', 'Event', 'PatternTemplate', 'Template', 'Tenant', 'Worker'] AS label
        UNWIND [1, 2] AS twin
        CREATE (n {id: 'same', tenant: $org, seq: 1, until: 0, theirs: $org}) SET n:$(label)"""
    theirs = "MATCH (n) WHERE n.theirs = $org RETURN labels(n), properties(n), COUNT { (n)--() } ORDER BY elementId(n)"
    cypher(create, org=org)
    try:
        before = cypher(theirs, org=org)
        api.teach([greeting(api, 1)])
        api.set_policy(preset="solo", ignore=["input.id"])
        assert (
            len(api("query($n: String!) { patterns(namespace: $n) { edges { cursor } } }", n=org)["edges"])
            == 1
        )
        assert (cypher(theirs, org=org), len(before)) == (before, 12)
    finally:
        cypher("MATCH (n) WHERE n.theirs = $org DELETE n", org=org)
