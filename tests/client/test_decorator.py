import asyncio
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from types import ModuleType

import pytest
from pydantic import BaseModel

import wellworn
from tests.client.calls import anything, greet, polite, sources
from tests.client.support import defined
from wellworn import BadInput, File, Verdict, last


def test_a_miss_is_followed_at_once_by_a_verified_draft_on_new_values(reuse, stored):
    hello = reuse(verify=polite, conclusive=True)(greet)
    assert (hello("Ada"), last().source, last().zone) == ("Hello, Ada!", "function", "CREATE")
    assert (hello(name="Grace"), last().source, last().zone) == ("Hello, Grace!", "draft", "ADAPT")
    assert "verify" in last().reason
    assert last().lacking
    assert [(run["actor"], run["verdicts"][0]["evaluator"], run["standing"]) for run in stored()] == [
        ("greet", "polite", "ACCEPTED")
    ] * 2


def test_repeats_become_evidence_and_every_replay_is_verified(reuse, eager, stored):
    checked = []
    hello = reuse(verify=lambda reply: checked.append(reply) is None)(greet)
    assert sources(hello, "Ada", times=4) == ["function", "function", "replay", "replay"]
    assert len(checked) == 4
    assert [(run["zone"], run["standing"]) for run in stored()[2:]] == [("REPLAY", "ACCEPTED")] * 2


def test_one_function_with_one_verifier_replays_under_the_solo_preset(reuse, client, org):
    hello = reuse(verify=polite)(greet)
    for _ in range(40):
        hello("Ada")
    assert sources(hello, "Ada", times=2) == ["function", "function"]
    client.set_policy(org, preset="solo", audit_rate=0)
    assert sources(hello, "Ada", times=2)[-1] == "replay"


async def test_an_async_function_with_an_async_verifier(reuse, eager):
    async def verify(reply, name):
        await asyncio.sleep(0)
        return name in reply

    @reuse(verify=verify, conclusive=True)
    async def hello(name):
        await asyncio.sleep(0)
        return greet(name)

    assert (await hello("Ada"), last().source) == ("Hello, Ada!", "function")
    assert (await hello("Ada"), last().source) == ("Hello, Ada!", "draft")
    assert await asyncio.gather(hello("Bo"), hello("Cy")) == ["Hello, Bo!", "Hello, Cy!"]


def test_without_a_verifier_no_draft_is_used_until_verdicts_earn_a_replay(reuse, eager):
    hello = reuse()(greet)
    for _ in range(2):
        hello("Ada")
        assert last().source == "function"
        last().judge(Verdict("reader", True))
    assert last().zone == "ADAPT"
    assert sources(hello, "Ada", times=1) == ["replay"]
    last().judge(Verdict("reader", False))
    assert sources(hello, "Ada", times=1) == ["function"]


def test_a_draft_that_fails_is_recorded_as_rejected_and_not_against_the_function(reuse, stored):
    roles = {"Ada": "an admin", "Grace": "a guest"}

    @reuse(verify=lambda answer, name: roles[name] in answer, conclusive=True)
    def role(name):
        return f"{name} is {roles[name]}"

    assert (role("Ada"), role("Grace"), last().source) == ("Ada is an admin", "Grace is a guest", "function")
    assert [(run["actor"], run["output"], run["standing"]) for run in stored()] == [
        ("role", "Ada is an admin", "ACCEPTED"),
        ("wellworn-drafts", "Grace is an admin", "REJECTED"),
        ("role", "Grace is a guest", "ACCEPTED"),
    ]


def test_the_function_is_retried_with_the_complaint_even_if_the_verifier_raised_it(reuse, stored):
    seen = []

    def verify(number):
        return 1 / number < 1 or "Too small."

    @reuse(verify=verify, ignore=["seen"])
    def guess(prompt):
        attempt = wellworn.attempt()
        seen.append((attempt.previous, attempt.complaint))
        return attempt.number - 1

    assert (guess("A number, please"), last().attempts) == (2, 3)
    assert seen == [(None, None), (0, "ZeroDivisionError: division by zero"), (1, "Too small.")]
    assert [(run["text"], run["input"], run["attempts"]) for run in stored()] == [
        ("A number, please", None, 3)
    ]
    assert wellworn.attempt().complaint is None


def test_three_failures_are_recorded_as_rejected_and_raise(reuse, stored):
    with pytest.raises(
        wellworn.Rejected, match="polite refused all 3 attempts of <lambda>: Greet Ada"
    ) as raised:
        reuse(verify=polite)(lambda name: "Go away.")("Ada")
    assert (raised.value.value, len(raised.value.complaints)) == ("Go away.", 3)
    assert [(run["standing"], run["verdicts"][0]["reason"]) for run in stored()] == [
        ("REJECTED", "Greet Ada.")
    ]


