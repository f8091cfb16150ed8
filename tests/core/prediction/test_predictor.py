"""What the predictor drafts, and what it bars from replay."""

from datetime import date, timedelta
from itertools import count
from random import Random

import pytest

from tests.core.templates.support import work_of
from tests.support import reread
from wellworn.core.prediction import Predictor, example_of, request_of
from wellworn.core.templates import Rules
from wellworn.core.work import Outcome


class Taught:
    def __init__(self):
        self.predictor, self._seqs = Predictor(), count(1)

    def learn(self, output, user=None, **work):
        seq, request = next(self._seqs), request_of(work_of(**work), Rules(), user)
        self.predictor.put(str(seq), seq, reread(example_of(request, Outcome(output=output))), None)
        self._fit()
        return str(seq)

    def _fit(self):
        if fit := self.predictor.due_fit():
            fit.run()
            fit.apply()

    def all(self, user=None, **work):
        self._fit()
        return self.predictor.predict(request_of(work_of(**work), Rules(), user), None, 3)

    def best(self, **work):
        return self.all(**work)[0]


@pytest.fixture
def taught():
    return Taught()


def name(number):
    draw = Random(number)
    return "".join(draw.choice("bdfgklmnprst") + draw.choice("aeiou") for _ in range(3)).title()


def test_one_example_gives_a_draft_for_a_new_value_but_no_replay(taught):
    taught.learn("Hello, Ada!", input={"name": "Ada"})
    best = taught.best(input={"name": "Grace"})
    assert (best.outcome.output, "input.name" in best.obstacles[0]) == ("Hello, Grace!", True)


@pytest.mark.parametrize(
    "asked", [lambda text: {"text": text}, lambda text: {"input": [{"role": "user", "content": text}]}]
)
def test_slots_are_read_from_a_new_wording_in_a_text_or_in_messages(taught, asked):
    wordings = ["fly from {0} to {1}", "I need to get to {1} from {0} today", "please book from {0} to {1}"]
    for number in range(30):
        cities = name(number), name(100 + number)
        taught.learn({"origin": cities[0], "goal": cities[1]}, **asked(wordings[number % 3].format(*cities)))
    best = taught.best(**asked("please book a seat to Oslo from Lima"))
    assert best.outcome.output == {"origin": "Lima", "goal": "Oslo"}


def test_a_label_is_predicted_for_a_paraphrase(taught):
    for text in ["my parcel never came", "the parcel is late", "still waiting for my parcel"]:
        taught.learn("SHIPPING", text=text)
    for text in ["I was charged twice", "why was I charged a fee", "you charged the wrong card"]:
        taught.learn("BILLING", text=text)
    assert taught.best(text="why is my parcel late").outcome.output == "SHIPPING"
    assert taught.all(text="quelle heure est-il") == []


def test_fields_that_never_bear_on_the_answer_are_learned_to_be_noise(taught):
    draw = Random(0)

    def request(tier):
        return {"tier": tier, "id": name(draw.random()), **{key: draw.choice("xyz") for key in "abcde"}}

    for number in range(90):
        taught.learn(f"DESK{number % 3}", input=request("pqr"[number % 3]))
    found = [taught.best(input=request("q")) for _ in range(20)]
    assert [(one.outcome.output, one.obstacles) for one in found] == [("DESK1", [])] * 20


def test_two_fields_that_were_always_equal_must_agree(taught):
    for number in range(8):
        taught.learn(f"Ship to {name(number)}.", input={"billing": name(number), "shipping": name(number)})
    assert taught.best(input={"billing": "Lima", "shipping": "Lima"}).obstacles == []
    assert "always been equal" in taught.best(input={"billing": "Lima", "shipping": "Oslo"}).obstacles[0]


def test_two_letter_case_forms_that_always_agreed_must_agree(taught):
    for number in range(8):
        taught.learn(f"models/{name(number).lower()}.py", input={"entity": name(number)})
    assert taught.best(input={"entity": "Invoice"}).obstacles == []
    assert "always been equal" in taught.best(input={"entity": "LineItem"}).obstacles[0]


