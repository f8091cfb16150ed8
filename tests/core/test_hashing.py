from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellworn.core.hashing import records, shape, work_hash
from wellworn.core.work import Run, Work

# Few values, so that records often agree at some level.
small = st.sampled_from([None, 1, 2, "a", [], [1], {"a": 1}, {"a": 2}, {"a": "x"}])
primitives = st.sampled_from(["GET", "CALL"])
steps = st.lists(
    st.fixed_dictionaries(
        {"op": st.sampled_from("fg"), "primitive": primitives, "args": small, "result": small}
    ),
    max_size=2,
)
works = st.fixed_dictionaries(
    {
        "namespace": st.just("acme/shop"),
        "nodeType": st.sampled_from("ab"),
        "input": small,
        "dial": st.sampled_from([None, 0.1, 0.2, 0.9]),
        "primitive": primitives,
        "steps": steps,
    }
)
runs = st.fixed_dictionaries({"work": works, "actor": st.sampled_from("xy"), "steps": steps, "output": small})


def hashes(record):
    return [record.l0, *map(record.effect.hash, (1, 2, 3))]


def work(**fields):
    return Work.parse({"namespace": "acme/shop", "nodeType": "task", **fields})


def identity(work_fields=None, **fields):
    return records(Run.parse({"work": work(**work_fields or {}), "actor": "model", **fields}))[-1].l0


@given(st.lists(runs, min_size=2, max_size=6))
def test_agreement_at_one_level_implies_agreement_at_the_next(given_runs):
    parsed = [Run.parse(run) for run in given_runs]
    of_records = [hashes(record) for run in parsed for record in records(run)]
    of_threads = [[work_hash(run.work, level) for level in (1, 2, 3)] for run in parsed]
    for family in (of_records, of_threads):
        for ours, theirs in product(family, repeat=2):
            agree = [a == b for a, b in zip(ours, theirs, strict=True)]
            assert agree == sorted(agree)


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        ({"input": {"n": 2}}, []),
        ({"dial": 0.3}, []),
        ({"dial": 0.4}, [1]),
        ({"nodeType": "other"}, [1]),
        ({"primitive": "PUT"}, [1, 2]),
        ({"steps": [{"op": "look"}]}, [1, 2]),
        ({"input": {"n": "1"}}, [1, 2, 3]),
        ({"produces": "sql"}, [1, 2, 3]),
    ],
)
def test_each_level_forgets_more(change, broken):
    before = {"input": {"n": 1}, "dial": 0.1}
    assert [
        n for n in (1, 2, 3) if work_hash(work(**before), n) != work_hash(work(**before | change), n)
    ] == broken


def test_identity_covers_what_was_sent_but_not_its_circumstances():
    verdict = {"evaluator": "e", "accepted": True}
    assert identity() == identity(verdict=verdict, followed=["x"], at="2020-01-01T00:00:00Z", pipelineRun="p")
    others = [identity({"key": "k"}), identity(thread="t"), identity(output=1), identity(attempts=2)]
    assert len({identity(), *others}) == 5


def test_lists_and_maps_hash_whatever_they_hold():
    assert shape({"a": [1]}) == shape({"a": []})
    assert shape({"1": "x", "22": "y"}) == shape({"3f2504e0-4f89-11d3-9a0c-0305e82c3301": 1}) == "map"
    assert shape({"1": "x", "b": "y"}) == {"1": "string", "b": "string"}


def test_a_new_field_changes_a_runs_id_only_when_it_is_set():
    class NewWork(Work):
        region: str | None = None

    class NewRun(Run):
        work: NewWork
        reviewer: str | None = None

    work = {"namespace": "a/b", "nodeType": "t"}

    def id_of(kind, region=None, **fields):
        given = work | {"region": region} if region else work
        return records(kind.parse({"work": given, "actor": "m", **fields}))[-1].l0

    assert id_of(Run) == id_of(NewRun) == id_of(NewRun, reviewer=None)
    assert len({id_of(Run), id_of(NewRun, "eu"), id_of(NewRun, reviewer="ada")}) == 3
