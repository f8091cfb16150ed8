"""The predictor learns only the end of a large batch, where the rest would teach it nothing."""

import pytest

from tests.support import REJECT, differences
from wellworn.core import prediction
from wellworn.graph.learning import batch_sample


@pytest.fixture(autouse=True)
def small_sizes(monkeypatch):
    monkeypatch.setattr(prediction, "MOST_EXAMPLES", 8)
    monkeypatch.setattr(batch_sample, "_NEWEST", 4)
    monkeypatch.setattr(batch_sample, "_SAMPLE", 2)


@pytest.fixture
def learned(api, cypher):
    """Records one batch, and returns how many examples that added."""

    def count():
        return cypher("MATCH (e:Example {tenant: $org}) RETURN count(e)", org=api.org)[0][0]

    def record(outputs, compare=False, **fields):
        before, runs = count(), [api.run(api.work(input={"a": 1}), output=one, **fields) for one in outputs]
        api("mutation($r: JSON!, $c: Boolean!) { recordJson(runs: $r, compare: $c) }", r=runs, c=compare)
        return count() - before

    return record


def test_a_full_measurement_that_predicts_everything_takes_a_sample(api, learned):
    assert learned(["yes"] * 10) == 10
    assert learned(["yes"] * 10) == 2
    assert learned(["yes"] * 10, compare=True) == 10
    assert api.match(api.work(input={"a": 1}))["drafts"][0]["observations"] == 30
    assert learned(["no"] * 3, verdict=REJECT) == 3
    assert differences(api) == []


def test_one_miss_ends_the_sampling(learned):
    learned(["yes"] * 10)
    assert learned(["yes"] * 9 + ["no"]) == 2
    assert learned(["yes"] * 10) == 10
