import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import REJECT, Api, ApiError, essentials, greeting
from wellworn.graph.access.store import Store
from wellworn.graph.nodes.changes import CHANGES_KEPT, Change, change_id
from wellworn.graph.operations.background.upkeep import running


def test_a_write_on_one_worker_is_read_on_another_with_its_revision(api, another_worker):
    reader = another_worker()
    for number in range(5):
        work, output = greeting(api, number, nodeType=f"kind{number}", produces=f"kind{number}")
        assert reader.match(work)["drafts"] == []
        body = {
            "query": "mutation($r: JSON!) { recordJson(runs: $r) }",
            "variables": {"r": [api.run(work, output=output)]},
        }
        revision = api.post(json.dumps(body)).headers["wellworn-revision"]
        body = {"query": "query($w: JSON!) { matchJson(works: $w) }", "variables": {"w": [work]}}
        (decision,) = reader.post(json.dumps(body), **{"wellworn-revision": revision}).json()["data"][
            "matchJson"
        ]
        assert decision["drafts"][0]["output"] == output


def test_no_worker_replays_after_a_rejection_is_acknowledged(api, another_worker):
    results = api.teach(greeting(api, number) for number in range(120))
    reader, work = another_worker(), greeting(api, 7)[0]
    assert reader.match(work)["zone"] == "REPLAY"
    api.judge(results[7]["impl"]["id"], REJECT)
    decision = reader.match(work)
    assert (decision["replay"], decision["drafts"]) == (None, [])


def test_a_paused_worker_does_not_answer_from_before_the_pause(api, store, another_worker, monkeypatch):
    writer = another_worker()
    (result,) = writer.teach([greeting(api, 1)])
    work = greeting(api, 1)[0]
    assert api.match(work)["drafts"]
    poll, paused = store.index.poll, True

    async def held_poll():
        # Only the background poll is held, as if the process were resumed just as a request arrives.
        while paused and asyncio.current_task().get_coro().__name__ == "keep_current":  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await poll()

    monkeypatch.setattr(store.index, "poll", held_poll)
    try:
        writer.judge(result["impl"]["id"], REJECT)
        assert api.match(work)["drafts"] == []
    finally:
        paused = False


def test_a_revoked_key_fails_on_every_worker(api, another_worker):
    reader = another_worker()
    limited = api.with_key("shop")
    reader.key = limited.key
    key_id = reader("{ whoami { id } }")["id"]
    api("mutation($i: ID!) { revokeKey(id: $i) { revoked } }", i=key_id)
    with pytest.raises(ApiError, match="revoked"):
        reader.match(api.work())


def test_a_gap_in_the_log_reloads_the_tenant(api, store, cypher, org, eventually):
    api.teach([greeting(api, 1)])
    work = greeting(api, 1)[0]
    assert api.match(work)["drafts"]
    cypher(
        """MATCH (t:Wellworn {id: 'tenant:' + $org}) SET t.revision = t.revision + $skip
        WITH t MATCH (n:Template {tenant: $org}) DETACH DELETE n""",
        org=org,
        skip=CHANGES_KEPT // 2,
    )
    assert eventually(lambda: api.match(work)["drafts"] == [], seconds=3)


def test_a_revision_seen_before_its_change_does_not_reload_the_tenant(api, store, cypher, org, eventually):
    api.teach([greeting(api, 1)])
    tenant_cache = store.index.tenants[org]
    parts, revision = tenant_cache.parts, tenant_cache.revision + 1
    cypher("MATCH (t:Wellworn {id: 'tenant:' + $org}) SET t.revision = $revision", org=org, revision=revision)
    assert eventually(lambda: tenant_cache.target == revision)
    change = Change(id=change_id(org, revision), tenant=org, revision=revision, ids=[], parts=[])
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(api.match, greeting(api, 1)[0])
        time.sleep(0.1)
        cypher("CREATE (c:Wellworn:Change) SET c = $change", change=change.properties())
        assert asking.result()["drafts"]
    assert tenant_cache.parts is parts


