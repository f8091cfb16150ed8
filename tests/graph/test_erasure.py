import gc

import pytest
from msgspec.structs import astuple

from tests.lineage_support import (
    build,
    crystallize,
    erase,
    erase_namespace,
    family,
    ids,
    lineage,
    listed,
    recall,
    seed_of,
    undo,
)
from tests.support import REJECT, ApiError
from wellworn.graph.cache.worker import WorkerCache
from wellworn.graph.database.connection import Database
from wellworn.graph.nodes.rows import Row
from wellworn.graph.operations.removal import erasure


@pytest.fixture
def canary(org):
    return "canary" + org.translate(str.maketrans("0123456789", "ghijklmnop"))[3:]


def strings_under(*roots):
    """Every string that these objects hold, however deep."""
    seen, waiting = {}, list(roots)
    while waiting:
        value = waiting.pop()
        if id(value) not in seen and not callable(value) and not isinstance(value, Database):
            seen[id(value)] = value
            waiting += (
                astuple(value) if isinstance(value, Row) else ()
            )  # The collector does not see into one.
            waiting += [*gc.get_referents(value), *(value if isinstance(value, dict) else ())]
    return [value for value in seen.values() if isinstance(value, str | bytes)]


@pytest.fixture
def traces(cypher, store, org, canary):
    """The kinds of node and edge that hold the canary, and "memory" if the worker's index does."""

    def find():
        found = cypher(
            """MATCH (n:Wellworn) WHERE n.tenant = $org
            RETURN n.kind, [properties(n)] + COLLECT { MATCH (n)-[r]->() RETURN properties(r) }""",
            org=org,
        )
        held = strings_under(store.index.tenants[org].residents, store.index.tenants[org].parts)
        return {kind for kind, values in [*found, ("memory", held)] if canary in repr(values).lower()}

    return find


def tainted(api, canary, project="shop"):
    """Two runs that have the canary in every field: one with code, one with steps and an output."""
    said = {"text": f"Say {canary}", "dependencies": [f"{canary}@1"]}
    run = {"actor": canary, "thread": canary, "pipelineRun": canary}
    run["verdict"] = {"evaluator": f"{canary}2", "accepted": True, "reason": canary}
    run["constraints"] = [{"path": "metadata.mode", "type": "EQUALS", "value": canary}]
    given = {"input": {"name": "Invoice", "mode": canary, canary: 1}, "key": canary}
    given["conventions"] = {"language": "python", "style": canary}
    code, pattern = build(api, "Invoice", project, extra=f"    {canary}x: int\n", work=said | given, **run)
    steps = [{"op": canary, "args": {canary: canary}, "result": canary}]
    work = api.work(project, input={"mode": canary}, **said)
    plain = api.record(work, steps=steps, output={canary: f"a {canary}"}, **run)["impl"]["id"]
    api.match(work)
    return code, plain, pattern


def test_an_erased_run_leaves_no_trace(api, traces, canary):
    code, plain, pattern = tainted(api, canary)
    assert {"Impl", "SpecNode", "PatternTemplate", "Template", "Dependency", "memory"} <= traces()
    assert [erase(api, run) for run in (code, plain)] == [1, 1]
    assert traces() == set()
    assert api.impl(code) is None and api.pattern(pattern) is None


@pytest.mark.parametrize("before", ["nothing", "rejection", "recall", "pruning"])
def test_a_pattern_outlives_its_erased_founder_without_its_content(api, traces, canary, clock, before):
    code, plain, pattern = tainted(api, canary)
    other, joined = build(api, "Order", "desk")
    assert joined == pattern
    clock.skip_days(2)
    for run in (code, plain):
        if before == "rejection":
            api.judge(run, REJECT)
        elif before == "recall":
            recall(api, run)
    if before == "pruning":
        api(
            "mutation($n: String!) { prune(namespace: $n, contentDays: 1, dryRun: false) { implCount } }",
            n=api.namespace("shop"),
        )
    erase(api, code)
    erase(api, plain)
    assert traces() == set()
    assert api.pattern(pattern, "observations derivedFrom { id }") == {
        "observations": 1,
        "derivedFrom": {"id": other},
    }


def test_a_template_outlives_the_run_that_it_was_learned_from(api, traces, canary):
    def order(name):
        return api.work(text=f"Send the parcel to {name} today", input={"mode": name}), {
            "to": name,
            "by": "post",
        }

    recorded = api.teach(map(order, [canary, "berlin", "lisbon", "vienna"]))
    assert len({run["pattern"]["id"] for run in recorded}) == 1
    assert api.match(order("oslo")[0])["drafts"] and {"PatternTemplate", "Wording", "memory"} <= traces()
    erase(api, recorded[0]["impl"]["id"])
    assert traces() == set()
    assert api.match(order("oslo")[0])["drafts"][0]["output"] == order("oslo")[1]