@pytest.mark.parametrize("error", [KeyError("a"), StopIteration(), wellworn.Unavailable("a")])
def test_the_functions_exceptions_pass_through(reuse, stored, error):
    def fail(error):
        raise error

    with pytest.raises(type(error)) as raised:
        reuse(verify=anything, ignore="error")(fail)(error)
    assert raised.value is error
    assert stored() == []


@pytest.mark.parametrize("options", [{}, {"verify": polite}, {"verify": polite, "conclusive": True}])
def test_an_audit_always_runs_the_function(reuse, eager, client, org, options):
    sources(reuse(verify=polite)(greet), "Ada", times=2)
    hello = reuse(**options)(greet)
    assert sources(hello, "Ada", times=1) == ["replay"]
    client.set_policy(org, audit_rate=1)
    assert (sources(hello, "Ada", times=1), last().decision.audit) == (["function"], True)
    client.set_policy(org, audit_rate=0)
    assert sources(hello, "Ada", times=1) == ["replay"]


@dataclass
class Tagger:
    tag: str

    def __call__(self, x):
        return self.tag

    def method(self, x):
        return self.tag


def test_functions_never_share_results_even_under_one_node_type_and_a_lax_verifier(reuse, eager):
    functions = {"a": lambda x: "a", "b": lambda x: "b", "c": Tagger("c"), "d": Tagger("d")}
    functions |= {tag: partial(lambda tag, x: tag, tag) for tag in "ef"}
    functions |= {tag: Tagger(tag).method for tag in "gh"}
    for tag, function in functions.items():
        decorated = reuse(verify=lambda _: True, node_type="tag")(function)
        assert [(decorated(1), wellworn.flush())[0] for _ in range(3)] == [tag] * 3
        assert last().source == "replay"


def test_nor_do_they_share_drafts_for_new_values_or_wordings(reuse):
    def writer(opening):
        return reuse(verify=anything, conclusive=True, node_type="note")(
            lambda prompt: f"{opening}, {prompt.split()[-1]}"
        )

    assert writer("Hello")("Write a note to Ada") == "Hello, Ada"
    assert (writer("Hello")("Write a note to Grace"), last().source) == ("Hello, Grace", "draft")
    assert writer("Farewell")("Write a note to Edsger") == "Farewell, Edsger"
    assert writer("Welcome")("Please write a note to Ada") == "Welcome, Ada"


def test_a_replay_that_the_verifier_refuses_is_not_returned_or_offered_again(reuse, eager, stored):
    wanted = ["Hello"]
    hello = reuse(verify=lambda reply: wanted[0] in reply, ignore="wanted")(
        lambda name: f"{wanted[0]}, {name}"
    )
    sources(hello, "Ada", times=2)
    wanted[0] = "Goodbye"
    assert (hello("Ada"), last().source) == ("Goodbye, Ada", "function")
    assert [(run["actor"], run["standing"]) for run in stored()[2:]] == [
        ("wellworn-drafts", "REJECTED"),
        ("<lambda>", "ACCEPTED"),
    ]
    assert stored()[2]["zone"] == "REPLAY"
    assert (hello("Ada"), last().decision.replay) == ("Goodbye, Ada", None)


def test_a_method_answers_for_its_own_instance_as_that_is_now(reuse):
    class Bot:
        def __init__(self, tone):
            self.tone = tone

        @reuse(verify=anything, conclusive=True)
        def reply(self, name):
            return f"{self.tone}, {name}"

    bot = Bot("Hi")
    assert [bot.reply("Ada"), Bot("Ho").reply("Ada"), Bot("Hi").reply("Ada")] == [
        "Hi, Ada",
        "Ho, Ada",
        "Hi, Ada",
    ]
    assert last().source == "draft"
    bot.reply("Ada")
    bot.tone = "Yo"
    assert bot.reply("Ada") == "Yo, Ada"


class Invoice(BaseModel):
    customer: str
    lines: list[Tagger]


WHEN = datetime(2020, 1, 2, tzinfo=UTC)


@pytest.mark.parametrize(
    "function",
    [
        lambda name: Invoice(customer=name, lines=[Tagger("a")]),
        lambda name: Tagger(name),
        lambda name: (name, 2.0, [(WHEN,)]),
        lambda name: WHEN,
        lambda name: None,
        lambda name: File("a.txt", name),
        lambda name: [File("b.txt", name), File("a.txt", "")],
    ],
)
def test_a_hit_has_the_types_of_a_miss(reuse, eager, function):
    for source in ("function", "draft", "replay"):
        fresh = reuse(verify=anything, conclusive=True)(
            function
        )  # As in a new process, it has seen no result.
        assert (repr(fresh("Ada")), last().source) == (repr(function("Ada")), source)
        wellworn.flush()


