from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import ACCEPT, Api, ApiError, greeting

CREATE = """mutation($n: String!, $r: [Role!]! = [ADMIN], $a: String, $e: DateTime) {
    createKey(namespace: $n, roles: $r, actor: $a, expiresAt: $e) { id secret } }"""
WHOAMI = "{ whoami { id actor expiresAt } }"


def refused(attempt, code="FORBIDDEN"):
    with pytest.raises(ApiError) as refusal:
        attempt()
    assert refusal.value.code == code, refusal.value
    return refusal.value


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def test_a_key_is_stored_only_as_a_hash_and_its_revocation_holds_on_every_worker(api, cypher, another_worker):
    made = api(CREATE, n=api.org)
    ((stored,),) = cypher("MATCH (k:Wellworn {id: $id}) RETURN properties(k)", id=made["id"])
    assert made["secret"] not in str(stored)
    elsewhere = Api(another_worker().url, api.org, made["secret"])
    assert elsewhere(WHOAMI)["id"] == made["id"]

    api("mutation($i: ID!) { revokeKey(id: $i) { id } }", i=made["id"])
    refused(lambda: elsewhere(WHOAMI), "UNAUTHENTICATED")


def test_a_key_expires_and_makes_none_that_outreaches_it(api, clock):
    shop = api.namespace("shop")
    maker = Api(api.url, api.org, api(CREATE, n=shop, a="bot", e=in_days(1))["secret"])
    for wider in ({"n": api.org}, {"n": shop + "ping"}, {"e": in_days(2)}, {"a": "other"}):
        refused(lambda wider=wider: maker(CREATE, **{"n": shop, **wider}))
    child = Api(api.url, api.org, maker(CREATE, n=shop)["secret"])
    assert child(WHOAMI) | {"id": None} == maker(WHOAMI) | {"id": None}

    clock.skip_days(2)
    assert "expired" in str(refused(lambda: child(WHOAMI), "UNAUTHENTICATED"))


def test_a_verdict_needs_the_judge_role_also_inside_record(api):
    recorder = api.with_key(roles=["RECORD"])
    refused(lambda: recorder.record_all([api.run(api.work(), verdict=None), api.run(api.work())]))
    assert api("query($n: String!) { impls(namespace: $n) { edges { cursor } } }", n=api.org)["edges"] == []
    run = recorder.record(api.work(), verdict=None)["impl"]["id"]
    refused(lambda: recorder.judge(run, ACCEPT))


def test_a_key_bound_to_an_actor_cannot_judge_it_under_another_name(api):
    model, work = api.with_key(actor="model"), api.work()
    assert refused(lambda: model.record(work)).field == "runs[0].verdict.evaluator"
    assert refused(lambda: model.record(work, actor="other", verdict=None)).field == "runs[0].actor"
    run = model.record(work, verdict=None)["impl"]["id"]
    refused(lambda: model.judge(run, ACCEPT))
    assert not model.judge(run, {"evaluator": "model", "accepted": True})["accepted"]
    assert api.with_key(actor="checker").judge(run, ACCEPT)["accepted"]


def test_a_child_only_narrows_and_a_widening_names_the_ancestor(api):
    api.set_policy(observations=20)
    api.set_policy("shop", observations=50, zones=["ADAPT", "CREATE"])
    for wider in ({"observations": 30}, {"zones": ["REPLAY"]}):
        assert f"of {api.namespace('shop')}," in str(
            refused(lambda wider=wider: api.set_policy("shop/dev/job", **wider))
        )
    refused(lambda: api.with_key("shop", ["ADMIN"]).set_policy(observations=1))
    refused(lambda: api.set_policy("shop/dev", shareStructure=False), "BAD_INPUT")

    api.set_policy(observations=80)
    query = "query($n: String!) { policy(namespace: $n) { own effective } }"
    policy = api.with_key("shop/dev", ["READ"])(query, n=api.namespace("shop/dev/job"))
    assert (policy["own"], policy["effective"]["observations"]) == ({}, 80)
    assert policy["effective"]["zones"] == ["ADAPT", "CREATE"]


def test_two_tenants_that_do_identical_work_share_nothing(api):
    other = Api(api.url, api.org + "b").with_key()
    theirs = api.teach([greeting(api, 1)] * 4)
    assert other.match(greeting(other, 1)[0], "DEVELOPMENT")["level"] == "NONE"
    (own,) = other.teach([greeting(other, 1)])
    assert own["extracted"] and own["pattern"]["observations"] == 1
    assert own["pattern"]["id"] != theirs[0]["pattern"]["id"]
    assert other.trust() < api.trust()


def test_a_hundred_interleaved_writes_each_stay_in_their_own_tenant(api, cypher):
    tenants = [Api(api.url, f"{api.org}t{number}") for number in range(5)]

    def write(number):
        tenant = tenants[number % 5]
        return tenant.record(
            tenant.work(input={"org": tenant.org}), output=tenant.org, dependencies=["model@1"]
        )

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(write, range(100)))
    for tenant in tenants:
        query = """MATCH (n:Wellworn {tenant: $org}) WHERE n.kind > ''
            RETURN properties(n), COLLECT { MATCH (n)--(m) RETURN DISTINCT m.tenant }"""
        found = cypher(query, org=tenant.org)
        assert sum(node["kind"] == "Impl" for node, _ in found) == 20
        assert {linked for _, links in found for linked in links} == {tenant.org}
        assert not [other for other in tenants if other is not tenant and other.org in str(found)]


def test_one_own_precedent_is_found_behind_thousands_of_closer_ones(api, store, cypher):
    if not store.embedder.ready:
        pytest.skip("the embedding model is not loaded")
    other, asked = Api(api.url, api.org + "b"), "How do I reset my password?"
    own = api.record(api.work(text="I forgot my password, how can I change it?"), output="a")["impl"]["id"]
    other.record(other.work(text=asked), output="b")
    # Embedding 5,000 texts takes long, so the other tenant's exact match is copied in the database.
    copy = """MATCH (w:Wellworn {tenant: $org, kind: 'Wording'}) WHERE w.id > '' UNWIND range(1, 5000) AS n
        CREATE (c:Wellworn:Wording) SET c = w {.*, id: w.id + n} RETURN count(c)"""
    assert cypher(copy, org=other.org) == [[5000]]
    assert other.match(other.work(text=asked, nodeType="faq", input=[]))["zone"]

    decision = api.match(api.work(text=asked, nodeType="faq", input=[]))
    assert (decision["level"], [found["id"] for found in decision["precedents"]]) == ("SEMANTIC", [own])
    other("mutation($n: String!) { eraseNamespace(namespace: $n) { implCount } }", n=other.org)


def test_a_key_that_expires_at_the_end_of_time_can_be_listed(api):
    lasting = Api(api.url, api.org, api(CREATE, n=api.org, e="9999-12-31T23:59:59-12:00")["secret"])
    assert lasting("{ keys { expiresAt } }") == [{"expiresAt": "9999-12-31T23:59:59+00:00"}]
