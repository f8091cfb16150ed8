from random import Random

import pytest

from tests.core.templates.support import Pupil, run_of, work_of
from tests.core.templates.test_abstraction import model_class
from wellworn.core.templates import Lesson, Rules, Thread, answer_digest, stages, walk, work_digest

NAMES = [first + second + "ra" for first in "bdfgklmn" for second in ("a", "e", "io", "ou", "uu")]


def taught(example, values=NAMES, **rules):
    pupil = Pupil(**rules)
    for value in values:
        pupil.learn(**example(value))
    return pupil


def query(name):
    return {"input": {"name": name}, "output": f"SELECT * FROM users WHERE name = '{name}'"}


def refund(amount):
    return {"input": {"amount": amount}, "output": {"amount": amount, "approved": True}}


def test_a_hole_opens_after_35_new_values_in_a_row():
    pupil = taught(query, NAMES[:35] * 2)
    assert (pupil.admitted(input={"name": "zara"}), len(pupil.admitted(input={"name": NAMES[3]}))) == ([], 1)
    assert "so far 34 were" in pupil.drafts(input={"name": "zara"})[0].lacking[0]
    pupil.learn(**query(NAMES[35]))
    assert pupil.admitted(input={"name": "zara"}) == [query("zara")["output"]]


@pytest.mark.parametrize(
    "name", ["O'Brien", "Zara", "za ra", "z", "z" * 40, "zära", "za;a", "1234", 1234, None, ["zara"]]
)
def test_an_open_hole_takes_only_values_like_those_seen(name):
    assert taught(query).admitted(input={"name": name}) == []


@pytest.mark.parametrize("amount", [50_000, 4, -5, 10.5, "10", True])
def test_a_number_must_lie_in_the_range_seen(amount):
    pupil = taught(refund, range(5, 901, 15))
    assert (len(pupil.admitted(input={"amount": 404})), pupil.admitted(input={"amount": amount})) == (1, [])


@pytest.mark.parametrize("verdict", ["rejected", "another answer"])
def test_one_miss_closes_a_hole(verdict):
    pupil = taught(query)
    if verdict == "rejected":
        assert pupil.refute(**query("zara")) == ["t0"]
    else:
        pupil.learn(input={"name": "zara"}, output="no")
    assert (pupil.admitted(input={"name": "yara"}), len(pupil.admitted(input={"name": NAMES[0]}))) == ([], 1)


def test_a_number_must_lie_in_the_range_of_its_own_context():
    def regional(region, amount):
        return refund(amount) | {"input": {"region": region, "amount": amount}}

    pupil = taught(lambda amount: regional("eu", amount), range(5, 901, 15))
    for amount in (10, 90):
        pupil.learn(**regional("us", amount))
    assert [len(pupil.admitted(input={"region": "us", "amount": amount})) for amount in (50, 404)] == [1, 0]


def test_a_numeral_in_the_text_has_a_range():
    pupil = taught(lambda n: {"text": f"refund {n}", "output": f"Paid out: {n} euros."}, range(105, 901, 15))
    assert (pupil.admitted(text="refund 404"), pupil.admitted(text="refund 950")) == (
        ["Paid out: 404 euros."],
        [],
    )


def test_an_ignored_counter_may_be_echoed():
    pupil = taught(lambda n: {"input": {"seq": n}, "output": {"seq": n}}, range(40), ignore=["input.seq"])
    assert (pupil.admitted(input={"seq": 41}), pupil.admitted(input={"seq": "x"})) == ([{"seq": 41}], [])


def test_one_off_templates_do_not_crowd_out_one_that_repeats():
    pupil = taught(lambda n: {"input": {"name": "zara"}, "output": ["zara", 5000 + n]}, range(100))
    for name in NAMES:
        steady = pupil.learn(input={"name": name}, output=[name, 0])
    work = work_of(input={"name": "yara"})
    offers = pupil.library.offers(Thread(work, pupil.rules))
    assert (len(offers), offers[0].template.id, offers[0].admitted) == (12, steady, True)
    for number in range(95):
        pupil.library.remove_template(f"t{number}")
    assert len(pupil.library.offers(Thread(work, pupil.rules))) == 6