def test_a_class_is_known_from_an_annotation_or_else_after_one_miss(reuse):
    def bare(name, make):
        return make(name)

    def annotated(name, make) -> list[Tagger] | Tagger:
        return make(name)

    for function, expected in ((bare, ["function", "draft"]), (annotated, ["draft", "draft"])):
        decorate = reuse(verify=anything, conclusive=True, ignore=["make"])
        decorate(function)("Ada", Tagger)
        assert sources(decorate(function), "Ada", Tagger, times=2) == expected


def test_the_function_sees_its_seed_and_descends_from_a_scaffold_that_it_asked_for(reuse, client):
    seeds, scaffolds = [], []

    @reuse(development=True, conventions={"language": "python"}, ignore=["seeds", "scaffolds"])
    def write(name):
        seeds.append(wellworn.attempt().seed)
        scaffolds.append(wellworn.attempt().scaffold)
        return File(f"{name.lower()}.py", f"class {name}Store:\n    def get(self, key: str) -> dict: ...\n")

    write("Invoice")
    first = last().impl_id()
    last().judge(Verdict("tests", True))
    write("Customer")
    assert (seeds[0], scaffolds[0], scaffolds[1].sources) == (None, None, [first])
    assert "class CustomerStore" in scaffolds[1].files[0].content
    assert first in {node.id for node in client.lineage(last().impl_id(), direction="ANCESTORS").nodes}
    assert "CustomerStore" in str(seeds[1].signature)


def test_what_cannot_be_represented_just_runs_with_one_warning(reuse, stored, caplog):
    first, opaque = reuse(verify=anything)(lambda items: next(items)), reuse()(lambda x: iter([x]))
    assert [first(iter("a")), first(iter("b")), *opaque(1), *opaque(2)] == ["a", "b", 1, 2]
    assert stored() == []
    assert len(caplog.messages) == 2
    assert "`items`" in caplog.messages[0]
    assert "list_iterator" in caplog.messages[1]


@pytest.mark.parametrize("verify", [lambda r: None, lambda r: 1, lambda r: "", lambda r, a, b: True])
def test_a_verifier_whose_meaning_is_unclear_is_an_error(reuse, verify):
    with pytest.raises(BadInput, match="verify: "):
        reuse(verify=verify)(greet)("Ada")


@pytest.mark.parametrize(
    "verify",
    [
        lambda total, b: (total, b) == (3, 2),
        lambda total, x, y: (x, y) == (1, 2),
        lambda total, **named: named == {"a": 1, "b": 2},
        lambda total, *args, **kwargs: args == (1, 2),
    ],
)
def test_a_verifier_gets_the_arguments_that_it_asks_for(reuse, verify):
    assert reuse(verify=verify)(lambda a, b=2: a + b)(1) == 3


def test_misuse_is_refused_when_the_function_is_decorated():
    async def later(reply):
        return True

    with pytest.raises(BadInput, match="namespace"):
        wellworn.reuse(greet)
    with pytest.raises(BadInput, match="must differ"):
        wellworn.reuse("a/b", verify=polite, evaluator="Greet")(greet)
    with pytest.raises(BadInput, match="async"):
        wellworn.reuse("a/b", verify=later)(greet)
    with pytest.raises(BadInput, match="generator"):
        wellworn.reuse("a/b")(lambda: (yield))
    with pytest.raises(BadInput, match="no parameter"):
        wellworn.reuse("a/b", text="nome")(greet)


ANNOTATED = """
from dataclasses import dataclass
def check(reply: Unknown, name: Unknown) -> Unknown: return True
def user(name: Unknown) -> Unknown: return name
@reuse(verify=check, user=user)
def f(name: Unknown, earlier: list[Reply] | None = None) -> Reply: return Reply(name)
@dataclass
class Reply:
    sender: Unknown
"""


def test_annotations_may_name_later_classes_and_what_only_a_type_checker_sees(reuse, eager, monkeypatch):
    monkeypatch.setitem(sys.modules, "annotated", module := ModuleType("annotated"))
    module.reuse = reuse
    exec(
        ("" if sys.version_info >= (3, 14) else "from __future__ import annotations") + ANNOTATED,
        vars(module),
    )
    assert (sources(module.f, "Ada", times=3)[-1], module.f("Ada")) == ("replay", module.Reply("Ada"))


@pytest.mark.parametrize(
    "program",
    ["calls = []\ndef f(x): calls.append(x)", "calls = (x for x in 'a')\ndef f(x): return calls and None"],
)
def test_a_call_that_cannot_be_reused_is_still_recorded_and_judged(reuse, eager, stored, caplog, program):
    for _ in range(4):  # Each time as in a new process, where the list is empty again.
        reuse(verify=anything, conclusive=True)(defined(program))("a")
        assert (last().source, bool(last().impl_id())) == ("function", True)
    last().judge(Verdict("reader", False))
    assert [run["standing"] for run in stored()] == ["ACCEPTED"] * 3 + ["REJECTED"]
    assert ["`calls`" in message for message in caplog.messages] == [True]
