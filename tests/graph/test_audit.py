import json

import pytest

from tests import sharing
from tests.support import Api, ApiError
from tests.sweep import operations, plain_values

MUTATIONS = {op.name: op for op in operations(depth=0) if op.kind == "mutation"}
TRAIL = """query($n: String, $first: Int!, $after: String) { audit(namespace: $n, first: $first, after: $after) {
    edges { node { action namespace keyId subject arguments } } pageInfo { endCursor } } }"""
PRIVATE = "the customer's words"


def trail(api, namespace=None, first=100, after=None):
    return [edge["node"] for edge in api(TRAIL, n=namespace, first=first, after=after)["edges"]]


def admin_mutations(api):
    worker = api.with_key()
    worker.home = api.org
    values = plain_values(worker, api.work())
    return {name for name, op in MUTATIONS.items() if op.try_with(worker, values) == "FORBIDDEN"}


def test_every_admin_mutation_leaves_one_entry_with_no_secret_or_content(api):
    needed, done, api.home = admin_mutations(api), set(), api.org
    pattern, runs = sharing.promoted(api)
    partner = Api(api.url, api.org + "b")
    sharing.add_peer(partner, "taker", sharing.identity(api))
    offered = sharing.grant(partner.with_key(roles=["ADMIN"]), "L1", to=api.org)

    def act(name, /, **variables):
        before = trail(api, api.org)
        answer = MUTATIONS[name].send(api, variables)
        assert "errors" not in answer, answer
        newest, *earlier = trail(api, api.org)
        assert (newest["action"], newest["keyId"], earlier) == (name, "admin", before)
        done.add(name)
        return answer["data"][name]

    own, peer = {"namespace": api.org}, {"namespace": api.org, "peer": "giver"}
    act("setPolicy", **own, policy={"observations": 7})
    key = act("createKey", **own, roles=["READ"], actor=PRIVATE)
    act("revokeKey", id=key["id"])
    act("revokeGrant", id=act("createGrant", **own, level="L2", to=partner.org)["id"])
    act("acceptGrant", id=offered)
    act("declineGrant", id=offered)
    act("addPeer", **peer, publicKey=sharing.identity(partner), url=api.url, everySeconds=0)
    act("pullPeer", **peer)
    act("exportBundle", **peer)
    act("importBundle", **own, bundle=sharing.export(partner))
    act("removePeer", **peer)
    act("deprecate", patternId=pattern, reason=PRIVATE)
    act("reinstate", patternId=pattern)
    act("undoRecall", id=act("recall", id=runs[0], reason=PRIVATE, dryRun=False)["id"])
    act("recallNamed", **own, target="ACTOR", name=PRIVATE, reason=PRIVATE, dryRun=False, allowUnknown=True)
    act("prune", **own, contentDays=30, dryRun=False)
    act("erase", implId=runs[1])
    act("eraseNamespace", **own)

    assert done == needed
    entries = json.dumps(trail(api, api.org))
    assert not [text for text in (PRIVATE, key["secret"], "wellworn-bundle") if text in entries]
    assert {"namespace": api.org, "policy": {"observations": 7}} in [
        e["arguments"] for e in trail(api, api.org)
    ]


def test_previews_refusals_and_the_loop_leave_no_entry(api):
    run = api.record(api.work(), output=1)["impl"]["id"]
    api('mutation($i: ID!) { recall(id: $i, reason: "") { id } }', i=run)
    with pytest.raises(ApiError):
        api.set_policy(trust=7)
    assert trail(api, api.org) == []


def test_an_admin_reads_the_trail_of_its_own_subtree_page_by_page(api):
    shop = api.with_key("shop", ["ADMIN"])
    api.set_policy("bank", observations=200)
    shop.set_policy("shop/dev", observations=200)
    assert [(entry["action"], entry["namespace"]) for entry in trail(shop)] == [
        ("setPolicy", api.namespace("shop/dev")),
        ("createKey", api.namespace("shop")),
    ]
    cursor = shop(TRAIL, first=1)["pageInfo"]["endCursor"]
    assert [entry["subject"] for entry in trail(shop, after=cursor)] == [shop("{ whoami { id } }")["id"]]
