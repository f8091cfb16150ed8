from pathlib import Path

import pytest

from wellworn.core.errors import BadInput, Forbidden
from wellworn.core.policy import Policy, checked, effective


def test_the_root_and_the_org_set_policy_freely():
    settings = {"": {"observations": 200, "auditRate": 0.5}, "acme": {"observations": 10}}
    assert checked("acme", {"observations": 10}, settings) == {"observations": 10}
    policy = effective("acme/shop", settings)
    assert (policy.observations, policy.audit_rate) == (10, 0.5)


@pytest.mark.parametrize(
    "wider",
    [
        {"observations": 149},
        {"compression": 0.9},
        {"ignore": ["input.id"]},
        {"replayOperations": ["pay"]},
        {"zones": ["REPLAY", "ADAPT"]},
        {"expiryDays": 31},
        {"validateProjects": 1},
    ],
)
def test_a_widening_is_refused_and_names_the_ancestor(wider):
    parent = {"observations": 150, "zones": ["ADAPT"], "expiryDays": 30, "compression": 0.7}
    ancestor = "acme/shop" if wider.keys() & parent.keys() else "acme"
    with pytest.raises(Forbidden, match=f" {ancestor}, where"):
        checked("acme/shop/dev", wider, {"acme/shop": parent})


def test_a_parent_that_tightens_later_binds_its_children():
    settings = {
        "acme": {"observations": 500, "zones": ["ADAPT"]},
        "acme/shop": {"observations": 200, "zones": ["REPLAY"]},
    }
    policy = effective("acme/shop/dev/job", settings)
    assert (policy.observations, policy.zones) == (500, [])


def test_a_child_may_name_operations_under_a_parent_that_allows_all():
    assert checked("acme/shop", {"replayOperations": ["pay"]}, {"acme": {"replayOperations": ["*"]}})


@pytest.mark.parametrize(
    ("wanted", "field"),
    [
        ({"trust": 2}, "policy.trust"),
        ({"trust": 0.5}, "policy.trust"),
        ({"observation": 3}, "policy.observation"),
        ({"observations": True}, "policy.observations"),
        ({"ignore": ["nowhere.id"]}, "policy.ignore"),
    ],
)
def test_a_bad_value_names_its_field(wanted, field):
    with pytest.raises(BadInput) as refusal:
        checked("acme", wanted, {})
    assert refusal.value.field == field


def test_the_manual_has_a_row_for_every_field():
    page = (Path(__file__).parents[2] / "docs/policy.md").read_text(encoding="utf-8")
    assert [field.alias for field in Policy.model_fields.values() if f"| `{field.alias}` |" not in page] == []
