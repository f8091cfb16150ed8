import json
import signal

import pytest

from tests.support import REJECT, greeting
from wellworn.cli.backtest import playing

QUICK = {"observations": 5, "openAfter": 3, "trust": 0.3, "trustFloor": 0.1, "auditRate": 0}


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
    report = backtest(greetings(api, range(20), at="2019-01-01T00:00:00Z"), "--json")
    calls = report["calls"]
    assert (calls["total"], calls["saved"], calls["wrongReplays"]) == (20, 19, 0)
    assert calls["firstDraftRight"] == calls["drafted"] == 19 - calls["replayed"] < 10
    assert (report["zones"][0]["CREATE"], report["zones"][-1]["REPLAY"]) == (1, 2)
    assert wellworn("stats", api.org, "--json").json["totals"]["runs"] == 0


def test_wrong_replays_go_on_until_something_checks_them(backtest, api):
    log = greetings(api, range(10)) + greetings(api, range(10, 16), changed=True)
    assert backtest(log, "--json")["calls"]["wrongReplays"] == 6
    assert backtest(log, "--json", "--check-replays")["calls"]["wrongReplays"] == 1
    audited = backtest(log, "--json", auditRate=1)["calls"]
    assert (audited["replayed"], audited["failedAudits"]) == (0, 2)


def test_orgs_projects_and_environments_stay_apart(backtest, api):
    log = [run for place in ("shop/dev", "shop/prod", "blog/dev") for run in greetings(api, [1], place)]
    log.append(log[0] | {"work": log[0]["work"] | {"namespace": "another/shop/dev"}})
    assert backtest(log, "--json")["calls"]["drafted"] == 0
    assert backtest(log + greetings(api, [2], "shop/dev/job"), "--json")["calls"]["firstDraftRight"] == 1


def test_a_log_without_verdicts_saves_nothing_unless_they_are_assumed(backtest, api):
    log = greetings(api, range(4), verdict=None)
    assert backtest(log, "--json")["calls"]["saved"] == 0
    assert "--assume-accepted" in backtest(log)
    assert backtest(log, "--json", "--assume-accepted")["calls"]["saved"] == 3
    assert "as in the log" in backtest(log, "--assume-accepted")


def test_only_a_verdict_shows_an_offer_right_or_wrong(backtest, api):
    log = (
        greetings(api, [1])
        + greetings(api, [2], verdict=None)
        + greetings(api, [3], changed=True, verdict=REJECT)
    )
    calls = backtest(log + greetings(api, [4], verdict=REJECT), "--json")["calls"]
    assert (calls["drafted"], calls["draftsUnscored"], calls["saved"]) == (3, 2, 0)


def test_a_thread_is_matched_at_each_point(backtest, api):
    def thread(number):
        user, order = f"user{number:04d}", f"A{number:05d}"
        look = {"op": "find", "primitive": "GET", "args": {"user": user}, "result": {"order": order}}
        cancel = {"op": "cancel", "primitive": "PUT", "args": {"order": order}, "result": "ok"}
        return api.run(api.work(input={"user": user}), steps=[look, cancel], output="done")

    calls = backtest([thread(11), thread(22)], "--json")["calls"]
    assert (calls["total"], calls["firstDraftRight"]) == (6, 3)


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
