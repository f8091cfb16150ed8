import pytest

from tests.lineage_support import build, crystallize, family, lineage, recall, seed_of, undo
from tests.support import ACCEPT, REJECT, ApiError


def prune(api, arguments, project=""):
    query = f"mutation($n: String!) {{ prune(namespace: $n {arguments}) {{ implCount patternCount }} }}"
    return tuple(api(query, n=api.namespace(project)).values())


def test_old_content_goes_and_counts_and_lineage_stay(api, clock):
    kin = family(api)
    fields = "observations uses successRate projectCount signature constraints { path value }"
    before = api.pattern(kin.pattern, fields), lineage(api, kin.founder)
    clock.skip_days(10)
    assert prune(api, "contentDays: 11, dryRun: false") == (0, 0)
    assert prune(api, "contentDays: 9") == (3, 0) and not api.impl(kin.child, "pruned")["pruned"]
    assert prune(api, "contentDays: 9, dryRun: false") == (3, 0)
    assert api.impl(kin.child, "pruned accepted input key files { path content }") == {
        "pruned": True,
        "accepted": True,
        "input": None,
        "key": "Order",
        "files": [{"path": "order_service.py", "content": ""}],
    }
    assert (api.pattern(kin.pattern, fields), lineage(api, kin.founder)) == before
    undo(api, recall(api, kin.founder))
    assert api.pattern(kin.pattern, fields) == before[0] and seed_of(api)


def test_only_a_pattern_that_nothing_else_used_is_dropped(api, clock, cypher, org):
    founder, shared = build(api, "Invoice")
    build(api, "Order", seeded=True, verdict=None)
    work = api.work(text="Once only")
    once = api.record(work, output="Yes.")
    clock.skip_days(10)
    trust = api.trust()
    assert prune(api, "patternDays: 9") == prune(api, "patternDays: 9, dryRun: false") == (1, 1)
    assert api.pattern(once["pattern"]["id"]) is None and api.match(work)["zone"] == "CREATE"
    assert api.pattern(shared) and not api.impl(founder, "pruned")["pruned"]
    assert api.impl(once["impl"]["id"])["accepted"] and api.trust() == trust
    assert not cypher(
        "MATCH (n:Wellworn {tenant: $org, kind: 'Wording'}) WHERE n.id > '' RETURN n.id", org=org
    )
    api.judge(once["impl"]["id"], REJECT)
    assert api.trust() == 0


def test_policy_prunes_its_own_namespace_each_day(api, clock, eventually):
    runs = [
        api.record(api.work(project, text="Hi"), output="Hello")["impl"]["id"] for project in ("shop", "desk")
    ]
    with pytest.raises(ApiError, match="the policy sets neither"):
        prune(api, "")
    api.set_policy("shop", pruneContentDays=5)
    assert not api.impl(runs[0], "pruned")["pruned"]
    clock.skip_days(6)
    assert eventually(lambda: api.impl(runs[0], "pruned")["pruned"])
    assert not api.impl(runs[1], "pruned")["pruned"]


def test_a_rebuild_learns_nothing_from_an_outline(api, clock):
    work, _ = crystallize(api, count=220)
    answer = api.match(work)["replay"]["output"]
    clock.skip_days(2)
    assert prune(api, "contentDays: 1, dryRun: false") == (220, 0)
    assert api.match(work)["zone"] == "REPLAY"
    recent = api.teach([(work, answer)] * 3)
    recall(api, recent[0]["impl"]["id"])
    assert api.match(work)["replay"]["observations"] == 222
    assert not api.match(api.work())["replay"]


def test_a_pruned_run_can_still_be_rejected_and_its_answer_stays_barred(api, clock):
    work, recorded = crystallize(api, input={"request": 1})
    answer = api.match(work)["replay"]["output"]
    unjudged = api.record(work, output="Other", verdict=None)["impl"]["id"]
    clock.skip_days(2)
    prune(api, "contentDays: 1, dryRun: false")
    api.teach([(work, answer)] * 6)
    assert not api.judge(unjudged, ACCEPT)["accepted"]
    api.judge(recorded[0]["impl"]["id"], REJECT)
    for change in ({}, {"ignore": ["input.request"]}):
        api.set_policy(**change)
        decision = api.match(work)
        assert not decision["replay"] and not decision["drafts"]


def test_rejected_and_disputed_runs_keep_their_content(api, clock):
    api.record(api.work(text="a"), output=1, verdict=REJECT)
    api.teach([(api.work(text="b"), 1), (api.work(text="b"), 2)])
    clock.skip_days(2)
    assert prune(api, "contentDays: 1, patternDays: 1, dryRun: false") == (0, 0)
