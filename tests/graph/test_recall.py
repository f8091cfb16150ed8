import pytest

from tests.lineage_support import (
    build,
    crystallize,
    family,
    ids,
    lineage,
    listed,
    recall,
    recall_named,
    seed_of,
    snapshot,
    undo,
)
from tests.support import ACCEPT, REJECT, ApiError, greeting, service
from wellworn.graph.operations.removal import recall as recalling
from wellworn.graph.removal import recall_stages


def offers(api, work):
    decision = api.match(work, "DEVELOPMENT")
    return [decision[name] for name in ("replay", "drafts", "patternSeed", "precedents") if decision[name]]


def test_a_preview_lists_descendants_in_pages_and_changes_nothing(api, cypher, org):
    kin = family(api)
    before = snapshot(cypher, org)
    page = "edges { node { project key thread paths } } pageInfo { hasNextPage endCursor }"
    first = recall(
        api,
        kin.founder,
        dry_run=True,
        fields=f"state implCount patternCount artifacts(first: 2) {{ {page} }}",
    )
    assert (first["state"], first["implCount"], first["patternCount"]) == ("PREVIEW", 3, 2)
    after = first["artifacts"]["pageInfo"]["endCursor"]
    rest = recall(api, kin.founder, dry_run=True, fields=f'artifacts(after: "{after}") {{ {page} }}')
    found = [edge["node"] for part in (first, rest) for edge in part["artifacts"]["edges"]]
    assert [(run["project"], run["key"], run["paths"]) for run in found] == [
        (f"{org}/desk", "Ticket", ["ticket_service.py"]),
        (f"{org}/shop", "Order", ["order_service.py"]),
        (f"{org}/shop", "Invoice", ["invoice_service.py"]),
    ]
    assert snapshot(cypher, org) == before


def test_a_recall_stops_all_that_descends_and_its_undoing_restores_every_property(api, cypher, org):
    kin = family(api)
    before = snapshot(cypher, org)
    recalled = recall(api, kin.founder)
    assert (recalled["state"], listed(recalled)) == ("APPLIED", {kin.founder, kin.child, kin.rebel})
    assert not offers(api, service(api, "Invoice")[0])
    assert api.trust("old", "service") == 0
    assert api.impl(kin.child, "recalled standing") == {"recalled": True, "standing": "UNJUDGED"}
    second = api.pattern(kin.second, "state observations history { reason }")
    assert second == {
        "state": "DEPRECATED",
        "observations": 0,
        "history": [{"reason": "all of its evidence was recalled"}],
    }
    assert kin.second in ids(lineage(api, kin.founder))
    assert undo(api, recalled)["state"] == "UNDONE"
    assert snapshot(cypher, org) == before
    assert seed_of(api)


def test_a_pattern_with_independent_runs_is_derived_anew_from_them(api, cypher, org):
    founder, pattern = build(api, "Invoice")
    build(api, "Order", seeded=True)
    independent, _ = build(api, "Ticket", "desk")
    before = snapshot(cypher, org)
    recalled = recall(api, founder)
    assert independent not in listed(recalled)
    assert api.pattern(pattern, "observations derivedFrom { id }") == {
        "observations": 1,
        "derivedFrom": {"id": independent},
    }
    assert seed_of(api) == pattern
    undo(api, recalled)
    assert snapshot(cypher, org) == before


def test_a_recalled_pattern_stays_stopped_whatever_joins_it(api):
    work, recorded = crystallize(api)
    answer = api.match(work)["replay"]
    replayed = api.record(work, output=answer["output"], followed=[answer["id"]], verdict=None)["impl"]["id"]
    recalled = recall(api, answer["patternId"])
    assert (listed(recalled), recalled["patternCount"]) == ({replayed}, 1)
    api.teach([(work, answer["output"])] * 6)
    api("mutation($i: ID!) { reinstate(patternId: $i) { id } }", i=answer["patternId"])
    assert not offers(api, work)
    assert api.pattern(recorded[0]["pattern"]["id"])["state"] == "DEPRECATED"
    undo(api, recalled)
    assert api.match(work)["zone"] == "REPLAY"


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_overlapping_recalls_are_undone_in_any_order(api, cypher, org, order):
    kin = family(api)
    work, _ = crystallize(api)
    before = snapshot(cypher, org)
    recalls = [
        recall(api, kin.founder),
        recall_named(api, "ACTOR", "model"),
        recall_named(api, "EVALUATOR", "checker"),
    ]
    for number in order:
        assert not api.impl(kin.child)["accepted"]
        undo(api, recalls[number])
    assert snapshot(cypher, org) == before
    assert api.match(work)["zone"] == "REPLAY"


