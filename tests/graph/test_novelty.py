"""Answers that keep holding new words are not predicted, and large ones are not all kept."""

from tests.support import differences, service
from wellworn.graph.learning import examples


def record(api, runs):
    api("mutation($r: JSON!) { recordJson(runs: $r) }", r=list(runs))


def trials(cypher, org):
    query = "MATCH (e:Example {tenant: $org}) RETURN e.trial IS NOT NULL ORDER BY e.seq"
    return [scored for (scored,) in cypher(query, org=org)]


def prose(api, number):
    return api.run(api.work(input={"n": number}), output=" ".join(f"w{'x' * number}{c}" for c in "abcd"))


def test_free_prose_is_predicted_again_only_after_an_answer_recurs(api, cypher, org):
    record(api, [prose(api, number) for number in [*range(40), 3, 41]])
    assert trials(cypher, org) == [True] * 32 + [False] * 9 + [True]


def test_a_measurement_that_could_earn_a_budget_scores_every_call(api, cypher, org):
    record(api, [prose(api, number) for number in [0] * 7 + [*range(1, 40)]])
    assert all(trials(cypher, org))


def test_files_in_a_batch_are_predicted_once_they_repeat(api, cypher, org):
    def run(number, extra):
        work, code = service(api, f"Item{'s' * number}", extra=extra)
        return api.run(work, **code)

    record(api, [run(n, f"# {' '.join(c * (n + 2) for c in 'uvw')}") for n in range(6)])
    record(api, [run(n, "") for n in range(6, 12)])
    scored = trials(cypher, org)
    assert not any(scored[:9]) and all(scored[-2:])


def test_a_measurement_of_large_answers_keeps_only_its_newest(api, cypher, org, monkeypatch):
    monkeypatch.setattr(examples, "_MOST_WEIGHT", 100)
    for number in range(6):
        api.record(api.work(input={"n": number}), output=chr(97 + number) * 20_000)
    assert len(trials(cypher, org)) == 3
    assert differences(api) == []
