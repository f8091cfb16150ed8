import json
from datetime import UTC, datetime, timedelta

import pytest
import urllib3
from prometheus_client.parser import text_string_to_metric_families

from tests.support import CONCLUSIVE, REJECT, Api, ApiError, greeting, service


def get(api, path, **fields):
    return urllib3.request(
        "GET", api.url + path, fields=fields, headers={"authorization": f"Bearer {api.key}"}
    )


def flywheel(api, project="", **fields):
    return get(api, "/api/flywheel", namespace=api.namespace(project), **fields).json()


def days_ago(days):
    return datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days)


def validate(api, projects=("a", "b", "c")):
    for project in projects:
        work, files = service(api, "Invoice", project)
        recorded = api.record(work, **files)
    return recorded["pattern"]["id"]


def samples(api, name):
    families = text_string_to_metric_families(get(api, "/metrics").data.decode())
    return [sample for family in families for sample in family.samples if sample.name == name]


def test_figures_by_pipeline_run_node_type_and_zone(api):
    work, answer = greeting(api, 1)
    api.record(work, output=answer, attempts=3, pipelineRun="first")
    api.record(api.work(nodeType="other"), output=1, attempts=2, pipelineRun="first", verdict=REJECT)
    work, answer = greeting(api, 2)
    draft = api.match(work)["drafts"][0]
    api.record(work, output=answer, followed=[draft["id"]], pipelineRun="second", verdict=CONCLUSIVE)

    report = flywheel(api)
    totals = report["totals"]
    assert (totals["runs"], totals["accepted"], totals["callsAvoided"]) == (3, 2, 1)
    assert (totals["modelCalls"], totals["savedShare"], totals["averageAttempts"]) == (5, 1 / 6, 2)
    assert totals["firstAttemptRate"] == totals["matchRate"] == totals["zoneShares"]["adapt"] == 1 / 3
    assert totals["wrongReplayBound"] is None
    assert [(r["pipelineRun"], r["runs"], r["matchRate"]) for r in report["pipelineRuns"]] == [
        ("first", 2, 0),
        ("second", 1, 1),
    ]
    assert [(c["nodeType"], c["matchRate"]) for c in report["coverage"]] == [("task", 0.5), ("other", 0)]
    assert [(p["patternId"], p["uses"], p["successes"]) for p in report["patterns"]] == [
        (draft["patternId"], 1, 1)
    ]


def test_graphql_and_json_agree(api):
    validate(api)
    answer = api(
        """query($n: String) { flywheel(namespace: $n) {
            totals { runs zoneShares { unasked } } days { day } patterns { name state }
            events { id state } patternStates { candidate validated promoted deprecated } } }""",
        n=api.org,
    )
    report = flywheel(api)
    assert answer["totals"] == {"runs": 3, "zoneShares": {"unasked": 1}}
    assert answer["days"] == [{"day": report["days"][0]["day"]}]
    assert answer["patterns"] == [{"name": report["patterns"][0]["name"], "state": "VALIDATED"}]
    assert answer["events"] == [{"id": report["events"][0]["id"], "state": "VALIDATED"}]
    assert answer["patternStates"] == report["patternStates"]
    assert report["patternStates"] == {"candidate": 0, "validated": 1, "promoted": 0, "deprecated": 0}


def test_a_range_takes_whole_days_and_leaves_out_its_end(api):
    for age in (9, 5, 4, 1):
        work, answer = greeting(api, age)
        at = (days_ago(age) + timedelta(hours=1)).isoformat()
        api.record(work, output=answer, at=at, pipelineRun=f"age {age}", attempts=1 + (age == 4))
    report = flywheel(
        api, since=(days_ago(5) + timedelta(hours=9)).isoformat(), until=str(days_ago(1).date())
    )
    assert [day["day"] for day in report["days"]] == [str(days_ago(age).date()) for age in (5, 4)]
    assert datetime.fromisoformat(report["since"]) == days_ago(5)
    assert [run["pipelineRun"] for run in report["pipelineRuns"]] == ["age 5", "age 4"]
    assert [(p["uses"], p["successes"]) for p in report["patterns"]] == [(2, 1)]
    assert flywheel(api, since="0001-01-01", until="9999-12-31T23:59:59")["totals"]["runs"] == 4


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"since": "yesterday"}, "since"),
        ({"since": "2026-02-01", "until": "2026-01-01"}, "until"),
        ({"namespace": "a//b"}, "namespace"),
        ({"from": "2026-01-01"}, "from"),
    ],
)
def test_a_bad_parameter_is_named(api, fields, field):
    answer = get(api, "/api/flywheel", **fields)
    assert (answer.status, answer.json()["errors"][0]["extensions"]["field"]) == (400, field)


def test_a_changed_verdict_is_recounted(api):
    work, answer = greeting(api, 1)
    impl = api.record(work, output=answer)["impl"]["id"]
    assert flywheel(api)["templateStates"]["learning"] == 1
    api.judge(impl, REJECT)
    report = flywheel(api)
    assert (report["totals"]["runs"], report["totals"]["judged"], report["totals"]["accepted"]) == (1, 1, 0)
    assert report["templateStates"]["learning"] == 0


def test_audits_bound_wrong_replays(api):
    api.set_policy(preset="solo", auditRate=1)
    api.teach(greeting(api, number) for number in range(45))
    for number in range(4):
        work, answer = greeting(api, number)
        api.record(work, output=answer, followed=[api.match(work)["id"]], verdict=None)
    report = flywheel(api, "shop")
    (template,) = report["templates"]
    assert (template["audits"], report["totals"]["audits"], report["totals"]["failedAudits"]) == (4, 4, 0)
    assert (report["totals"]["modelCalls"], report["totals"]["callsAvoided"]) == (49, 0)
    assert (
        template["wrongReplayBound"] == report["totals"]["wrongReplayBound"] == pytest.approx(0.49, abs=0.01)
    )
    assert report["templateStates"]["crystallized"] == 1
    assert [event["state"] for event in report["events"]] == ["CRYSTALLIZED", "VALIDATED"]
    elsewhere = flywheel(api, "sho")
    assert (elsewhere["templates"], elsewhere["events"]) == ([], [])


