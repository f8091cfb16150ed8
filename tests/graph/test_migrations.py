import pytest

from tests.support import greeting
from wellworn.core.errors import Conflict, Unavailable
from wellworn.graph.storage.database import Database
from wellworn.graph.storage.migrations import MIGRATIONS, migrate, prepare

FORMAT = "MATCH (i:Wellworn {id: 'instance'}) RETURN i.format, i.secret"


async def test_migrating_again_changes_nothing(settings, url, cypher):
    before = cypher(FORMAT)
    await prepare(settings)
    assert (cypher(FORMAT), before[0][0]) == (before, len(MIGRATIONS))


async def test_a_database_from_a_newer_version_is_refused_untouched(settings, url, cypher, monkeypatch):
    before, db = cypher(FORMAT), Database(settings)
    monkeypatch.setattr("wellworn.graph.storage.migrations.MIGRATIONS", MIGRATIONS[:-1])
    with pytest.raises(Conflict, match="newer Wellworn"):
        await migrate(db)
    await db.close()
    assert cypher(FORMAT) == before


async def test_a_missing_database_is_named(settings):
    with pytest.raises(Unavailable, match="NEO4J_DATABASE"):
        await prepare(settings.model_copy(update={"neo4j_database": "absent"}))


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
