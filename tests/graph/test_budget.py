"""Replay under an error budget: what it learns from, what binds it, and what it reports."""

from random import Random

import pytest

from tests.lineage_support import erase, listed, recall, recall_named, undo
from tests.support import REJECT, ApiError, differences

QUEUES = {"refund": "Billing desk", "outage": "Network desk", "login": "Accounts desk"}
BUDGET = 0.1
RUNS = 150
SAVINGS = """query($n: String) { savings(namespace: $n) {
    nodeType examples maxError shortfall curve { maxError saved } measuredError { audits failed } } }"""
TOTALS = """query($n: String) { flywheel(namespace: $n) { totals {
    modelCalls callsAvoided spent { inputTokens cost } saved { inputTokens outputTokens cost } } } }"""


def ticket(api, number, kind=None, **fields):
    kind = kind or sorted(QUEUES)[number % len(QUEUES)]
    ticket_id = f"T-{Random(number).randrange(10**5, 10**6)}"
    work = api.work(input={"kind": kind, "ticket": ticket_id}, **fields)
    return work, {"ticket": ticket_id, "queue": QUEUES[kind]}


def observe(api, examples, **fields):
    """Record what the model answered, with no verdict."""
    return api.record_all(api.run(work, output=output, verdict=None, **fields) for work, output in examples)


@pytest.fixture
def seen(api):
    usage = {"inputTokens": 100, "outputTokens": 7, "cost": 0.003}
    yield observe(api, (ticket(api, n) for n in range(RUNS)), usage=usage)
    assert differences(api) == []


def replay(api, work):
    return api.match(work, max_error=BUDGET)["replay"]


def take(api, work, **fields):
    offer = replay(api, work)
    return api.record(work, output=offer["output"], followed=[offer["id"]], **{"verdict": None, **fields})


def test_unjudged_runs_teach_only_replay_under_a_budget(api, seen):
    work, output = ticket(api, 1000)
    without = api.match(work)
    assert (without["replay"], without["drafts"], api.trust()) == (None, [], 0)
    assert "Set an error budget" in without["lacking"][0]
    assert (replay(api, work)["output"], replay(api, work)["confidence"] > 0.9) == (output, True)
    assert api.match(work, max_error=0.0)["replay"] is None


def test_another_worker_replays_from_what_is_stored(api, seen, another_worker):
    work, output = ticket(api, 1000)
    assert replay(another_worker(), work)["output"] == output


def test_nothing_replays_where_the_answers_are_random(api):
    draw = Random(1)
    observe(api, ((ticket(api, n)[0], draw.choice(["yes", "no"])) for n in range(300)))
    decisions = [api.match(ticket(api, n)[0], max_error=0.2) for n in range(1000, 1020)]
    assert [one["replay"] for one in decisions] == [None] * 20


@pytest.mark.parametrize(
    "other", [{"dependencies": ["model@2"]}, {"project": "shop/prod"}, {"nodeType": "other"}]
)
def test_a_measurement_belongs_to_one_node_type_environment_and_set_of_dependencies(api, seen, other):
    assert replay(api, ticket(api, 1000, **other)[0]) is None


def test_the_policy_sets_a_budget_and_caps_those_below_it(api, seen):
    work = ticket(api, 1000)[0]
    api.set_policy("shop", maxErrorByNodeType={"task": BUDGET})
    api.set_policy("shop", maxErrorByNodeType={"other": 0.01})
    assert api.match(work)["zone"] == "REPLAY"
    api.set_policy(maxError=0.001)
    assert (api.match(work)["replay"], replay(api, work)) == (None, None)
    with pytest.raises(ApiError, match="would widen"):
        api.set_policy("blog", maxError=0.01)


