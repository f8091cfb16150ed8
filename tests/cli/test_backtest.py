import json
import re
import signal

import pytest

from tests.support import CONCLUSIVE, REJECT, greeting
from wellworn.cli.backtest import playing

QUICK = {"observations": 5, "trust": 0.3, "trustFloor": 0.1, "auditRate": 0}


@pytest.fixture
def backtest(wellworn, jsonl, cypher, org, monkeypatch):
    """Gives the report, and checks that the scratch tenants hold nothing."""
    monkeypatch.setattr(playing, "PREFIX", prefix := f"backtest{org}")

    def run(records, *options, code=0, **policy):
        ran = wellworn(
            "backtest", jsonl(records), "--preset", "solo", "--policy", json.dumps(QUICK | policy), *options
        )
        assert ran.code == code, ran.err
        left = "MATCH (n:Wellworn) WHERE n.tenant STARTS WITH $prefix AND NOT n:Tenant RETURN n.kind"
        assert cypher(left, prefix=prefix) == []
        return ran.json if "--json" in options else ran.out + ran.err

    return run


def greetings(api, numbers, project="shop", changed=False, **fields):
    return [
        api.run(
            work,
            output=output
            | ({"message": "It has left, and will reach you before the weekend."} if changed else {}),
            **fields,
        )
        for work, output in (greeting(api, n, project) for n in numbers)
    ]


def test_an_old_log_goes_from_a_miss_through_drafts_to_replays_and_leaves_its_org_alone(
    backtest, wellworn, api
):
    log = greetings(api, [*range(10)] * 2, at="2019-01-01T00:00:00Z")
    report = backtest(log, "--json", "--conclusive")
    calls = report["calls"]
    assert (calls["total"], calls["saved"], calls["replayed"], calls["wrongReplays"]) == (20, 19, 10, 0)
    assert calls["firstDraftRight"] == calls["drafted"] == calls["savedByDraft"] == 9
    assert (report["zones"][0]["CREATE"], report["zones"][-1]["REPLAY"]) == (1, 2)
    assert wellworn("stats", api.org, "--json").json["totals"]["runs"] == 0


def test_a_right_draft_saves_a_call_only_under_a_conclusive_check(backtest, api):
    log = greetings(api, range(3))
    calls = backtest(log + greetings(api, [3], verdict=CONCLUSIVE), "--json")["calls"]
    assert (calls["firstDraftRight"], calls["saved"]) == (3, 1)
    assert "add --conclusive" in backtest(log)


def test_wrong_replays_go_on_until_something_checks_them(backtest, api):
    log = greetings(api, range(10)) + greetings(api, range(6), changed=True)
    unchecked = backtest(log, "--json")["calls"]
    assert (unchecked["wrongReplays"], unchecked["saved"]) == (6, 0)
    assert backtest(log, "--json", "--check-replays", retireRejections=1)["calls"]["wrongReplays"] == 1
    audited = backtest(log, "--json", auditRate=1)["calls"]
    assert (audited["replayed"], audited["audits"], audited["failedAudits"]) == (0, 1, 1)


def test_a_log_without_verdicts_gives_the_curve_and_saves_only_under_a_budget(backtest, api):
    log = greetings(api, range(60), verdict=None, usage={"inputTokens": 10, "cost": 0.5})
    shown = backtest(log)
    assert re.search(r"Saved +0 ", shown) and "--max-error" in shown and "--assume-accepted" in shown
    assert re.search(rf"0\.5% +1% +2% +5%\n.*\n +{api.org}/shop task +60 +0% ", shown)
    report = backtest(log, "--json", "--max-error", "20%")
    saved, (row,) = report["calls"]["saved"], report["savings"]
    assert saved == report["calls"]["replayed"] == 60 - row["examples"] > 0
    assert report["saved"] == {"inputTokens": 10 * saved, "outputTokens": 0, "cost": saved / 2}
    assert (row["namespace"], row["maxError"]) == (api.namespace("shop"), 0.2)


def test_orgs_projects_and_environments_stay_apart(backtest, api):
    log = [run for place in ("shop/dev", "shop/prod", "blog/dev") for run in greetings(api, [1], place)]
    log.append(log[0] | {"work": log[0]["work"] | {"namespace": "another/shop/dev"}})
    assert backtest(log, "--json")["calls"]["drafted"] == 0
    assert backtest(log + greetings(api, [2], "shop/dev/job"), "--json")["calls"]["firstDraftRight"] == 1


