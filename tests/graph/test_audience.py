"""A key may be data, so a pattern shows it only to those whose own work or runs have it."""

import json

import pytest

from tests import sharing
from tests.support import REJECT, service
from wellworn.core.patterns.input_paths import seal

SHOWN = "signature constraints { path }"
EXPLAINED = f"explain {{ levels {{ detail }} nearestMiss {{ {SHOWN} }} }} patternSeed {{ {SHOWN} }}"


def grade(api, project, name, **fields):
    work = api.work(project, input={"kind": "exam", "scores": {name: 30}})
    return api.record(work, output={"ranks": {name: 30}}, **fields)


def roster(api, project, entity, name):
    """Code that takes its class's name and its fields from under a key of the input."""
    fields = ["nickname", "birthplace", "shoe_size"]
    work, code = service(api, entity, project, "".join(f"    {field}: str\n" for field in fields))
    return work | {"key": None, "input": {"by": {name: entity, f"{name}_list": fields}}}, code


def paths(api, pattern_id):
    return {check["path"] for check in api.pattern(pattern_id, SHOWN)["constraints"]}


def found(api, project, search):
    query = "query($n: String!, $s: String) { patterns(namespace: $n, search: $s, first: 1) { edges { node { id } } } }"
    return [edge["node"]["id"] for edge in api(query, n=api.namespace(project), s=search)["edges"]]


def test_a_pattern_shows_its_keys_to_its_project_and_org_and_not_to_a_sibling(api):
    pattern_id = grade(api, "school", "alice")["pattern"]["id"]
    for reader in (api.with_key(), api.with_key("school"), api.with_key("school/dev")):
        assert paths(reader, pattern_id) == {"metadata.kind", "metadata.scores.alice"}
        assert "alice" in reader.pattern(pattern_id, SHOWN)["signature"]["shape"]["output"]["ranks"]
    sibling = api.with_key("shop")
    assert paths(sibling, pattern_id) == {"metadata.*", "metadata.*.*"}
    assert sibling.pattern(pattern_id, SHOWN)["signature"]["shape"]["output"] == {"*1": {"*1": "⟦input.*.*⟧"}}


def test_a_seeds_constraints_name_only_the_keys_of_the_work_even_to_an_admin(api):
    grade(api, "school", "alice")
    api.set_policy(trialThreshold=0.1)

    def checked(name):
        seed = api.match(api.work("shop", input={"kind": "exam", "scores": {name: 30}}), "DEVELOPMENT")
        return {check["path"]: check["passed"] for check in seed["patternSeed"]["constraints"]}

    assert checked("bob") == {"metadata.kind": True, "metadata.scores.*": False}
    assert checked("alice") == {"metadata.kind": True, "metadata.scores.alice": True}


def test_a_project_that_joins_a_pattern_sees_only_what_its_runs_have(api):
    stated = [{"path": "metadata.vip.alice", "type": "EXISTS"}]
    work, code = roster(api, "school", "Pupil", "alice")
    pattern_id = api.record(work | {"input": work["input"] | {"auth": True}}, constraints=stated, **code)[
        "pattern"
    ]["id"]
    work, code = roster(api, "shop", "Order", "bob")
    assert api.record(work | {"input": work["input"] | {"auth": True}}, **code)["pattern"]["id"] == pattern_id
    assert "${input.by.alice|pascal}" in json.dumps(api.pattern(pattern_id, SHOWN))
    shop = api.with_key("shop")
    assert paths(shop, pattern_id) == {"metadata.auth", "metadata.*.*"}
    assert "alice" not in json.dumps(shop.pattern(pattern_id, SHOWN))


def test_a_search_cannot_spell_out_a_hidden_key(api):
    api.record(api.work("shop", input={"n": 1}), output={"alias": 1})
    work, code = roster(api, "school", "Pupil", "alice")
    pattern_id = api.record(work, **code)["pattern"]["id"]
    work, code = roster(api, "shop", "Order", "bob")
    api.record(work, **code)
    shop = api.with_key("shop")
    assert (found(api, "shop", "alic"), found(shop, "shop", "alic")) == ([pattern_id], [])
    assert found(shop, "shop", "service") == [pattern_id]
    assert found(shop, "shop", "ali") not in ([], [pattern_id])