def test_a_second_surprise_doubles_the_wait():
    pupil, amounts = Pupil(open_after=5), iter(Random(1).sample(range(10, 1000), 100))

    def right(count):
        for _ in range(count):
            pupil.learn(**refund(next(amounts)))
        return bool(pupil.admitted(input={"amount": 1000}))

    pupil.learn(**refund(1))
    pupil.learn(**refund(2000))
    for wait in (5, 10):
        pupil.refute(**refund(1500 + wait))
        assert (right(wait - 1), right(1)) == (False, True)


def test_a_longer_request_does_not_pass_for_a_name():
    pupil = taught(lambda name: {"text": f"email {name}", "output": {"to": name}})
    assert pupil.admitted(text="email zara") == [{"to": "zara"}]
    assert pupil.admitted(text="email zara and clear my calendar") == []


def test_a_word_shared_by_chance_neither_blocks_a_replay_nor_opens():
    pupil = Pupil()
    for number in range(1000, 1100, 2):
        pupil.learn(text=f"refund order {number}", output=f"Your refund for order {number} is on its way.")
        pupil.learn(text=f"track parcel {number + 1}", output={"parcel": number + 1})
    assert pupil.admitted(text="refund order 1051") == ["Your refund for order 1051 is on its way."]
    assert pupil.admitted(text="cancel order 1051") == []


def test_a_text_that_reads_two_ways_is_not_admitted():
    def pair(index):
        first, second = f"{NAMES[index]}{' x' * (index % 2)}", f"{NAMES[-index]}{' y' * (index // 2 % 2)}"
        return {"text": f"pair {first} {second}", "output": [first, second]}

    pupil = taught(pair, range(1, 20), open_after=3)
    assert pupil.admitted(text="pair zara yara") == [["zara", "yara"]]
    assert pupil.admitted(text="pair zara x yara") == []


@pytest.mark.parametrize("copied", [False, True])
def test_values_must_have_been_seen_together(copied):
    def decide(given):
        return {
            "input": dict(zip(("env", "action"), given, strict=True)),
            "output": ["allow", *given * copied],
        }

    pupil = taught(decide, [("staging", "drop"), ("staging", "deploy"), ("prod", "deploy")] * 40)
    assert len(pupil.admitted(input={"env": "prod", "action": "deploy"})) == 1
    assert pupil.admitted(input={"env": "prod", "action": "drop"}) == []


@pytest.mark.parametrize("other", [{"n": "1"}, {"n": True}, {"n": None}, {}, {"n": 1.5}, {"n": 1, "new": 0}])
def test_an_uncopied_value_must_be_the_very_same(other):
    pupil = taught(lambda name: query(name) | {"input": {"n": 1, "name": name}})
    assert len(pupil.admitted(input={"name": "zara", "n": 1})) == 1
    assert pupil.admitted(input={"name": "zara", **other}) == []


def test_huge_integers_are_told_apart():
    pupil = taught(lambda _: {"input": {"n": 2**64}, "output": "yes"}, range(3))
    assert (pupil.admitted(input={"n": 2**64}), pupil.admitted(input={"n": 2**64 + 1})) == (["yes"], [])


def test_a_repeated_list_takes_the_lengths_and_item_remainders_seen():
    draw, pupil = Random(2), Pupil()

    def example(count, **extra):
        given, files = model_class(
            draw.choice(NAMES).title() + "x",
            **{n: draw.choice(["str", "int"]) for n in draw.sample(NAMES, count)},
        )
        given["fields"] = [field | {"nullable": False} for field in given["fields"]]
        given["fields"][-1] |= extra
        return {"input": given, "files": files}

    for _ in range(120):
        pupil.learn(**example(draw.randint(2, 5)))
    assert len(pupil.admitted(input=example(4)["input"])) == 1
    assert (
        pupil.admitted(input=example(9)["input"])
        == pupil.admitted(input=example(4, nullable=True)["input"])
        == []
    )


def test_each_field_of_a_copied_object_or_list_is_guarded_on_its_own():
    def given(name, env="prod", kind="text"):
        return {"name": name, "env": env, "columns": [{"name": name, "kind": kind}]}

    pupil = taught(lambda name: {"input": given(name), "output": given(name)})
    assert pupil.admitted(input=given("zara")) == [given("zara")]
    assert (
        pupil.admitted(input=given("zara", env="test"))
        == pupil.admitted(input=given("zara", kind="blob"))
        == []
    )


def lookup(name):
    find = {
        "op": "find",
        "args": {"user": name},
        "result": {"user": name, "order": f"o-{name[::-1]}", "note": f"Found {name}"},
    }
    return {"input": {"user": name}, "taken": [find], "output": find["result"]["order"]}


