from datetime import UTC, datetime, timedelta

import pytest

from tests.support import ACCEPT, REJECT, ApiError, greeting, service
from wellworn.core.evidence.trust import wilson


def test_runs_judged_by_their_own_actor_count_for_nothing(api):
    own = {"evaluator": "Model", "accepted": True}
    runs = [
        api.run(work, verdict=own, **code)
        for n in range(100)
        for work, code in [service(api, "Invoice", f"p{n}")]
    ]
    results = api.record_all(runs)
    assert {(result["impl"]["accepted"], result["pattern"]) for result in results} == {(False, None)}
    assert api.trust(domain="service") == 0
    assert api.impl(results[0]["impl"]["id"], "verdicts { evaluator }") == {
        "verdicts": [{"evaluator": "Model"}]
    }


def test_a_run_counts_once_however_many_accept_it(api):
    results = api.record_all(
        api.run(work, output=output) for work, output in (greeting(api, n) for n in range(12))
    )
    for result in results:
        for evaluator in ("second", "third"):
            api.judge(result["impl"]["id"], {"evaluator": evaluator, "accepted": True})
    assert api.trust() == pytest.approx(wilson(12, 12)[0])
    assert api.pattern(results[0]["pattern"]["id"])["observations"] == 12


def test_one_reject_outweighs_an_accept_until_its_evaluator_relents(api):
    impl = api.record(api.work(), output=1)["impl"]["id"]
    strict = {"evaluator": "strict", "accepted": False}
    verdicts = (strict, strict | {"accepted": True}, strict, strict | {"accepted": True})
    assert [api.judge(impl, verdict)["accepted"] for verdict in verdicts] == [False, True, False, True]


@pytest.mark.parametrize("accept", [ACCEPT, ACCEPT | {"at": "2026-01-01T00:00:00Z"}])
def test_a_run_sent_again_does_not_bring_back_its_replaced_verdict(api, accept):
    run = api.run(api.work(), output=1, verdict=accept)
    (first,) = api.record_all([run])
    api.judge(first["impl"]["id"], REJECT)
    (again,) = api.record_all([run])
    assert (again["duplicate"], again["impl"]["accepted"], again["pattern"]) == (True, False, None)


def test_a_retry_of_a_dated_verdict_does_not_bring_it_back(api):
    impl, dated = api.record(api.work(), verdict=None)["impl"]["id"], ACCEPT | {"at": "2026-01-01T00:00:00Z"}
    assert [api.judge(impl, verdict)["accepted"] for verdict in (dated, REJECT, dated)] == [
        True,
        False,
        False,
    ]


def test_a_verdict_may_come_with_a_duplicate(api):
    run = api.run(api.work(), output=1, verdict=None)
    assert api.record_all([run])[0]["pattern"] is None
    (again,) = api.record_all([run | {"verdict": ACCEPT}])
    assert (again["duplicate"], again["extracted"], again["impl"]["accepted"]) == (True, True, True)


def test_judging_an_unknown_run_is_not_found(api):
    with pytest.raises(ApiError) as refusal:
        api.judge("impl_unknown", ACCEPT)
    assert (refusal.value.code, refusal.value.field) == ("NOT_FOUND", "implId")


def test_trust_is_by_domain_and_fades(api, clock):
    old = (datetime.now(UTC) - timedelta(days=90)).isoformat()
    api.record_all(api.run(api.work(domain="sql"), output=1, at=old) for _ in range(40))
    assert api.trust() == 0
    assert api.trust(domain="sql") == pytest.approx(wilson(20, 20)[0])
    clock.skip_days(90)
    assert api.trust(domain="sql") == pytest.approx(wilson(10, 10)[0])


def test_a_pattern_whose_founder_is_rejected_is_derived_anew(api):
    first, second, _ = (
        api.record(work, **code) for work, code in (service(api, e) for e in ("Invoice", "Order", "Cart"))
    )
    api.judge(first["impl"]["id"], REJECT)
    pattern = api.pattern(first["pattern"]["id"], "observations uses derivedFrom { id }")
    assert pattern == {"observations": 2, "uses": 1, "derivedFrom": {"id": second["impl"]["id"]}}


def test_a_pattern_without_evidence_is_not_offered(api):
    work, code = service(api, "Invoice")
    impl = api.record(work, **code)["impl"]["id"]
    api.judge(impl, REJECT)
    assert api.match(work, "DEVELOPMENT")["zone"] == "CREATE"
    api.judge(impl, ACCEPT)
    assert api.match(work, "DEVELOPMENT")["patternSeed"]["pattern"]["observations"] == 1