def test_an_answers_fields_are_shown_once_two_projects_gave_them(api):
    for project in ("school", "college"):
        work = api.work(project, input={"scores": {"alice": "Gold"}})
        pattern_id = api.record(work, output={"best": "Gold"})["pattern"]["id"]
    shown = api.with_key("shop").pattern(pattern_id, SHOWN)
    assert (shown["signature"]["shape"]["output"], "alice" in json.dumps(shown)) == (
        {"best": "⟦input.*.*⟧"},
        False,
    )


def test_a_rejected_founder_leaves_no_key_to_the_project_that_remains(api):
    work, code = roster(api, "school", "Pupil", "alice")
    founder = api.record(work, **code)
    work, code = roster(api, "shop", "Order", "bob")
    api.record(work, **code)
    api.judge(founder["impl"]["id"], REJECT)
    shown = json.dumps(api.with_key("shop").pattern(founder["pattern"]["id"], SHOWN))
    assert ("alice" in shown, "metadata.by.bob" in shown) == (False, True)


def test_a_pattern_stored_without_its_projects_is_as_safe(api, cypher, another_worker):
    work, code = roster(api, "school", "Pupil", "alice")
    stated = [{"path": "metadata.by.alice", "type": "EXISTS"}]
    pattern_id = api.record(work, constraints=stated, **code)["pattern"]["id"]
    match = "MATCH (p:Wellworn {id: $id})"
    stored = json.loads(cypher(f"{match} RETURN p.constraints", id=pattern_id)[0][0])
    del stored["projects"]
    cypher(f"{match} SET p.constraints = $old", id=pattern_id, old=json.dumps(stored))
    api = another_worker()
    assert "metadata.by.alice" in paths(api.with_key("school"), pattern_id)
    work, code = roster(api, "shop", "Order", "bob")
    api.record(work, **code)
    assert "alice" not in json.dumps(api.with_key("shop").pattern(pattern_id, SHOWN))


@pytest.mark.parametrize("level", ["L0", "L1", "L2"])
def test_below_l0_a_bundle_seals_keys_and_the_receivers_own_still_pass(api, level):
    api.set_policy(**sharing.CRYSTALLIZING)
    for actor in ("model", "other", "model"):
        grade(api, "school", "alice", actor=actor)
    taker = sharing.neighbour(api)
    sharing.pair(api, taker)
    sharing.grant(api, level, peer="taker")
    bundle = sharing.export(api)
    assert ("alice" in bundle, seal("alice") in bundle) == (level == "L0", level != "L0")
    sharing.take(taker, bundle)
    taker.set_policy(seedThreshold=0.1)

    def checked(name):
        seed = taker.match(taker.work("site", input={"kind": "exam", "scores": {name: 30}}))["patternSeed"]
        return {check["path"]: check["passed"] for check in seed["constraints"]}, seed[
            "constraintSatisfaction"
        ]

    assert checked("alice") == ({"metadata.kind": True, "metadata.scores.alice": True}, 1)
    if level != "L0":
        assert checked("bob") == ({"metadata.kind": True, "metadata.scores.*": False}, 0.5)


def test_a_seed_is_filled_from_the_works_own_keys_and_shows_no_other(api):
    work, code = roster(api, "school", "Pupil", "alice")
    api.record(work, **code)
    api.set_policy(trialThreshold=0.1)

    def seed(name):
        return json.dumps(api.match(roster(api, "shop", "Order", name)[0], "DEVELOPMENT")["patternSeed"])

    assert "OrderService" in seed("alice") and "shoe_size" in seed("alice")
    assert "${input.by.*|pascal}Service" in seed("bob") and "alice" not in seed("bob")


def test_an_explanation_does_not_name_the_key_that_dropped_a_pattern(api):
    grade(
        api,
        "school",
        "alice",
        constraints=[{"path": "metadata.scores.alice", "type": "EXISTS", "required": True}],
    )
    work = api.work("shop", input={"kind": "exam", "scores": {"bob": 30}})
    explained = json.dumps(api.match(work, "DEVELOPMENT", EXPLAINED))
    assert "EXISTS on metadata.scores.* fails" in explained and "alice" not in explained