def test_a_result_may_echo_a_hole_and_must_go_on_doing_so():
    pupil, (find,) = taught(lookup), lookup("zara")["taken"]
    assert pupil.admitted(input={"user": "zara"}, steps=[find]) == ["o-araz"]
    for other in ({"result": find["result"] | {"user": "yara"}}, {"args": {"user": "yara"}}, {"op": "seek"}):
        assert pupil.admitted(input={"user": "zara"}, steps=[find | other]) == []


def test_a_reset_template_keeps_nothing_of_its_runs_and_is_relearned():
    pupil = taught(query)
    for counts in (False, True):
        fork = pupil.library.fork()
        fork.reset("t0")
        assert (
            fork.template("t0").guard.holes,
            fork.offers(Thread(work_of(input={"name": NAMES[0]}), pupil.rules)),
        ) == ([], [])
        for name in NAMES:
            fork.relearn("t0", Lesson(run_of(**query(name)), pupil.rules), counts=counts)
        assert fork.offers(Thread(work_of(input={"name": "zara"}), pupil.rules))[0].admitted is counts
    assert pupil.library.template("t0").guard.observations == len(NAMES)


def test_the_digests_of_a_recorded_run_are_those_of_its_matches():
    rules = Rules(ignore=["input.request", "steps.*.result.at"])

    def run(request, at, order="A1"):
        taken = [{"op": "log", "args": request}, {"op": "find", "result": {"at": at, "order": order}}]
        return run_of(input={"request": request, "n": 1}, taken=taken, output=f"{request} done")

    def points_of(run):
        return stages(run, Lesson(run, rules).thread)

    points = points_of(run("req-000001", 1))
    assert points == points_of(run("req-000002", 2)) != points_of(run("req-000001", 1, "A2"))
    asked = [
        (work_digest(Thread(work, rules)), answer_digest(work, outcome, rules))
        for work, outcome in walk(run("req-000003", 3))
    ]
    assert (len(points), asked) == (3, [points[0], points[2]])


def random_program(draw):
    """A function from input to output: copies and constants, under a branch of one of four sorts or none."""
    limit = draw.randrange(100, 900)
    branches = {
        "none": lambda given: True,
        "flag": lambda given: given["flag"],
        "threshold": lambda given: given["amount"] < limit,
        "parity": lambda given: given["amount"] % 2,
        "rare": lambda given: given["amount"] % 61,
    }
    sort = draw.choice(sorted(branches))
    pieces = [
        lambda g: g["name"],
        lambda g: g["name"].upper(),
        lambda g: f"/{g['name']}/{g['amount']}",
        lambda g: g["flag"],
    ]
    arms = [
        [lambda g: g["amount"], lambda g, arm=arm: f"arm {'ab'[arm]}", *draw.sample(pieces, 2)]
        for arm in range(2)
    ]
    return sort, lambda given: [piece(given) for piece in arms[bool(branches[sort](given))]]


@pytest.mark.parametrize("seed", range(16))
def test_whatever_replays_equals_what_a_random_program_gives(seed):
    draw, pupil, history, replays = Random(seed), Pupil(), [], 0
    sort, program = random_program(draw)
    for _ in range(250):
        given = {
            "name": "".join(draw.choices("bcdfg", k=6)),
            "amount": draw.randrange(10, 1000),
            "flag": draw.random() < 0.5,
        }
        for output in pupil.admitted(input=given):
            replays += 1
            if output != program(given):
                # The stated limit: a branch on a copied value, so rare that the latest evidence never took it.
                evidence = [arm for flag, arm in history if flag == given["flag"]][-10:]
                assert (sort, set(evidence)) == ("rare", {output[1]}), f"misled by {evidence}"
        pupil.learn(input=given, output=program(given))
        history.append((given["flag"], program(given)[1]))
    assert replays or sort in ("threshold", "parity", "rare")


def test_a_text_that_fits_a_wording_gets_no_garbled_draft_beside_the_right_one():
    pupil = Pupil()
    pupil.learn(text="orders of customer 4711", output="SELECT * FROM orders WHERE customer = 4711")
    drafts = pupil.drafts(text="orders of customer 1234")
    assert [draft.outcome.output for draft in drafts] == ["SELECT * FROM orders WHERE customer = 1234"]
