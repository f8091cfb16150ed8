import pytest

from tests.core.templates.support import Pupil, run_of, work_of
from wellworn.core.templates import (
    Rules,
    TrainingExample,
    WorkFacts,
    answer_digest,
    stages,
    walk,
    work_digest,
)

NAMES = [first + second + "ra" for first in "bdfgklmn" for second in ("a", "e", "io", "ou", "uu")]


def taught(example, values=NAMES, **rules):
    pupil = Pupil(**rules)
    for value in values:
        pupil.learn(**example(value))
    return pupil


def query(name):
    return {"input": {"name": name}, "output": f"SELECT * FROM users WHERE name = '{name}'"}


def test_one_off_templates_do_not_crowd_out_one_that_repeats():
    pupil = taught(lambda n: {"input": {"name": "zara"}, "output": ["zara", 5000 + n]}, range(100))
    for name in NAMES:
        steady = pupil.learn(input={"name": name}, output=[name, 0])
    work = work_of(input={"name": "yara"})
    offers = pupil.library.offers(WorkFacts(work, pupil.rules))
    assert (len(offers), offers[0].template.id) == (12, steady)
    for number in range(95):
        pupil.library.remove_template(f"t{number}")
    assert len(pupil.library.offers(WorkFacts(work, pupil.rules))) == 6


def test_a_word_shared_by_chance_does_not_split_a_template():
    pupil = Pupil()
    for number in range(1000, 1100, 2):
        pupil.learn(text=f"refund order {number}", output=f"Your refund for order {number} is on its way.")
        pupil.learn(text=f"track parcel {number + 1}", output={"parcel": number + 1})
    assert pupil.outputs(text="refund order 1051") == ["Your refund for order 1051 is on its way."]
    assert len(pupil.library.templates) == 2


@pytest.mark.parametrize("other", [{"n": "1"}, {"n": True}, {"n": None}, {}, {"n": 1.5}, {"n": 1, "new": 0}])
def test_an_uncopied_value_must_be_the_very_same(other):
    pupil = taught(lambda name: query(name) | {"input": {"n": 1, "name": name}})
    assert len(pupil.outputs(input={"name": "zara", "n": 1})) == 1
    assert pupil.outputs(input={"name": "zara", **other}) == []


def test_huge_integers_are_told_apart():
    pupil = taught(lambda _: {"input": {"n": 2**64}, "output": "yes"}, range(3))
    assert (pupil.outputs(input={"n": 2**64}), pupil.outputs(input={"n": 2**64 + 1})) == (["yes"], [])


def lookup(name):
    find = {
        "op": "find",
        "args": {"user": name},
        "result": {"user": name, "order": f"o-{name[::-1]}", "note": f"Found {name}"},
    }
    return {"input": {"user": name}, "taken": [find], "output": find["result"]["order"]}


def test_a_result_may_echo_a_hole_and_must_go_on_doing_so():
    pupil, (find,) = taught(lookup), lookup("zara")["taken"]
    assert pupil.outputs(input={"user": "zara"}, steps=[find]) == ["o-araz"]
    for other in ({"result": find["result"] | {"user": "yara"}}, {"args": {"user": "yara"}}, {"op": "seek"}):
        assert pupil.outputs(input={"user": "zara"}, steps=[find | other]) == []


def test_the_digests_of_a_recorded_run_are_those_of_its_matches():
    rules = Rules(ignore=["input.request", "steps.*.result.at"])

    def run(request, at, order="A1"):
        taken = [{"op": "log", "args": request}, {"op": "find", "result": {"at": at, "order": order}}]
        return run_of(input={"request": request, "n": 1}, taken=taken, output=f"{request} done")

    def points_of(run):
        return stages(run, TrainingExample(run, rules).thread)

    points = points_of(run("req-000001", 1))
    assert points == points_of(run("req-000002", 2)) != points_of(run("req-000001", 1, "A2"))
    asked = [
        (work_digest(WorkFacts(work, rules)), answer_digest(work, outcome, rules))
        for work, outcome in walk(run("req-000003", 3))
    ]
    assert (len(points), asked) == (3, [points[0], points[2]])


def test_a_reset_template_keeps_nothing_of_its_runs_and_is_relearned():
    pupil = taught(query)
    fork, thread = pupil.library.fork(), WorkFacts(work_of(input={"name": NAMES[0]}), pupil.rules)
    fork.reset("t0")
    assert (fork.template("t0").guard.observations, fork.offers(thread)) == (0, [])
    fork.relearn("t0", TrainingExample(run_of(**query(NAMES[0])), pupil.rules))
    assert [offer.outcome.output for offer in fork.offers(thread)] == [query(NAMES[0])["output"]]
    assert pupil.library.template("t0").guard.observations == len(NAMES)


def test_a_rejected_run_refutes_the_templates_that_give_its_answer():
    pupil = taught(query)
    assert (pupil.refute(**query("zara")), pupil.refute(input={"name": "zara"}, output="no")) == (["t0"], [])


def test_a_path_that_differs_in_every_run_is_named_as_likely_noise():
    def asked(number, request):
        return {"name": NAMES[number], "request": request}

    def noise(pupil):
        thread = WorkFacts(work_of(input=asked(9, 1)), pupil.rules)
        return pupil.library.likely_noise(thread, pupil.library.template("t0"))

    varied = taught(lambda n: query(NAMES[n]) | {"input": asked(n, 7000 + n)}, range(5))
    steady = taught(lambda n: query(NAMES[n]) | {"input": asked(n, 7000)}, range(5))
    assert (noise(varied), noise(steady)) == ("input.request", None)
