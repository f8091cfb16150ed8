import pytest

from tests.lineage_support import family
from wellworn.core import limits


def test_a_recall_is_previewed_applied_listed_and_undone(api, wellworn, org):
    kin = family(api)
    preview = wellworn("recall", kin.founder).out
    assert (
        "ticket_service.py" in preview
        and "Nothing was changed" in preview
        and api.impl(kin.child)["accepted"]
    )
    applied = wellworn(
        "recall", "-n", org, "--dependency", "gen@1", "--apply", "--reason", "leaks", "--json"
    ).json
    assert (applied["state"], applied["implCount"]) == ("APPLIED", 3) and not api.impl(kin.child)["accepted"]
    assert applied["id"] in wellworn("recall", "-n", org).out
    assert "undone" in wellworn("recall", applied["id"], "--undo").out and api.impl(kin.child)["accepted"]


def test_json_lists_every_page_and_applies_once(api, wellworn, org, monkeypatch):
    kin = family(api)
    monkeypatch.setattr(limits, "PAGE", 2)
    for options in ([], ["--apply", "--reason", "bad"]):
        artifacts = wellworn("recall", kin.founder, "--json", *options).json["artifacts"]
        assert [artifact["id"] for artifact in artifacts] == [kin.rebel, kin.child, kin.founder]
    assert len(wellworn("recall", "-n", org, "--json").json) == 1


@pytest.mark.parametrize(
    "arguments",
    ["", "x --apply", "x --undo", "--actor a", "x --actor a", "-n o --actor a --evaluator b", "-n o --apply"],
)
def test_an_unclear_recall_is_refused(wellworn, arguments):
    assert wellworn("recall", *arguments.split()).code == 2


def test_erase_and_prune_change_nothing_until_applied(api, wellworn, org, clock):
    kin = family(api)
    clock.skip_days(2)
    assert "up to 0 patterns and the content of 3 runs" in wellworn("prune", org, "--content-days", 1).out
    assert "would erase" in wellworn("erase", kin.child).out
    assert "with 1 run," in wellworn("erase", "-n", f"{org}/desk").out
    assert not any(api.impl(run, "pruned")["pruned"] for run in (kin.child, kin.rebel))
    wellworn("erase", kin.child, "--apply")
    wellworn("erase", "-n", f"{org}/desk", "--apply")
    wellworn("prune", org, "--content-days", 1, "--apply")
    assert [api.impl(run, "pruned") for run in (kin.child, kin.rebel, kin.founder)] == [
        None,
        None,
        {"pruned": True},
    ]