@pytest.mark.parametrize(
    "rare", [{"day": "2024-06-09"}, {"amount": 990}, {"amount": 800, "balance": 700}, {"amount": None}]
)
def test_a_value_of_a_kind_that_the_answer_was_never_seen_with_does_not_replay(taught, rare):
    draw = Random(0)
    for number in range(60):
        day, amount = date(2024, 1, 1) + timedelta(weeks=number, days=number % 5), draw.randrange(100, 900)
        taught.learn(
            "OK", input={"day": str(day), "amount": amount, "balance": amount + draw.randrange(1, 5000)}
        )
    usual = {"day": "2024-06-11", "amount": 500, "balance": 3000}
    assert taught.best(input=usual).obstacles == []
    assert taught.best(input=usual | rare).obstacles


def test_a_clock_may_run_past_the_range_seen(taught):
    for number in range(40):
        taught.learn("OK", input={"kind": "ping", "at": 1_000 + number})
    assert taught.best(input={"kind": "ping", "at": 1_060}).obstacles == []


def test_a_field_needs_three_values_before_the_answer_goes_to_a_fourth(taught):
    for customer in ("ada", "alan", "barbara"):
        for order in range(5):
            taught.learn("7 Lovelace Lane", input={"customer": customer, "order": name(order)})
        barred = taught.best(input={"customer": "grace", "order": "Zed"}).obstacles
        assert bool(barred) == (customer != "barbara")


def test_constant_text_is_private_until_three_named_users_have_had_it(taught):
    for user in (None, "ada", "alan", "barbara"):
        taught.learn("7 Lovelace Lane", user=user, text="what is my address")
        assert not taught.best(user=user, text="what is my address").private
        assert taught.best(user="grace", text="what is my address").private == (user != "barbara")


def test_the_new_answer_takes_over_when_the_model_changes_its_mind(taught):
    for number in range(45):
        taught.learn("OLD" if number < 40 else "NEW", input={"kind": "a", "id": name(number)})
    assert taught.best(input={"kind": "a", "id": "Zed"}).outcome.output == "NEW"


@pytest.mark.parametrize("evicted_first", [False, True])
def test_a_removed_example_leaves_no_trace_in_a_prediction(taught, evicted_first):
    clean = Taught()
    for each in (taught, clean):
        for number in range(12):
            each.learn({"city": name(number)}, text=f"weather in {name(number)} please")
    removed = [
        taught.learn({"city": "please"}, text="weather in Lima please"),
        clean.learn("x", text="other"),
    ]
    if evicted_first:
        taught.predictor.evict(removed[0])
    taught.predictor.remove(removed[0])
    clean.predictor.remove(removed[1])
    assert taught.all(text="weather in Oslo please") == clean.all(text="weather in Oslo please") != []


def test_a_rejected_example_gives_no_answer_and_only_its_removal_makes_predictions_wait(taught):
    rejected, _ = taught.learn("WRONG", text="what is it"), taught.learn("RIGHT", text="what is it now")
    taught.predictor.reject(rejected)
    assert taught.predictor.due_fit() is None
    assert [one.outcome.output for one in taught.all(text="what is it")] == ["RIGHT"]
    taught.predictor.remove(rejected)
    assert taught.predictor.due_fit().urgent


def test_a_fit_that_began_before_a_removal_is_dropped(taught):
    first, second = taught.learn("A secret", text="what is it"), taught.learn("Another", text="who is it")
    taught.predictor.remove(second)
    fit = taught.predictor.due_fit()
    fit.run()
    taught.predictor.remove(first)
    fit.apply()
    assert taught.predictor.due_fit().urgent
    assert taught.all(text="what is it") == []


def test_the_oldest_examples_go_when_all_take_too_much_memory(taught, monkeypatch):
    monkeypatch.setattr("wellworn.core.prediction.predictor._MOST_BYTES", 5_000)
    ids = [taught.learn("x" * 1_000, text=f"request {name(number)}") for number in range(10)]
    assert list(taught.predictor.stored) == ids[-4:]