@pytest.mark.parametrize("budget", [-0.01, 0.21, 2])
def test_a_budget_outside_its_range_is_refused(api, budget):
    for attempt in (
        lambda: api.match(api.work(), max_error=budget),
        lambda: api.set_policy(maxError=budget),
        lambda: api.set_policy(maxErrorByNodeType={"task": budget}),
    ):
        with pytest.raises(ApiError, match=r"from 0 to 0\.2"):
            attempt()


def test_zones_and_replay_operations_bind_it(api):
    def called(number):
        work, output = ticket(api, number)
        return api.run(work, steps=[{"op": "assign", "args": output, "result": "ok"}], verdict=None)

    api.record_all(map(called, range(RUNS)))
    work, output = ticket(api, 1000)
    assert "replayOperations" in " ".join(api.match(work, max_error=BUDGET)["lacking"])
    query = "query($n: String) { savings(namespace: $n) { unlistedTools curve { saved savedIfListed } } }"
    api.set_policy(maxError=BUDGET)
    (before,) = api(query, n=api.org)
    api.set_policy(replayOperations=["assign"])
    (after,) = api(query, n=api.org)
    assert (before["unlistedTools"], before["curve"][-1]["saved"], after["unlistedTools"]) == (
        ["assign"],
        0,
        [],
    )
    assert before["curve"][-1]["savedIfListed"] == after["curve"][-1]["saved"] > 0.5
    assert replay(api, work)["steps"][0]["args"] == output
    api.set_policy(zones=["ADAPT"])
    assert replay(api, work) is None


def test_a_rejection_bars_that_answer_for_that_work_alone(api, seen):
    take(api, ticket(api, 1000)[0], verdict=REJECT)
    assert [replay(api, ticket(api, n)[0]) is None for n in (1000, 1003)] == [True, False]


def test_audits_are_blind_and_measure_the_error(api, seen):
    api.set_policy(auditRate=1.0)
    for number in range(1000, 1004):
        work, output = ticket(api, number)
        decision = api.match(work, max_error=BUDGET)
        assert (decision["audit"], decision["replay"], decision["drafts"]) == (True, None, [])
        observe(api, [(work, output if number < 1003 else "unsure")], followed=[decision["id"]])
    (report,) = api(SAVINGS, n=api.org)
    assert report["measuredError"] == {"audits": 4, "failed": 1}
    assert "barred" in api.match(work, max_error=BUDGET)["lacking"][0]


def test_a_users_answer_reaches_another_only_once_three_have_had_it(api, seen):
    def address(number, user):
        return api.work(input={"kind": "address", "ticket": f"T-{number}"}, user=user), "7 Lovelace Lane"

    observe(api, (address(n, "ada") for n in range(500_000, 500_040)))
    assert replay(api, address(500_100, "ada")[0])["output"] == "7 Lovelace Lane"
    for user in ("alan", "barbara"):
        assert "Lovelace" not in str(api.match(address(500_100, "grace")[0], max_error=BUDGET))
        observe(api, [address(500_200, user)])
    assert replay(api, address(500_100, "grace")[0])["output"] == "7 Lovelace Lane"


def test_a_recall_lists_a_budgeted_replay_and_stops_its_answer(api, seen):
    work = ticket(api, 1002)[0]
    offer, taken = replay(api, work), take(api, work)["impl"]["id"]
    assert taken in listed(recall(api, seen[0]["impl"]["id"], dry_run=True))
    recalled = recall(api, offer["patternId"])
    assert (listed(recalled), replay(api, work)) == ({taken}, None)
    undo(api, recalled)
    assert replay(api, work)["output"] == offer["output"]


def test_recalled_runs_are_unlearned_until_the_recall_is_undone(api, seen):
    work, output = ticket(api, 1000)
    recalled = recall_named(api, "ACTOR", "model")
    assert replay(api, work) is None
    undo(api, recalled)
    assert replay(api, work)["output"] == output


