"""One-offs leave a worker's memory, and their evidence comes back when the work does."""

from random import Random

import pytest

from tests.fixtures import serving
from tests.lineage_support import erase, recall, undo
from tests.support import REJECT, Api, differences, greeting, service
from wellworn.graph.access.store import Store
from wellworn.graph.cache.one_offs import fair_share
from wellworn.graph.learning import cold_storage
from wellworn.graph.nodes.patterns import patterns_part

QUICK = {"auditRate": 0, "observations": 4, "trust": 0.3, "trustFloor": 0.2, "compression": 10.0}
HELD = 10
"""About how many small one-offs fit."""


@pytest.fixture(scope="module")
def small(settings, embedder):
    store = Store(settings.model_copy(update={"index_rows": 250}), embedder=embedder)
    with serving(store) as url:
        yield store, url


@pytest.fixture
def api(small, org):
    store, url = small
    store.index.tenants = {"": store.index.root}
    api = Api(url, org)
    api.set_policy(**QUICK)
    return api


def flood(api, count=2 * HELD, node_type="task"):
    """Record one-offs. A write lets go only of those that were stored before it."""
    dice = Random(api.org + str(api.run({})["thread"]))
    for size in (count, 1):
        work = api.work(nodeType=node_type, input={"other": True})
        api.teach((work | {"text": f"q{dice.random()}"}, f"a{dice.random()}") for _ in range(size))


def cold(cypher, org):
    query = "MATCH (n:Wellworn {tenant: $org}) WHERE n.cold AND n.part IS NULL RETURN n.id"
    return {row_id for (row_id,) in cypher(query, org=org)}


def test_memory_levels_while_every_run_is_a_one_off(api, small, cypher, org):
    for _ in range(3):
        flood(api)
    parts = small[0].index.tenants[org].parts
    held = [row for name, part in parts.items() if name.startswith(("scope", "shelf")) for row in part.rows]
    assert HELD < len(held) < 4 * HELD
    gone = cold(cypher, org)
    assert {row_id.split("_")[0] for row_id in gone} == {"tpl", "pat", "context", "wording"}
    assert gone.isdisjoint(held)
    assert differences(api) == []


def test_work_that_comes_again_finds_its_evidence_and_crystallizes(api, cypher, org, another_worker):
    (first,) = api.teach([greeting(api, 0)])
    flood(api)
    assert first["pattern"]["id"] in cold(cypher, org)

    later = api.teach(greeting(api, number) for number in range(1, 6))
    assert {one["pattern"]["id"] for one in later} == {first["pattern"]["id"]}
    flood(api)
    work, answer = greeting(api, 0)
    for worker in (api, another_worker()):
        replay = worker.match(work)["replay"]
        assert (replay["output"], replay["observations"]) == (answer, 6)
    assert differences(api) == []


def test_code_that_comes_again_rejoins_its_template(api, cypher, org):
    work, code = service(api, "Invoice")
    first = api.record(work, **code)
    others = [service(api, "Order", extra=f"# {number}") for number in range(2 * HELD)]
    api.record_all(api.run(other, **files) for other, files in others)
    api.record(others[0][0], **others[0][1])
    template = "MATCH (:Wellworn {id: $id})-[:EVIDENCE_FOR]->(t) RETURN t.observations, t.cold"
    assert cypher(template, id=first["impl"]["id"]) == [[1, True]]
    assert api.match(service(api, "Refund")[0], fields="scaffold { from }")["scaffold"]

    api.record(work, **code)
    assert cypher(template, id=first["impl"]["id"]) == [[2, None]]


def test_an_answer_that_is_rejected_while_cold_stays_barred(api):
    work, answer = greeting(api, 0)
    api.teach([(work, answer)])
    flood(api)
    api.record(work, output=answer, verdict=REJECT)
    flood(api)
    api.teach(greeting(api, number) for number in range(12))
    decision = api.match(work)
    assert decision["replay"] is None
    assert answer not in [draft["output"] for draft in decision["drafts"]]
    assert api.match(greeting(api, 1)[0])["zone"] == "REPLAY"


def test_validated_patterns_seed_for_longer_and_level_too(api, small, org, monkeypatch):
    monkeypatch.setattr(cold_storage, "MAX_RUNS", 0)
    api.set_policy(preset="solo")
    flood(api, 100)
    assert 2 * HELD < len(small[0].index.tenants[org].parts[patterns_part(org, "task", "default")].rows) < 60


def test_a_busy_node_type_does_not_push_out_a_quiet_one(api):
    api.teach([greeting(api, 0)])
    flood(api, node_type="busy")
    assert api.match(greeting(api, 1)[0])["drafts"]


def test_cold_runs_can_be_recalled_restored_and_erased(api, cypher, org):
    kept, erased = api.teach([greeting(api, 0), (api.work(text="a secret"), "hidden")])
    flood(api)
    undo(api, recall(api, kept["impl"]["id"]))
    erase(api, erased["impl"]["id"])
    api.set_policy(**QUICK, ignore=["input.requestId"])
    assert differences(api) == []
    assert "hidden" not in str(cypher("MATCH (n:Wellworn {tenant: $org}) RETURN properties(n)", org=org))

    api.teach(greeting(api, number) for number in range(1, 6))
    assert api.match(greeting(api, 0)[0])["replay"]["observations"] == 6


@pytest.mark.parametrize(
    ("weights", "share"), [([], 100), ([30], 100), ([10, 500], 90), ([10, 20], 90), ([80, 80, 80, 80], 25)]
)
def test_scopes_share_the_limit(weights, share):
    assert fair_share(weights, 100) == share
