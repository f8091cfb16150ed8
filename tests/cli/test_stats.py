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
    assert re.search(r"Match rate +75%", shown) and re.search(r"nightly +3 +100% +3 ", shown)
    assert wellworn("stats", api.org, "--days", 2, "--json").json["totals"]["runs"] == 3
