import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import reread
from wellworn.core import limits
from wellworn.core.patterns.constraint_counts import MOST_CONSTRAINTS
from wellworn.core.patterns.constraints import MOST_CONTRADICTED, Constraint, Constraints, admits, passes
from wellworn.core.patterns.inference import MOST_INFERRED
from wellworn.core.work import ConstraintType, StatedConstraint, Work

JSON = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 2.5, 2**70, "get", "put", "Free text"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["a", "b", "a.b", "length", "a.length", "7", "a|b"]), inner, max_size=4
        )
    ),
    max_leaves=10,
)


def work(input, namespace="acme/shop/dev/job"):
    return Work(namespace=namespace, node_type="service", input=input)


def learned(*inputs):
    constraints = Constraints()
    for input in inputs:
        constraints = constraints.widened(work(input), [])
    return constraints


def listed(constraints):
    return {(c.path.removeprefix("metadata."), c.type.value, c.value) for c in constraints.checks}


def stating(path, kind, value=None, required=False):
    return [StatedConstraint(path=f"metadata.{path}", type=kind, value=value, required=required)]


@pytest.mark.parametrize(
    ("path", "kind", "value", "input", "expected"),
    [
        ("a", "EXISTS", None, {"a": None}, True),
        ("a", "EXISTS", None, None, False),
        ("a.b", "EXISTS", None, {"a": "b"}, False),
        ("a", "EQUALS", True, {"a": 1}, False),
        ("a", "EQUALS", 1, {"a": "1"}, False),
        ("a", "EQUALS", 1, {"a": 1.0}, True),
        ("a", "EQUALS", None, {}, False),
        ("a", "EQUALS", 2**64, {"a": 2**64 + 1}, False),
        ("a", "EQUALS", {"x": 1, "y": 2}, {"a": {"y": 2, "x": 1}}, True),
        (r"a\.b", "EQUALS", 1, {"a.b": 1, "a": {"b": 2}}, True),
        (r"a\|b", "EQUALS", 1, {"a|b": 1}, True),
        ("a|b.length", "EQUALS", 3, {"a": [1], "b": [2, 3]}, True),
        ("a.1.b", "EQUALS", 2, {"a": [{"b": 1}, {"b": 2}]}, True),
        ("a." + "9" * 400, "EXISTS", None, {"a": [1]}, False),
        ("a", "CONTAINS", "paging", {"a": ["auth", "paging"]}, True),
        ("a", "CONTAINS", "pag", {"a": ["paging"]}, False),
        ("a", "CONTAINS", "pag", {"a": "paging"}, True),
        ("a", "CONTAINS", "paging", {"a": {"paging": False}}, True),
        ("a", "CONTAINS", 1, {"a": [True]}, False),
        ("a.type", "CONTAINS", "date", {"a": [{"type": "text"}, {"type": "date"}, 3]}, True),
        ("a", "NUMERIC_GTE", 5, {"a": 5}, True),
        ("a", "NUMERIC_GTE", 5, {"a": 10**400}, True),
        ("a", "NUMERIC_GTE", 0, {"a": True}, False),
        ("a", "NUMERIC_LTE", 5, {"a": 5.1}, False),
        ("a", "NUMERIC_LTE", 5, {"a": "4"}, False),
        ("a.length", "NUMERIC_LTE", 2, {"a": [7, 8]}, True),
    ],
)
def test_each_type_of_constraint(path, kind, value, input, expected):
    assert (
        passes(Constraint(path=f"metadata.{path}", type=ConstraintType(kind), value=value), input) is expected
    )


def test_the_first_run_gives_flags_bounds_and_whether_each_list_is_empty():
    input = {"auth": True, "db": {"kind": "postgres"}, "size": 3, "hooks": [], "features": ["paging"]}
    assert listed(learned(input)) == {
        ("auth", "EQUALS", True),
        ("db.kind", "EQUALS", "postgres"),
        ("size", "NUMERIC_GTE", 3),
        ("size", "NUMERIC_LTE", 3),
        ("hooks.length", "NUMERIC_LTE", 0),
        ("features.length", "NUMERIC_GTE", 1),
        ("features", "CONTAINS", "paging"),
    }


def test_names_and_free_text_need_only_exist():
    input = {"name": "invoice", "tableName": "bills", "of": "Invoice", "why": "to bill", "userId": 7}
    assert listed(learned(input)) == {(key, "EXISTS", None) for key in input}


@pytest.mark.parametrize(
    "key", ["4711", "0b9e6c1e-6f0a-4c57-9f43-0d1c2b3a4f5e", "ann@example.com", "cus_90210"]
)
def test_a_key_that_is_data_becomes_no_path(key):
    assert listed(learned({"seats": {key: {"paid": True}}})) == {("seats", "EXISTS", None)}