def test_a_key_sees_its_own_subtree_in_every_count_and_event(api):
    validate(api)
    api.record(api.work("shop/dev", "mine"), output=1, pipelineRun="dev")
    api.record(api.work("shop/prod", "hidden"), output=1, pipelineRun="hidden")
    api.record(api.work("shop/dev2", "hidden"), output=1, pipelineRun="hidden")
    limited = api.with_key("shop/dev")
    report = get(limited, "/api/flywheel").json()
    assert (report["namespace"], report["totals"]["runs"]) == (api.namespace("shop/dev"), 1)
    assert (report["events"], report["patterns"], report["patternStates"]["validated"]) == ([], [], 0)
    assert "hidden" not in json.dumps(report)
    assert limited("{ namespaces { namespace runs } }") == [{"namespace": report["namespace"], "runs": 1}]
    for wider in ("", api.org, api.namespace("shop")):
        assert get(limited, "/api/flywheel", namespace=wider).status == 403
    with pytest.raises(ApiError, match="limited to"):
        limited("query($n: String) { namespaces(within: $n) { runs } }", n=api.org)
    assert len(get(api.with_key("a"), "/api/flywheel").json()["events"]) == 1


def test_namespaces_are_listed_at_every_level_in_pages(api):
    for project in ("shop/dev", "shop/prod", "blog"):
        api.record(api.work(project), output=1)
    query = "query($a: String) { namespaces(first: 3, after: $a) { namespace runs } }"
    own = api.with_key()
    first = own(query)
    listed = {row["namespace"]: row["runs"] for row in first + own(query, a=first[-1]["namespace"])}
    expected = {"": 3, "blog": 1, "shop": 2, "shop/dev": 1, "shop/prod": 1}
    assert listed == {api.namespace(name): runs for name, runs in expected.items()}
    assert own("{ namespaces(level: 2) { runs } }") == [{"runs": 1}, {"runs": 2}]


def test_the_root_key_sees_every_org(api):
    for org in (api, Api(api.url, api.org + "x")):
        org.record(org.work(nodeType=api.org), output=1)
    coverage = get(api, "/api/flywheel").json()["coverage"]
    assert [row["runs"] for row in coverage if row["nodeType"] == api.org] == [2]


@pytest.mark.parametrize("path", ["/api/flywheel", "/metrics"])
def test_figures_need_a_key_that_may_read(api, path):
    assert urllib3.request("GET", api.url + path).status == 401
    assert get(api.with_key(roles=["RECORD"]), path).status == 403


def test_metrics_count_the_matches_of_every_worker(api, another_worker, eventually):
    other, own = another_worker(), api.with_key()
    for worker in (api, other, other):
        worker.match(api.work())
    for url in (api.url, other.url):
        scraper = Api(url, api.org, own.key)
        assert eventually(lambda s=scraper: sum(m.value for m in samples(s, "wellworn_matches_total")) == 3)
    assert sorted(sample.value for sample in samples(own, "wellworn_match_seconds_count")) == [1, 2]


def test_metrics_give_calls_tokens_cost_and_budgets(api):
    api.set_policy(maxError=0.2)
    usage = {"inputTokens": 100, "outputTokens": 7, "cost": 0.25}
    pairs = [greeting(api, number) for number in range(82)]
    api.record_all(api.run(work, output=answer, verdict=None, usage=usage) for work, answer in pairs[:80])
    for (work, answer), spent in zip(pairs[80:], (None, usage), strict=True):
        api.record(work, output=answer, verdict=None, usage=spent, followed=[api.match(work)["id"]])
        api.set_policy(auditRate=1)
    own = api.with_key()

    def values(name, label="namespace"):
        return {sample.labels[label]: sample.value for sample in samples(own, f"wellworn_{name}")}

    names = ("model_calls", "model_calls_avoided", "cost_spent", "cost_saved", "audits")
    assert [values(name)[api.org] for name in names] == [81, 1, 20.25, 0.25, 1]
    assert values("tokens_saved", "kind") == {"input": 100, "output": 7}
    assert values("tokens_spent", "kind") == {"input": 8100, "output": 567}
    assert values("max_error_ratio", "node_type") == {"task": 0.2}
    curve, error = values("budget_savings_ratio", "max_error"), values("measured_error_ratio", "estimate")
    assert list(curve) == ["0.005", "0.01", "0.02", "0.05", "0.2"] and curve["0.005"] == 0 < curve["0.2"]
    assert error["low"] == error["rate"] == 0 < error["high"]


def test_metrics_name_nothing_outside_the_key(api):
    neighbour = Api(api.url, api.org + "x")
    for org, project in ((api, "shop"), (api, "hidden"), (neighbour, "shop")):
        org.record(org.work(project, f"{project}Type"), output=1)
        org.match(org.work(project))
    limited = api.with_key("shop")
    text = get(limited, "/metrics").data.decode()
    assert "shopType" in text and "hidden" not in text and neighbour.org not in text
    assert sum(sample.value for sample in samples(limited, "wellworn_runs")) == 1
    assert sum(sample.value for sample in samples(limited, "wellworn_matches_total")) == 1
    assert sum(s.value for s in samples(api, "wellworn_runs") if s.labels["namespace"] == api.org) == 2