def test_an_answer_goes_when_its_runs_are_erased(api, seen):
    rare = [
        (api.work(input={"kind": "vip", "ticket": f"T-{n}"}), "Ada's desk") for n in range(500_000, 500_008)
    ]
    recorded = observe(api, rare)
    assert replay(api, rare[0][0])["output"] == "Ada's desk"
    for one in recorded:
        erase(api, one["impl"]["id"])
    assert "Ada" not in str(api.match(rare[0][0], max_error=0.2))


def test_savings_are_shown_before_a_budget_is_set(api, seen):
    (report,) = api(SAVINGS, n=api.org)
    curve = {point["maxError"]: point["saved"] for point in report["curve"]}
    assert (report["examples"], report["maxError"], list(curve)) == (RUNS, None, [0.005, 0.01, 0.02, 0.05])
    assert (curve[0.005], curve[0.05] > 0.5) == (0, True)


def test_calls_tokens_and_money_saved_are_exact(api, seen):
    for number in range(1000, 1003):
        take(api, ticket(api, number)[0])
    take(api, ticket(api, 1003)[0], verdict=REJECT)
    assert api(TOTALS, n=api.org)["totals"] == {
        "modelCalls": RUNS,
        "callsAvoided": 3,
        "spent": {"inputTokens": 100 * RUNS, "cost": 0.45},
        "saved": {"inputTokens": 300, "outputTokens": 21, "cost": 0.009},
    }


def test_a_measurement_keeps_only_its_latest_examples(api, monkeypatch):
    monkeypatch.setattr("wellworn.core.prediction.MOST_EXAMPLES", 100)
    observe(api, (ticket(api, n) for n in range(320)))
    work, output = ticket(api, 1000)
    assert (api(SAVINGS, n=api.org)[0]["examples"], replay(api, work)["output"]) == (120, output)
    assert differences(api) == []


def test_replay_follows_the_model_after_it_changes_its_mind(api, seen):
    api.set_policy(auditRate=1.0)
    for number in range(1000, 1018, 3):
        work, output = ticket(api, number)
        observe(
            api,
            [(work, output | {"queue": "Night desk"})],
            followed=[api.match(work, max_error=BUDGET)["id"]],
        )
    api.set_policy(auditRate=0.0)
    assert "Network" not in str(replay(api, ticket(api, 1102, "outage")[0]))
    later = [ticket(api, number) for number in range(2000, 2060)]
    observe(api, ((work, out | {"queue": out["queue"].replace("Network", "Night")}) for work, out in later))
    assert replay(api, ticket(api, 1102, "outage")[0])["output"]["queue"] == "Night desk"


def test_a_new_value_in_a_list_of_messages_replays_as_in_a_text(api):
    wordings = {"Where is order {}?": "TRACK", "Please stop order {} now": "CANCEL"}

    def asked(number):
        wording, order = sorted(wordings)[number % 2], f"W{Random(number).randrange(10**6, 10**7)}"
        system = {"role": "system", "content": f"You are a clerk. Today is 2026-03-{1 + number % 28:02}."}
        work = api.work(input={"messages": [system, {"role": "user", "content": wording.format(order)}]})
        return work, {"action": wordings[wording], "order": order}

    observe(api, map(asked, range(60)))
    work, output = asked(1000)
    assert replay(api, work)["output"] == output


def test_the_examples_of_a_retired_template_do_not_hide_its_successors_draft(api, clock):
    def asked(number, kind):
        return api.work(input={"kind": kind, "ticket": f"T-{number}"})

    api.set_policy(expiryDays=3)
    api.teach((asked(1000 + n, "old"), {"ticket": f"T-{1000 + n}", "desk": "A"}) for n in range(70))
    clock.skip_days(4)
    api.teach([(asked(2000, "new"), {"ticket": "T-2000", "desk": "B"})])
    drafts = api.match(asked(3000, "old"), "DEVELOPMENT")["drafts"]
    assert [draft["output"] for draft in drafts] == [{"ticket": "T-3000", "desk": "B"}]