@pytest.mark.parametrize(("target", "name"), [("ACTOR", "old"), ("DEPENDENCY", "gen@1")])
def test_later_runs_of_a_recalled_actor_or_dependency_are_recalled_too(api, target, name):
    kin = family(api)
    recalled = recall_named(api, target, name)
    assert listed(recalled) == {kin.founder, kin.child, kin.rebel}
    late, pattern = build(api, "Parcel", actor="old", dependencies=["gen@1"])
    assert (pattern, seed_of(api)) == (None, None)
    undone = undo(api, recalled)
    assert late in listed(undone) and undone["implCount"] == 4
    assert api.impl(late, "pattern { id }") == {"pattern": {"id": kin.pattern}}


def test_a_run_that_follows_a_decision_from_before_the_recall_is_recalled(api):
    founder, pattern = build(api, "Invoice")
    early = api.match(service(api, "Order")[0], "DEVELOPMENT")["id"]
    recall(api, founder)
    late, _ = build(api, "Order", followed=[early])
    assert api.impl(late, "recalled")["recalled"] and seed_of(api) is None
    build(api, "Ticket")
    fresh, joined = build(api, "Parcel", seeded=True)
    assert joined == pattern and not api.impl(fresh, "recalled")["recalled"]


def test_a_recalled_evaluators_verdicts_count_for_nothing_and_anothers_still_do(api):
    lax = {"evaluator": "lax", "accepted": True}
    only, pattern = build(api, "Invoice", verdict=lax)
    child, _ = build(api, "Order", seeded=True)
    both = api.record(api.work(text="a"), output=1, verdict=lax)["impl"]["id"]
    barred = api.record(api.work(text="b"), output=2)["impl"]["id"]
    api.judge(both, ACCEPT)
    api.judge(barred, {**lax, "accepted": False})
    assert listed(recall_named(api, "EVALUATOR", "lax", dry_run=True)) == {only, child}
    recalled = recall_named(api, "EVALUATOR", "lax")
    assert listed(recalled) == {only, child}
    assert [api.impl(run)["accepted"] for run in (only, child, both, barred)] == [False, False, True, True]
    late, _ = build(api, "Ticket", verdict=lax)
    assert seed_of(api) is None
    assert api.judge(only, ACCEPT)["accepted"] and seed_of(api) == pattern
    undo(api, recalled)
    assert [api.impl(run)["accepted"] for run in (late, child, barred)] == [True, True, False]


def test_a_recall_lifts_no_bar(api):
    work, _ = crystallize(api)
    answer = api.match(work)["replay"]
    api.record(work, output=answer["output"], followed=[answer["id"]], actor="replayer", verdict=REJECT)
    recall_named(api, "ACTOR", "replayer")
    decision = api.match(work)
    assert not decision["replay"] and not decision["drafts"]


def test_a_draft_descends_from_the_run_that_it_copies(api):
    build(api, "Invoice")
    copied, _ = build(api, "Order", "desk")
    work, code = service(api, "Order", "desk")
    draft = api.record(work, followed=[api.match(work)["drafts"][0]["id"]], **code)["impl"]["id"]
    assert listed(recall(api, copied)) == {copied, draft}


def test_a_recall_holds_on_every_worker_before_its_recount(
    api, another_worker, eventually, monkeypatch, cypher
):
    work, recorded = crystallize(api, count=5)
    bystander = api.work("desk", "other", text="Where is my parcel?")
    api.record(bystander, output="On its way.")
    other = another_worker()
    assert other.match(work)["zone"] == "REPLAY"

    begin = recalling.begin_recall

    async def marker_only(write, wanted):
        begun = await begin(write, wanted)
        begun.pending = None
        write.resumed.clear()
        return begun

    monkeypatch.setattr(recalling, "begin_recall", marker_only)
    recalled = recall(api, recorded[0]["impl"]["id"])
    assert listed(recalled) == {recorded[0]["impl"]["id"]} and api.impl(recorded[0]["impl"]["id"])["accepted"]
    assert not offers(other, work) and offers(other, bystander)
    # As after a crash: whichever worker finds the work carries it on.
    cypher("MATCH (recall:Wellworn {id: $id}) SET recall.pending = true", id=recalled["id"])
    assert eventually(lambda: other.match(work)["zone"] == "REPLAY")
    assert api.pattern(recorded[0]["pattern"]["id"])["observations"] == 4


def test_an_undo_restores_a_replay_unless_a_later_run_gave_another_answer(api, cypher, org):
    api.set_policy(observations=10, trust=0.3, trustFloor=0.2)
    api.teach(greeting(api, number) for number in range(20))
    work, _ = greeting(api, 7)
    assert api.match(work)["zone"] == "REPLAY"
    before = snapshot(cypher, org)
    undo(api, recall_named(api, "EVALUATOR", "checker"))
    assert snapshot(cypher, org) == before and api.match(work)["zone"] == "REPLAY"
    recalled = recall_named(api, "EVALUATOR", "checker")
    api.record(work, output="Out of stock.", verdict={"evaluator": "person", "accepted": True})
    undo(api, recalled)
    assert api.match(work)["zone"] == "ADAPT"