def test_a_string_remembers_the_scope_that_it_came_from():
    constraints = learned({"kind": "crud", "auth": True}).widened(
        work({"kind": "crud", "auth": True}, "acme/bank"), stating("tags", "CONTAINS", {"vip": 1})
    )
    origins = {check.path: check.origin for check in constraints.checks}
    assert origins == {"metadata.kind": "acme/shop/dev", "metadata.auth": None, "metadata.tags": "acme/bank"}


def test_later_runs_widen_just_enough():
    first = {"size": 3, "kind": "crud", "hooks": [], "rare": True, "features": ["auth", "paging"]}
    second = {"size": 9, "kind": "batch", "hooks": ["save"], "features": ["auth"], "new": 1}
    assert listed(learned(first, second)) == {
        ("size", "NUMERIC_GTE", 3),
        ("size", "NUMERIC_LTE", 9),
        ("kind", "EXISTS", None),
        ("hooks", "EXISTS", None),
        ("features.length", "NUMERIC_GTE", 1),
        ("features", "CONTAINS", "auth"),
    }


def test_a_pattern_founded_without_input_infers_nothing_later():
    assert learned(None, {"auth": True}).checks == []


def test_two_abandoning_runs_make_required_what_they_both_failed():
    once = learned({"auth": True, "soft": True}).abandoned(work({"auth": False, "soft": False}))
    assert not any(check.required for check in once.checks)
    twice = reread(once).abandoned(work({"auth": False, "soft": True}))
    assert [check.path for check in twice.checks if check.required] == ["metadata.auth"]
    assert twice.abandoned(work({"auth": False, "soft": True})) is twice
    assert not any(check.required for check in twice.widened(work({"auth": False}), []).checks)


def test_a_stated_constraint_changes_only_when_it_is_stated_again():
    constraints = Constraints().widened(work({"size": 5}), stating("size", "NUMERIC_GTE", 5))
    assert len(constraints.checks) == 2
    small = work({"size": 1})
    constraints = constraints.abandoned(small).abandoned(small).widened(small, [])
    assert [(c.value, c.required) for c in constraints.checks if c.stated] == [(5, False)]
    constraints = constraints.widened(small, stating("size", "NUMERIC_GTE", 1, required=True))
    assert [(c.value, c.required) for c in constraints.checks if c.stated] == [(1, True)]
    assert constraints.widened(small, stating("size", "NUMERIC_GTE", 1, required=True)) is constraints


def test_a_huge_input_and_many_statements_stay_within_what_a_ranking_holds():
    input = {f"a{i}": {f"b{j}": j for j in range(60)} for i in range(60)}
    said = [one for n in range(999) for one in stating(f"k{n}", "EXISTS", required=n == 998)]
    checks = Constraints().widened(work(input), said).checks
    assert len(checks) == MOST_INFERRED + limits.CONSTRAINTS <= MOST_CONSTRAINTS - MOST_CONTRADICTED
    assert any(check.required for check in checks)


def test_a_list_that_gives_way_to_another_leaves_one_of_them_needed():
    query, header = (
        {"query": ["Q"], "header": [], "path": ["P"]},
        {"query": [], "header": ["H"], "path": ["P"]},
    )
    constraints = learned(query, header)
    assert ("header|query.length", "NUMERIC_GTE", 1) in listed(constraints)
    assert admits(constraints, query | {"header": ["H"]})
    assert not admits(constraints, query | {"query": []})


def test_a_constraint_that_one_odd_run_widened_comes_back_while_it_tells_work_apart():
    odd = work({"method": "DELETE"})
    constraints = learned({"method": "GET"}, odd.input).abandoned(odd)
    assert admits(constraints, odd.input)
    constraints = constraints.abandoned(odd)
    assert [(c.value, c.required) for c in constraints.checks if not passes(c, odd.input)] == [("GET", False)]
    assert not admits(constraints.widened(odd).widened(odd), odd.input)
    assert admits(constraints.widened(odd).widened(odd).widened(odd), odd.input)


def test_a_list_of_one_is_held_to_one_only_after_longer_ones_abandon():
    longer = work({"items": ["One", "Two"]})
    constraints = learned({"items": ["One"]})
    assert admits(constraints, longer.input)
    assert not admits(constraints.abandoned(longer).abandoned(longer), longer.input)


def test_constraints_stop_changing_under_runs_of_known_kinds():
    settled = learned(*[{"auth": True}, {"auth": False}] * 20)
    assert settled.aside == []
    assert settled.widened(work({"auth": False})) is settled


@given(st.lists(st.tuples(JSON, st.booleans()), min_size=1, max_size=8))
def test_a_run_that_joined_is_never_dropped_and_is_admitted_until_runs_abandon(runs):
    constraints, joined, abandons = Constraints(), [], 0
    for input, joins in runs:
        if joins:
            constraints = constraints.widened(work(input), [])
            joined.append(input)
        else:
            constraints = constraints.abandoned(work(input))
            abandons += 1
        assert reread(constraints) == constraints
        binding = [check for check in constraints.checks if check.required or abandons < 2]
        assert all(admits(binding, earlier) for earlier in joined)
