import re
from datetime import UTC, datetime, timedelta

from tests.support import greeting


def test_stats_count_the_runs_that_followed_a_match(wellworn, api):
    assert "No runs" in wellworn("stats", api.org).out
    work, output = greeting(api, 0)
    api.record(work, output=output, at=(datetime.now(UTC) - timedelta(days=9)).isoformat())
    for number in (1, 2, 3):
        work, output = greeting(api, number)
        api.record(work, output=output, followed=[api.match(work)["drafts"][0]["id"]], pipelineRun="nightly")
    shown = wellworn("stats", api.org).out
    assert re.search(r"Match rate +75%", shown) and re.search(r"nightly +3 +0 +3 +100% ", shown)
    assert re.search(r"Calls avoided +3 of 4 \(75.0%\)", shown) and "Tokens" not in shown
    assert wellworn("stats", api.org, "--days", 2, "--json").json["totals"]["runs"] == 3


def test_stats_give_the_curve_and_then_the_savings_and_the_measured_error(wellworn, api):
    usage = {"inputTokens": 1000, "outputTokens": 20, "cost": 0.01}
    pairs = [greeting(api, number) for number in range(122)]
    api.record_all(api.run(work, output=output, verdict=None, usage=usage) for work, output in pairs[:120])
    shown = wellworn("stats", api.org).out
    assert re.search(rf"0\.5% +1% +2% +5%\n.*\n +{api.org}/shop task +120 +0% +\d+% +\d+% +[1-9]\d%", shown)
    assert re.search(r"Calls avoided +0 of 120", shown) and re.search(r"Match rate +0%", shown)

    wellworn("policy", "set", api.org, "--max-error", "10%", "--node-type", "task")
    assert "Budget 10%. No audit" in wellworn("stats", api.org).out
    for work, output in pairs[120:]:
        api.record(work, output=output, verdict=None, followed=[api.match(work)["id"]])
        api.set_policy(auditRate=1)
    shown = wellworn("stats", api.org).out
    assert re.search(r"Tokens saved +1,000 in, 20 out; spent 120,000 in, 2,400 out", shown)
    assert re.search(r"Cost saved +0.0100; spent 1.20", shown)
    assert re.search(r"Measured error 0.0% \(95% interval 0.0% to [\d.]+%; 0 of 1 audit failed\)", shown)
    assert wellworn("stats", api.org, "--json").json["savings"][0]["measuredError"]["audits"] == 1