def test_a_recall_of_many_pages_is_exact(api, cypher, org, monkeypatch):
    monkeypatch.setattr(recall_stages, "_MARKS_PER_WRITE", 100)
    work, _ = crystallize(api, count=420)
    before = snapshot(cypher, org)
    recalled = recall_named(api, "ACTOR", "model")
    assert recalled["implCount"] == len(listed(recalled)) == 210
    assert api.match(work)["drafts"][0]["observations"] == 210
    undo(api, recalled)
    assert snapshot(cypher, org) == before


def test_a_projects_admin_recalls_within_the_project_alone(api):
    kin, shop = family(api), api.with_key("shop", ["ADMIN"])
    own = recall(shop, kin.founder)
    assert (listed(own), own["implCount"], own["patternCount"]) == ({kin.founder, kin.child}, 2, 1)
    assert api.impl(kin.rebel)["accepted"]
    wide = recall(api, kin.rebel)
    refusals = {
        "FORBIDDEN": [
            lambda: recall(shop, kin.pattern),
            lambda: recall_named(shop, "ACTOR", "model"),
            lambda: recall(api.with_key(), kin.child),
            lambda: undo(api.with_key(), wide),
        ],
        "NOT_FOUND": [
            lambda: recall(shop, kin.rebel),
            lambda: undo(shop, wide),
            lambda: undo(api, {"id": "preview"}),
        ],
    }
    for code, calls in refusals.items():
        for call in calls:
            with pytest.raises(ApiError) as raised:
                call()
            assert raised.value.code == code
    query = "query($n: String!) { recalls(namespace: $n) { edges { node { id } } } }"
    for caller, expected in [(shop, [own]), (api, [wide, own])]:
        found = caller(query, n=api.namespace("shop"))["edges"]
        assert [edge["node"]["id"] for edge in found] == [one["id"] for one in expected]


def test_an_actor_is_recalled_in_one_project_and_its_descendants_in_all(api):
    kin = family(api)
    elsewhere = api.record(api.work("desk"), output=1, actor="old")["impl"]["id"]
    assert listed(recall_named(api, "ACTOR", "old", "shop")) == {kin.founder, kin.child, kin.rebel}
    assert api.impl(elsewhere)["accepted"]


@pytest.mark.parametrize(
    ("target", "typed", "meant"),
    [("ACTOR", "Old", "old"), ("EVALUATOR", "cheker", "checker"), ("DEPENDENCY", "gen@2", "gen@1")],
)
def test_a_name_that_no_run_has_is_refused_with_near_names_from_that_namespace(api, target, typed, meant):
    build(api, "Invoice", actor="old", dependencies=["gen@1"])
    with pytest.raises(ApiError, match=f"Near names: {meant}\\.") as raised:
        recall_named(api, target, typed)
    assert (raised.value.code, raised.value.field) == ("NOT_FOUND", "name")
    with pytest.raises(ApiError) as raised:
        recall_named(api.with_key("desk", ["ADMIN"]), target, typed, "desk")
    assert meant not in str(raised.value)


def test_a_name_is_recalled_ahead_of_its_runs_on_request(api):
    recall_named(api, "ACTOR", "later", allow_unknown=True)
    assert api.impl(build(api, "Invoice", actor="later")[0], "recalled")["recalled"]


def test_a_repeated_recall_points_to_the_one_in_force(api):
    run, _ = build(api, "Invoice", actor="old")
    build(api, "Order", actor="old", verdict=REJECT)
    narrow, wide = recall_named(api, "ACTOR", "old", "shop"), recall_named(api, "ACTOR", "old")
    own = recall(api, run)
    for repeat, first in [(lambda: recall_named(api, "ACTOR", "old"), wide), (lambda: recall(api, run), own)]:
        with pytest.raises(ApiError, match=f"already recalled .* {first['id']}") as raised:
            repeat()
        assert raised.value.code == "CONFLICT"
    query = "query($i: ID!) { recall(id: $i) { overlappingIds rejectedCount recounted } }"
    assert api(query, i=narrow["id"]) == {"overlappingIds": [wide["id"]], "rejectedCount": 1, "recounted": 2}
    # A project's admin does not learn of the org's recalls.
    shop = api.with_key("shop", ["ADMIN"])
    assert shop.impl(run, "recallIds") == {"recallIds": []}
    assert shop(query, i=recall_named(shop, "ACTOR", "old", "shop")["id"])["overlappingIds"] == []
    undo(api, own)
    assert recall(api, run)["state"] == "APPLIED"