def test_descent_survives_the_erasure_of_a_link(api):
    kin = family(api)
    api.judge(kin.child, REJECT)
    api('mutation($i: ID!) { deprecate(patternId: $i, reason: "old") { id } }', i=kin.pattern)
    grandchild, _ = build(api, "Parcel", seeded=True, verdict=None)
    erase(api, kin.rebel)
    assert api.pattern(kin.second, "state signature") == {"state": "DEPRECATED", "signature": {"files": []}}
    assert grandchild in ids(lineage(api, kin.founder)) & listed(recall(api, kin.founder))


def test_erasure_recounts_and_lifts_no_bar(api):
    work, recorded = crystallize(api, count=4)
    erase(api, recorded[0]["impl"]["id"])
    (draft,) = api.match(work)["drafts"]
    assert draft["observations"] == 3
    erase(api, api.record(work, output=draft["output"], verdict=REJECT)["impl"]["id"])
    assert not api.match(work)["drafts"]


def test_a_recall_is_undone_around_an_erased_run(api):
    kin = family(api)
    recalled = recall(api, kin.founder)
    erase(api, kin.founder)
    assert listed(undo(api, recalled)) == {kin.child, kin.rebel}
    assert api.pattern(kin.pattern, "derivedFrom { id }") == {"derivedFrom": {"id": kin.child}}


def test_an_erased_project_leaves_the_others_as_they_were(api, traces, canary, cypher, org):
    _, _, pattern = tainted(api, canary, "shop/dev")
    crystallize(api, count=210)
    api.record(api.work(text=canary), output=canary, verdict=REJECT)
    build(api, "Order", "shopping")
    assert erase_namespace(api.with_key("shop", ["ADMIN"]), "shop") == 213
    assert traces() == set() and seed_of(api, "shopping") == pattern
    left = cypher(
        "MATCH (n:Wellworn) WHERE n.tenant = $org RETURN DISTINCT coalesce(n.namespace, n.scope)", org=org
    )
    assert {place for (place,) in left} == {None, org, f"{org}/shopping"}
    assert api.trust() == 0
    assert build(api, "Invoice")[1] == pattern


def test_an_erased_org_leaves_nothing_and_its_name_can_be_used_again(
    api, another_worker, cypher, org, monkeypatch
):
    monkeypatch.setattr(erasure, "_NODES_PER_WRITE", 10)
    work, _ = crystallize(api)
    recall(api, family(api).founder)
    other = another_worker()
    assert other.match(work)["zone"] == "REPLAY"
    assert erase_namespace(api) == 9
    assert cypher("MATCH (n:Wellworn) WHERE n.tenant = $org RETURN n.id", org=org) == []
    assert other.match(work)["zone"] == api.match(work)["zone"] == "CREATE"
    other.record(work, output="anew")
    assert other.match(work)["drafts"][0]["output"] == "anew"


def test_a_worker_that_missed_an_erasure_does_not_take_a_namesake_for_the_old_org(
    api, store, another_worker, monkeypatch
):
    work, _ = crystallize(api)
    other = another_worker()
    assert other.match(work)["zone"] == "REPLAY"
    poll = WorkerCache.poll

    async def unless_paused(index):
        return await poll(index) if index is store.index else None

    with monkeypatch.context() as patch:
        patch.setattr(WorkerCache, "poll", unless_paused)
        erase_namespace(api)
        for number in range(3):
            api.record(api.work(nodeType="other"), output=number)
    assert other.match(work)["zone"] == "CREATE"


def test_an_idle_worker_forgets_an_erased_run(api, another_worker, traces, canary, eventually):
    runs = tainted(api, canary)[:2]
    other = another_worker()
    for run in runs:
        erase(other, run)
    assert eventually(lambda: not traces(), 5)


def test_erasure_takes_an_admin_who_sees_what_it_erases(api):
    kin, shop = family(api), api.with_key("shop", ["ADMIN"])
    for call, code in [
        (lambda: erase(api.with_key(), kin.founder), "FORBIDDEN"),
        (lambda: erase(shop, kin.rebel), "NOT_FOUND"),
        (lambda: erase_namespace(shop), "FORBIDDEN"),
        (lambda: erase_namespace(shop, "desk"), "FORBIDDEN"),
        (lambda: api('mutation { eraseNamespace(namespace: "", dryRun: true) { implCount } }'), "BAD_INPUT"),
    ]:
        with pytest.raises(ApiError) as raised:
            call()
        assert raised.value.code == code
    assert api.impl(kin.rebel) and api.impl(kin.founder)
