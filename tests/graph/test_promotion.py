from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import REJECT, greeting, service

OTHER_SHAPE = {"files": [{"path": "other.py", "content": "def run(a, b): ...\ndef stop(): ...\n"}]}


def build(api, projects, entity="Invoice", **fields):
    runs = [
        api.run(work, **code | fields) for p in projects for work, code in [service(api, entity, f"p{p}")]
    ]
    return api.record_all(runs)


def history(api, pattern_id):
    events = api.pattern(pattern_id, "history { templateId was state }")["history"]
    return [(event["was"], event["state"]) for event in reversed(events) if not event["templateId"]]


def seed(api, mode="PRODUCTION", **fields):
    return api.match(service(api, "Shipment", "new", **fields)[0], mode)["patternSeed"]


def test_the_same_service_for_three_entities_validates_and_seeds_a_fourth(api):
    assert api.match(service(api, "Invoice")[0], "DEVELOPMENT")["zone"] == "CREATE"
    results = [build(api, [n], entity)[0] for n, entity in enumerate(("Invoice", "Order", "Customer"))]
    assert [(r["extracted"], r["pattern"]["state"]) for r in results] == [
        (True, "CANDIDATE"),
        (False, "CANDIDATE"),
        (False, "VALIDATED"),
    ]
    decision = api.match(service(api, "Shipment", "new")[0])
    found = decision["patternSeed"]
    assert (decision["zone"], decision["level"], decision["drafts"]) == ("ADAPT", "RANKED", [])
    assert found["score"] == pytest.approx(0.40 + 0.25 * 0.65 + 0.20 + 0.15)
    assert "ShipmentService" in str(found["signature"])
    assert "Invoice" not in str(decision)


def test_a_candidate_is_offered_only_in_development_and_on_trial_below_the_threshold(api):
    build(api, [0])
    assert seed(api) is None
    assert (seed(api, "DEVELOPMENT")["score"], seed(api, "DEVELOPMENT")["trial"]) == (0.7375, False)
    partly = seed(api, "DEVELOPMENT", conventions={"language": "python", "orm": "none"})
    assert (partly["score"], partly["conventionMatchBonus"], partly["trial"]) == (0.6375, 0.5, True)
    assert seed(api, "DEVELOPMENT", conventions={"language": "go"}) is None
    assert seed(api, "DEVELOPMENT", layer="edge") is None


def test_many_runs_in_two_projects_do_not_validate(api):
    assert build(api, [0, 1] * 10)[-1]["pattern"]["state"] == "CANDIDATE"


def test_a_modified_run_joins_but_does_not_validate(api):
    wide = "".join(f"    def step_{name}(self, at: int) -> bool: ...\n" for name in "abcdefgh")
    results = [
        api.record(work, **code)
        for n, more in enumerate(("", "", "    def extra(self): ...\n"))
        for work, code in [service(api, "Invoice", f"p{n}", wide + more)]
    ]
    assert 0 < results[2]["structuralDelta"] <= 0.15
    assert results[2]["pattern"] == results[2]["pattern"] | {"state": "CANDIDATE", "projectCount": 3}


def test_a_failed_required_constraint_drops_the_pattern(api):
    stated = [{"path": "metadata.auth", "type": "EQUALS", "value": True, "required": True}]
    build(api, range(3), constraints=stated)
    assert seed(api)
    work = service(api, "Shipment", "new", input={"name": "Shipment", "auth": False})[0]
    explained = api.match(
        work, fields="patternSeed { score } explain { levels { level detail } nearestMiss { score } }"
    )
    assert explained["patternSeed"] is None
    assert explained["explain"]["nearestMiss"]
    assert "metadata.auth" in explained["explain"]["levels"][2]["detail"]


def test_a_constraints_text_shows_only_in_its_own_project(api):
    build(api, range(3), constraints=[{"path": "metadata.name", "type": "CONTAINS", "value": "Invoice"}])

    def stated(project):
        found = api.match(service(api, "Invoice", project)[0])["patternSeed"]["constraints"]
        return next((c["value"], c["passed"]) for c in found if c["type"] == "CONTAINS")

    assert (stated("p0"), stated("new")) == (("Invoice", True), (None, True))


def test_promotion_and_the_way_back_down_each_leave_an_event(api):
    results = build(api, [n % 5 for n in range(20)])
    pattern = results[0]["pattern"]["id"]
    assert api.pattern(pattern)["state"] == "VALIDATED"
    assert build(api, [0])[0]["pattern"]["state"] == "PROMOTED"
    assert build(api, [0] * 5, attempts=2)[-1]["pattern"]["state"] == "PROMOTED"
    assert build(api, [0] * 3, attempts=2)[-1]["pattern"]["state"] == "VALIDATED"
    for result in results:
        if api.impl(result["impl"]["id"], "namespace")["namespace"][-1] in "234":
            api.judge(result["impl"]["id"], REJECT)
    assert [state for _, state in history(api, pattern)] == [
        "VALIDATED",
        "PROMOTED",
        "VALIDATED",
        "CANDIDATE",
    ]


