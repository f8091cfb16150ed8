import random

import pytest

from wellworn.core.patterns.constraints import Constraint
from wellworn.core.patterns.ranking import Ranking, SeedCandidate, Weights
from wellworn.core.patterns.score import STATES, exclusion_reason, score
from wellworn.core.work import ConstraintType, Work

VALUES = [None, True, False, 0, 1, 1.0, 2, 2.5, 10**400, "a", "ab", "1", [], ["a", 1], [{"b": 1}], {"b": "a"}]
PATHS = ["metadata" + rest for rest in ("", ".a", ".b", ".a.b", ".a.length", ".a.0", r".c\.d", ".a|b.length")]
CONVENTIONS = [None, {"language": "go"}, {"language": "Go", "orm": 1}, {"language": "java"}, {"orm": True}]


def work(input=None, conventions=None, project="shop"):
    return Work(namespace=f"acme/{project}/dev", node_type="service", input=input, conventions=conventions)


def candidate(id="p", state="VALIDATED", checks=(), conventions=None, success=0.5, observations=1, only=None):
    return SeedCandidate(id, state, checks, conventions, success, observations, only)


def exists(key, required=False):
    return Constraint(path=f"metadata.{key}", type=ConstraintType.EXISTS, required=required)


def best(candidates, asked, development=False):
    ranking = Ranking()
    for one in candidates:
        ranking.put(one)
    return ranking.best(
        asked, development=development, weights=Weights(), threshold=0.7, trial_threshold=0.55
    )


def test_the_score_is_the_weighted_sum_of_its_four_parts():
    pattern = candidate(checks=[exists(key) for key in "abcd"], conventions={"x": 1, "y": 2}, success=0.8)
    scored = score(pattern, work({"a": 1, "b": 1, "d": 1}, {"x": 1, "y": 3, "z": 4, "w": 5}), Weights())
    assert scored.passed == [True, True, False, True]
    assert (scored.constraint_satisfaction, scored.promotion_state_weight) == (0.75, 0.65)
    assert (scored.convention_match_bonus, scored.historical_success_rate) == (0.25, 0.8)
    assert (scored.score, scored.dropped) == (0.6325, None)


def test_a_new_candidate_is_offered_in_development_alone():
    assert best([candidate(state="CANDIDATE")], work()) is None
    found = best([candidate(state="CANDIDATE")], work(), development=True)
    assert (found.score, found.trial) == (0.7375, False)


def test_a_weak_candidate_goes_on_trial_only_when_nothing_passes():
    weak = candidate("weak", "CANDIDATE", success=0)
    assert best([weak], work(), development=True).trial
    assert best([weak, candidate("good")], work(), development=True).candidate.id == "good"


def test_a_score_of_exactly_the_threshold_is_not_above_it():
    pattern = candidate(state="CANDIDATE", success=0.25)
    assert score(pattern, work(), Weights()).score == 0.7
    assert best([pattern], work(), development=True).trial


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        (candidate(checks=[exists("b", required=True), *[exists("a")] * 9]), "metadata.b"),
        (candidate(state="PROMOTED", conventions={"language": "java"}, success=1), "language"),
        (candidate(conventions={"language": "go"}, only="acme/bank"), "another project"),
    ],
)
def test_a_dropped_pattern_is_no_seed_and_says_why(pattern, cause):
    asked = work({"a": 1}, {"language": "go"})
    assert cause in score(pattern, asked, Weights()).dropped
    assert best([pattern], asked) is None


def test_ties_go_to_more_evidence_and_then_by_id():
    ids = [f"a long prefix that they share {number}" for number in range(40)]
    tied = [candidate(id, observations=2 if id[-1] in "579" else 1) for id in reversed(ids)]
    assert best(tied, work()).candidate.id == ids[15]


def random_candidate(rng, id):
    checks = [
        Constraint(path=path, type=kind, value=rng.choice(VALUES), required=rng.random() < 0.1)
        for path, kind in zip(
            rng.choices(PATHS, k=rng.randrange(6)), rng.choices(list(ConstraintType), k=5), strict=False
        )
    ]
    only = rng.choice([None, None, None, "acme/shop", "acme/bank"])
    success = rng.choice([0, 0.25, 0.5, 1])
    return SeedCandidate(
        id, rng.choice(STATES), checks, rng.choice(CONVENTIONS), success, rng.randrange(3), only
    )


def first(scores):
    return min(scores, key=lambda s: (-s.score, -s.candidate.observations, s.candidate.id), default=None)


@pytest.mark.parametrize(("seed", "ids"), [*((seed, 8) for seed in range(12)), (12, 60), (13, 600)])
def test_the_ranking_agrees_with_a_plain_loop_through_any_changes(seed, ids):
    rng, ranking, plain = random.Random(seed), Ranking(), {}
    for _ in range(150):
        for id in map(str, rng.choices(range(ids), k=1 + ids // 40)):
            if rng.random() < 0.2:
                ranking.remove(id)
                plain.pop(id, None)
            else:
                plain[id] = random_candidate(rng, id)
                ranking.put(plain[id])
        fields = {key: rng.choice(VALUES) for key in rng.sample(["a", "b", "c.d", "e"], 3)}
        input = rng.choice([fields, fields, rng.choice(VALUES)])
        asked = work(input, rng.choice(CONVENTIONS), rng.choice(["shop", "bank", "zoo"]))
        weights = rng.choice([Weights(), Weights(), Weights(constraints=0.9, state=0, success=0.05)])
        development, threshold = rng.random() < 0.5, rng.choice([0.7, 0.9])

        offered = [one for one in plain.values() if development or one.state != "CANDIDATE"]
        scores = [
            score(one, asked, weights)
            for one in offered
            if not exclusion_reason(one.conventions, one.only, asked)
        ]
        assert ranking.nearest_miss(asked, development=development, weights=weights) == first(scores)
        standing = [scored for scored in scores if not scored.dropped]
        expected = first(scored for scored in standing if scored.score > threshold)
        if not expected and (
            expected := first(s for s in standing if s.score > 0.55 and s.candidate.state == "CANDIDATE")
        ):
            expected.trial = True
        limits = {"threshold": threshold, "trial_threshold": 0.55}
        assert ranking.best(asked, development=development, weights=weights, **limits) == expected


@pytest.mark.parametrize("seed", range(6))
def test_candidates_that_share_constraints_rank_alike_when_put_at_once(seed):
    rng, at_once, in_turn = random.Random(seed), Ranking(), Ranking()
    shared = [check for _ in range(8) for check in random_candidate(rng, "").constraints]
    for _ in range(10):
        batch = [random_candidate(rng, str(rng.randrange(60))) for _ in range(30)]
        for one in batch:
            one.constraints = rng.choices(shared, k=rng.randrange(6))
            in_turn.put(one)
        at_once.put(*batch)
        for _ in range(20):
            asked = work({key: rng.choice(VALUES) for key in ("a", "b", "c.d")}, rng.choice(CONVENTIONS))
            options = {"development": True, "weights": Weights()}
            assert at_once.nearest_miss(asked, **options) == in_turn.nearest_miss(asked, **options)