def test_a_log_without_verdicts_gives_drafts_only_if_they_are_assumed(backtest, api):
    log = greetings(api, range(4), verdict=None)
    assert backtest(log, "--json", "--conclusive")["calls"]["drafted"] == 0
    assert backtest(log, "--json", "--assume-accepted", "--conclusive")["calls"]["saved"] == 3
    assert "as in the log" in backtest(log, "--assume-accepted")


def test_only_an_accepted_run_saves_a_call_by_a_draft(backtest, api):
    log = (
        greetings(api, [1])
        + greetings(api, [2], verdict=None)
        + greetings(api, [3], changed=True, verdict=REJECT)
    )
    calls = backtest(log + greetings(api, [4], verdict=REJECT), "--json", "--conclusive")["calls"]
    assert (calls["drafted"], calls["firstDraftRight"], calls["draftsUnscored"], calls["saved"]) == (
        3,
        1,
        1,
        0,
    )


def cancellation(api, number, first="find", output="done"):
    user, order = f"user{number:04d}", f"A{number:05d}"
    look = {"op": first, "primitive": "GET", "args": {"user": user}, "result": {"order": order}}
    cancel = {"op": "cancel", "primitive": "PUT", "args": {"order": order}, "result": "ok"}
    return api.run(api.work(input={"user": user}), steps=[look, cancel], output=output)


def test_a_thread_is_matched_at_each_point_where_its_model_was_called(backtest, api):
    report = backtest([cancellation(api, number) for number in (11, 22, 33, 44)], "--json")
    # The final answer is constant text, which is withheld until three different inputs have had it.
    right = {row["tool"]: row["firstDraftRight"] for row in report["tools"]}
    assert (report["calls"]["total"], right) == (12, {"find": 3, "cancel": 3, None: 1})
    assert backtest([cancellation(api, 33, output=None)], "--json")["calls"]["total"] == 2


def test_a_conversation_has_one_call_for_each_message_of_its_model(backtest):
    def turn(role, content, **fields):
        return {"role": role, "content": content, **fields}

    transfer = {"id": "a", "function": {"name": "transfer", "arguments": "{}"}}
    opening = [turn("user", "Cancel my order"), turn("assistant", "Are you sure?"), turn("user", "Yes")]
    endings = [
        [],
        [turn("assistant", "It is cancelled.")],
        [turn("assistant", None, tool_calls=[transfer]), turn("tool", "done", tool_call_id="a")],
    ]
    log = [{"messages": opening + ending, "region": "north"} for ending in endings]
    assert "Left out: region (3 runs)" in backtest(log)
    report = backtest(log, "--json")
    assert {row["tool"]: row["total"] for row in report["tools"]} == {"user": 3, None: 1, "transfer": 1}


def test_savings_are_given_by_tool_and_end_at_a_wrong_replay(backtest, api):
    log = [cancellation(api, number) for number in [*range(11, 19), 11]]
    report = backtest([*log, cancellation(api, 12, first="search")], "--json")
    tools = {row["tool"]: (row["total"], row["saved"], row["wrongReplays"]) for row in report["tools"]}
    assert tools == {"find": (9, 1, 0), "search": (1, 0, 1), "cancel": (10, 0, 0), None: (10, 1, 0)}
    assert (report["calls"]["afterWrongReplay"], report["unlistedTools"]) == (2, ["cancel"])
    assert re.search(r"\n *cancel +9 +1 +0 ", backtest(log, replayOperations=["cancel"]))


def test_a_record_logged_twice_counts_once_and_a_bad_line_is_reported(backtest, api):
    report = backtest([*greetings(api, [1]) * 2, "{oops"], "--json", code=1)
    assert (report["runs"]["played"], report["runs"]["repeated"], report["failed"]) == (1, 1, 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_gives_the_report_so_far_and_leaves_nothing(backtest, api, monkeypatch, stop):
    play = playing.Backtest.play

    def interrupted(self, run):
        if self.tally.runs["played"] == 2:
            signal.raise_signal(stop)
        return play(self, run)

    monkeypatch.setattr(playing.Backtest, "play", interrupted)
    report = backtest(greetings(api, range(9)), "--json", code=130)
    assert (report["interrupted"], report["runs"]["played"]) == (True, 3)


def test_a_bad_policy_or_a_narrow_key_is_refused_at_once(backtest, api):
    assert "policy.observatoins" in backtest([], code=2, observatoins=3)
    assert "--own-server" in backtest([], "--api-key", api.with_key(roles=["ADMIN"]).key, code=3)
    assert "--max-error: must be a share" in backtest([], "--max-error", "2", code=2)