def test_each_transition_happens_once_however_many_writers_race(api, another_worker):
    workers = [api, another_worker()]
    with ThreadPoolExecutor(32) as pool:
        results = list(pool.map(lambda n: build(workers[n % 2], [n])[0], range(32)))
    assert sum(result["extracted"] for result in results) == 1
    assert history(api, results[0]["pattern"]["id"]) == [
        ("CANDIDATE", "VALIDATED"),
        ("VALIDATED", "PROMOTED"),
    ]


def test_an_abandoned_seed_is_a_failed_use_and_keeps_the_adaptation(api, cypher):
    pattern = build(api, [0])[0]["pattern"]["id"]
    work, code = service(api, "Order", "p1")
    followed = [api.match(work, "DEVELOPMENT")["id"]]
    results = api.record_all(
        api.run(work, followed=followed, **(code if n < 20 else OTHER_SHAPE)) for n in range(100)
    )
    assert api.pattern(pattern, "uses successRate") == {"uses": 100, "successRate": 0.2}
    query = (
        "MATCH (:Wellworn {id: $id})-[r:SEEDED_BY]->(p) RETURN p.id, r.zone, r.abandoned, size(r.added) > 0"
    )
    assert cypher(query, id=results[-1]["impl"]["id"]) == [[pattern, "ADAPT", True, True]]


def test_a_clearly_better_pattern_deprecates_another_until_it_falls(api):
    worse = build(api, [n % 3 for n in range(9)], attempts=3)[0]["pattern"]["id"]
    better = build(api, [0, 0, 0, 0, 0, 0, 0, 1, 2], **OTHER_SHAPE)
    assert api.pattern(worse)["state"] == "DEPRECATED"
    assert seed(api)["pattern"]["id"] == better[0]["pattern"]["id"]
    assert worse not in str(api.match(service(api, "Invoice", "p0")[0])["drafts"])
    api.judge(better[-1]["impl"]["id"], REJECT)
    assert history(api, worse)[1:] == [("VALIDATED", "DEPRECATED"), ("DEPRECATED", "VALIDATED")]


def test_a_better_pattern_for_other_work_deprecates_nothing(api):
    worse = build(api, [n % 3 for n in range(9)], attempts=3)[0]["pattern"]["id"]
    works = [
        service(api, "Invoice", f"p{n % 3}", input={"name": "Invoice", "auth": False})[0] for n in range(9)
    ]
    assert (
        api.record_all(api.run(work, **OTHER_SHAPE) for work in works)[-1]["pattern"]["state"] == "VALIDATED"
    )
    assert api.pattern(worse)["state"] == "VALIDATED"


def test_one_answer_does_not_deprecate_another_by_being_chosen_over_it(api):
    api.set_policy(preset="solo")
    even = api.teach((api.work(input={"n": n}), "even") for n in (0, 100))[0]["pattern"]["id"]
    works = [api.work(input={"n": n}) for n in range(1, 100, 4)]
    api.record_all([api.run(work, output="odd", followed=[api.match(work)["id"]]) for work in works])
    assert api.pattern(even, "state uses") == {"state": "VALIDATED", "uses": len(works) + 1}


def test_a_pattern_deprecated_by_hand_stops_with_its_templates(api):
    work, output = greeting(api, 1)
    pattern = api.record(work, output=output)["pattern"]["id"]
    api('mutation($i: ID!) { deprecate(patternId: $i, reason: "unsafe") { id } }', i=pattern)
    decision = api.match(work, "DEVELOPMENT")
    assert (decision["drafts"], decision["patternSeed"]) == ([], None)
    assert api("mutation($i: ID!) { reinstate(patternId: $i) { state } }", i=pattern) == {
        "state": "CANDIDATE"
    }
    assert api.match(work)["drafts"]


def test_a_new_policy_decides_states_again(api):
    for entity in ("Invoice", "Order", "Refund"):
        work, code = service(api, entity)
        pattern = api.record(work, **code)["pattern"]["id"]
    api.set_policy(preset="solo")
    assert api.pattern(pattern)["state"] == "VALIDATED"
    api.set_policy(preset="default")
    assert api.pattern(pattern)["state"] == "CANDIDATE"


def test_a_zod_schema_and_a_drizzle_table_are_two_patterns(api):
    sources = [
        "import { z } from 'zod';\nexport const invoice = z.object({ id: z.string() });",
        "import { pgTable, text } from 'drizzle-orm/pg-core';\n"
        "export const invoice = pgTable('invoice', { id: text('id') });",
    ]
    work = api.work(input={"name": "Invoice"})
    assert all(
        api.record(work, files=[{"path": "invoice.ts", "content": source}])["extracted"] for source in sources
    )
