import re

from tests.support import greeting, service
from wellworn.core import limits


def test_the_list_is_filtered_and_paged_up_to_its_limit(wellworn, api, monkeypatch):
    results = api.teach((api.work(nodeType=f"kind{n}"), n) for n in range(5))
    ids = [result["pattern"]["id"] for result in reversed(results)]
    monkeypatch.setattr(limits, "PAGE", 2)
    assert [pattern["id"] for pattern in wellworn("pattern", "list", api.org, "--json").json] == ids
    ran = wellworn("pattern", "list", api.org, "--limit", 3)
    assert (re.findall(r"pat_\w+", ran.out), "more than 3" in ran.err) == (ids[:3], True)
    assert (
        re.findall(r"pat_\w+", wellworn("pattern", "list", api.org, "--node-type", "kind0").out) == ids[-1:]
    )
    assert "No patterns" in wellworn("pattern", "list", api.org, "--state", "promoted").out


def test_show_gives_the_criteria_as_progress(wellworn, api):
    pattern = api.teach(greeting(api, n) for n in range(25))[0]["pattern"]["id"]
    assert re.search(r"C2 observations +█{5}░{15} +25 +≥ 100", wellworn("pattern", "show", pattern).out)


def test_a_deprecation_shows_in_the_history_and_can_be_taken_back(wellworn, api):
    work, files = service(api, "Invoice")
    pattern = api.record(work, **files)["pattern"]["id"]
    assert "is deprecated" in wellworn("pattern", "deprecate", pattern, "--reason", "leaks ids").out
    shown = wellworn("pattern", "show", pattern).out
    assert re.search(r"DEPRECATED .*leaks ids", shown) and "def delete(" in shown
    assert wellworn("pattern", "reinstate", pattern, "--json").json["state"] == "CANDIDATE"
