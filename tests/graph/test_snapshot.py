"""A snapshot that follows the journal must equal the graph, whatever was written since it began."""

import asyncio
import re
from contextlib import asynccontextmanager
from random import Random

import pytest

from tests.graph.test_state_machine import POLICY, Machine
from tests.lineage_support import EXTRA, build, crystallize, erase, erase_namespace, family, recall, undo
from tests.support import REJECT
from wellworn import cypher as queries
from wellworn.core.errors import Unavailable
from wellworn.graph.database import snapshot as snapshots
from wellworn.graph.database.connection import connected
from wellworn.graph.database.snapshot import Snapshot, from_json, new_snapshot

NODES = "MATCH (n:Wellworn) WHERE n.tenant = $org AND n.id > '' AND n.kind > '' RETURN properties(n)"
TENANT = "MATCH (n:Wellworn {id: 'tenant:' + $org}) RETURN properties(n)"
EDGES = """MATCH (n:Wellworn)-[r]->(m) WHERE n.tenant = $org AND n.id > '' AND n.kind > ''
    RETURN n.id, type(r), m.id, properties(r)"""
JOURNAL = "MATCH (n:Wellworn) WHERE n.id STARTS WITH 'journal:' + $org + ':' RETURN n.id"


@pytest.fixture
def following(settings, url, org, cypher, monkeypatch):
    """Gives a function that does something, catches up, compares, and returns how many whole copies it made."""
    whole, copy_whole = [], Snapshot._copy_whole
    monkeypatch.setattr(Snapshot, "_copy_whole", lambda *given: whole.append(1) or copy_whole(*given))

    def ordered(edges):
        return sorted((*edge[:3], sorted(edge[3].items())) for edge in edges)

    @asynccontextmanager
    async def follow():
        async def after(action, *arguments):
            await asyncio.to_thread(action, *arguments)
            whole.clear()
            await snapshot.take([org])
            # A worker may write in the background, so compare while it cannot.
            async with db.hold_writes([org]) as (_, revisions):
                nodes = {node["id"]: node for page in snapshot.node_pages() for _, node in from_json(page)}
                if nodes.get(f"tenant:{org}", {}).get("revision") == revisions.get(org):
                    stored = cypher(NODES, org=org) + cypher(TENANT, org=org)
                    assert nodes == {node["id"]: node for (node,) in stored}
                    edges = [edge for page in snapshot.edge_pages() for edge in page]
                    assert ordered(edges) == ordered(cypher(EDGES, org=org))
                    return len(whole)
            return len(whole) + await after(lambda: None)

        async with connected(settings) as db:
            with new_snapshot(db) as snapshot:
                async with snapshot.lease(org):
                    yield after

    return follow


async def test_the_journal_names_all_that_random_writes_change(api, clock, following):
    machine = Machine(api, clock, Random(4))
    async with following() as after:
        assert await after(lambda: api.set_policy(**POLICY)) == 1
        for _ in range(12):
            assert await after(lambda: [machine.step() for _ in range(2)]) == 0


async def test_the_journal_names_what_cypher_changes(api, cypher, following):
    made, kept = family(api), {}

    def erase_and_record_again():
        """The dependency is deleted, and then comes back under its old id."""
        erase(api, made.founder)
        build(api, "Refund", "depot", dependencies=["gen@1"])

    async with following() as after:
        assert await after(lambda: None) == 1
        for action in (
            lambda: kept.update(runs=crystallize(api)[1]),
            lambda: [build(api, "Parcel", project) for project in ("a", "b", "c")],
            lambda: build(api, "Label", "desk", seeded=True, extra=EXTRA),
            lambda: kept.update(recall=recall(api, made.founder)),
            lambda: undo(api, kept["recall"]),
            lambda: api.judge(kept["runs"][0]["impl"]["id"], REJECT),
            lambda: erase(api, made.rebel),
            erase_and_record_again,
            lambda: erase_namespace(api, "shop"),
        ):
            assert await after(action) == 0
        assert await after(lambda: (erase_namespace(api), build(api, "Order"))) == 1
        assert await after(erase_namespace, api) == 1
    assert cypher(JOURNAL, org=api.org) == []


async def test_a_snapshot_that_dies_leaves_nothing(api, settings, cypher, eventually, monkeypatch):
    async with connected(settings) as db:
        with new_snapshot(db) as snapshot:
            lease = snapshot.lease(api.org)
            await lease.__aenter__()
            build(api, "Invoice")
            assert cypher(JOURNAL, org=api.org)
            monkeypatch.setattr(snapshots, "LEASE_SECONDS", 0)
            await snapshot.renew()
            left = "MATCH (n:SnapshotLease {of: $org}) RETURN n.id UNION " + JOURNAL
            assert eventually(lambda: not cypher(left, org=api.org))
            build(api, "Order")
            assert cypher(JOURNAL, org=api.org) == []
            with pytest.raises(Unavailable, match="held up"):
                await snapshot.renew()
            await lease.__aexit__(None, None, None)


def test_every_query_that_changes_a_tenant_reports_to_the_journal():
    # These change nothing that a snapshot holds, or else `Write` reports them or they leave a gap in the journal.
    exempt = ("backup/", "changes/", "instance/", "migrations/", "snapshot/", "tickets/", "workers/")
    exempt += ("analytics/report_matches", "rows/save", "erasure/tenant", "erasure/forget")
    folders = [entry.name for entry in queries.files(queries).iterdir() if entry.is_dir()]
    texts = {name: queries.load(name) for folder in folders for name in queries.names(folder)}
    writing = {
        name for name, text in texts.items() if re.search(r"\b(CREATE|MERGE|SET|REMOVE|DELETE)\b", text)
    }
    assert "recall/mark" in writing
    assert [name for name in writing if not name.startswith(exempt) and "AS journal" not in texts[name]] == []