def test_a_new_worker_decides_as_the_one_that_wrote(api, another_worker):
    api.teach(greeting(api, number) for number in range(100))
    api.record(greeting(api, 3)[0], output="another answer")
    fresh = another_worker()
    for number in (3, 4, 500):
        work = greeting(api, number)[0]
        assert essentials(fresh.match(work, "DEVELOPMENT")) == essentials(api.match(work, "DEVELOPMENT"))


def test_parts_past_the_bound_are_dropped_and_loaded_again(api, store, org, monkeypatch, eventually):
    api.teach([greeting(api, 1)])
    work, tenant_cache = greeting(api, 2)[0], store.index.tenants[org]
    before = api.match(work)
    monkeypatch.setattr(store.index, "max_rows", 0)
    for part in list(tenant_cache.parts.values()):
        part.used_at = time.monotonic() - 3600
    assert eventually(lambda: not tenant_cache.parts)
    assert api.match(work) == before


def test_a_dead_worker_is_cleared_away(api, store, cypher, eventually, org):
    other = {"id": f"worker:{org}"}
    cypher("CREATE (:Wellworn:Worker {id: $id, tenant: '', tenants: [], until: 0})", **other)
    store.index._sweep_at = 0.0
    assert eventually(lambda: not cypher("MATCH (w:Wellworn {id: $id}) RETURN w", **other))


@pytest.fixture
def waits(store, org, monkeypatch):
    """How often a write of the org has waited for other workers."""
    waited = []

    async def outwait(tenants):
        waited.extend(tenants)

    monkeypatch.setattr(store.index, "wait_for_other_workers", outwait)
    return lambda: waited.count(org)


def test_the_retry_of_a_second_answer_waits_for_other_workers_too(api, waits):
    first, second = (api.run(api.work(text="Which?"), output=answer) for answer in ("this", "that"))
    for run, expected in ((first, 0), (first, 0), (second, 1), (second, 2)):
        api.record_all([run])
        assert waits() == expected


def test_the_retry_of_a_failed_audit_waits_for_other_workers_too(api, waits):
    api.teach(greeting(api, number) for number in range(100))
    work, _ = greeting(api, 50)
    api.set_policy(auditRate=1)
    audit, before = api.match(work), waits()
    assert audit["audit"]
    surprise = api.run(work, output="Something else", followed=[audit["id"]], verdict=None)
    for expected in (1, 2):
        api.record_all([surprise])
        assert waits() == before + expected
    api.set_policy(auditRate=0)
    assert api.match(work)["zone"] != "REPLAY"


def test_one_orgs_broken_work_holds_up_no_other(api, cypher, org, eventually):
    pattern = api.teach([greeting(api, 1)])[0]["pattern"]["id"]
    broken = "(n:Wellworn:Template {id: $org + i, tenant: $org + '-broken', kind: 'Template', pending: true})"
    cypher(f"UNWIND range(1, 12) AS i CREATE {broken}", org=org)
    try:
        cypher("MATCH (p:Wellworn {id: $id}) SET p.pending = true, p.rebuiltTo = -1", id=pattern)
        assert eventually(
            lambda: cypher("MATCH (p:Wellworn {id: $id}) RETURN p.pending", id=pattern) == [[None]]
        )
    finally:
        cypher("UNWIND range(1, 12) AS i MATCH (n:Wellworn {id: $org + i}) DELETE n", org=org)


async def test_a_poll_during_an_orgs_first_write_does_not_take_it_for_erased(api, settings, embedder, org):
    gone = Api(api.url, f"{org}-gone")
    gone.teach([greeting(gone, 1)])
    gone("mutation($n: String!) { eraseNamespace(namespace: $n, dryRun: false) { implCount } }", n=gone.org)
    async with running(Store(settings, embedder=embedder)) as worker:

        async def first(writes):
            await worker.index.poll()
            return writes[org].tenant_cache

        assert (await worker.writer.submit([org], first)).result is worker.index.tenants.get(org)
