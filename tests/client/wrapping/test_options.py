"""The decorator's options for budgets, end users, comparisons and usage, each sync and async."""

import inspect
import os
from contextvars import ContextVar
from functools import wraps

import pytest

import wellworn
from tests.client.calls import anything, greet, polite
from wellworn import BadInput, Run, Usage, Verdict, Work, last

BUDGET = 0.2
RUNS = 60
QUEUES = {"refund": "Billing desk", "outage": "Network desk"}
signed_in = ContextVar("signed in")


@pytest.fixture(params=["sync", "async"])
def wrap(request, reuse):
    """Decorates a function as it is, or as an async one. The result gives each answer with its source."""

    def wrap(function, **options):
        @wraps(function)
        async def awaited(*args, **kwargs):
            return function(*args, **kwargs)

        decorated = reuse(**options)(awaited if request.param == "async" else function)

        async def call(*args, **kwargs):
            value = decorated(*args, **kwargs)
            return await value if inspect.isawaitable(value) else value, last().source

        return call

    return wrap


async def test_a_draft_is_returned_only_under_a_conclusive_check(wrap):
    weak, conclusive = wrap(greet, verify=polite), wrap(greet, verify=polite, conclusive=True)
    await weak("Ada")
    assert (await weak("Grace"), last().zone) == (("Hello, Grace!", "function"), "ADAPT")
    assert await conclusive("Alan") == ("Hello, Alan!", "draft")


def route(kind, ticket):
    return {"ticket": ticket, "queue": QUEUES[kind]}


def tickets(numbers):
    return [(sorted(QUEUES)[number % 2], f"T-{number}") for number in numbers]


async def test_a_budget_takes_over_new_work_and_savings_foretells_it(wrap, client, shop):
    plain, budgeted = wrap(route), wrap(route, max_error=BUDGET)
    assert {(await plain(*ticket))[1] for ticket in tickets(range(100, 100 + RUNS))} == {"function"}
    assert wellworn.flush()
    (savings,) = client.savings(shop)
    assert (savings.node_type, savings.examples, savings.curve[-1].saved > 0) == ("route", RUNS, True)
    answers, sources = zip(*[await budgeted(*ticket) for ticket in tickets(range(700, 706))], strict=True)
    assert (list(answers), "replay" in sources) == ([route(*t) for t in tickets(range(700, 706))], True)
    checked = wrap(route, max_error=BUDGET, verify=lambda routed: routed["queue"] == "none", attempts=1)
    with pytest.raises(wellworn.Rejected):
        await checked("refund", "T-900")


def from_text(text):
    return {"action": "track", "order": text.split()[-1]}


def from_messages(messages):
    return from_text(messages[-1]["content"])


def as_messages(text):
    return [{"role": "system", "content": "Route the request."}, {"role": "user", "content": text}]


@pytest.mark.parametrize("function, given", [(from_text, str), (from_messages, as_messages)])
def test_messages_are_reused_as_text_is(reuse, function, given):
    for number in range(100, 100 + RUNS):
        reuse()(function)(given(f"Where is my order A-{number}"))
    last().judge(Verdict("reader", True))
    assert wellworn.flush()
    for options, source in (
        ({"verify": anything, "conclusive": True}, "draft"),
        ({"max_error": BUDGET}, "replay"),
    ):
        track, sources = reuse(**options)(function), set()
        for order in (f"A-{number}" for number in range(700, 705)):
            assert track(given(f"Where is my order {order}")) == {"action": "track", "order": order}
            sources.add(last().source)
        assert source in sources


def address(order, customer):
    return f"{order} goes to {'Lovelace Lane' if customer == 'ada' else 'Hopper Road'}."


@pytest.mark.parametrize("user", ["customer", signed_in, lambda customer: len(customer)])
async def test_one_users_text_is_not_drafted_for_another(wrap, user):
    ship = wrap(address, user=user, ignore=["customer"], verify=anything, conclusive=True)
    answers = []
    for order, customer in (("A-101", "ada"), ("A-102", "ada"), ("A-102", "grace")):
        signed_in.set(customer)
        answers.append(await ship(order, customer))
    assert answers[1:] == [
        ("A-102 goes to Lovelace Lane.", "draft"),
        ("A-102 goes to Hopper Road.", "function"),
    ]


def fails(withheld, own):
    raise KeyError("broken")


@pytest.mark.parametrize(
    "same, after", [(None, "function"), (fails, "function"), (lambda a, b: a[0] == b[0].lower(), "replay")]
)
async def test_an_audit_of_a_reworded_answer_passes_only_by_same(
    wrap, eager, client, org, monkeypatch, caplog, same, after
):
    ask = wrap(lambda question: (os.environ["WORDING"],), verify=anything, same=same)
    monkeypatch.setenv("WORDING", "yes")
    assert [(await ask("Open?"))[1] for _ in range(3)] == ["function", "function", "replay"]
    client.set_policy(org, audit_rate=1)
    monkeypatch.setenv("WORDING", "YES")
    assert (await ask("Open?"), last().decision.audit) == ((("YES",), "function"), True)
    client.set_policy(org, audit_rate=0)
    assert (await ask("Open?"))[1] == after
    assert ["`same` failed" in message for message in caplog.messages] == [True] * (same is fails)


def test_a_client_reports_that_two_answers_are_the_same(client, shop, org, eager):
    work, accept = Work(shop, "hours", text="Open?"), Verdict("reader", True)
    client.record_many(Run(work, "model", output="yes", verdict=accept, thread=name) for name in "ab")
    client.set_policy(org, audit_rate=1)
    recorded = client.record(Run(work, "model", output="YES", followed=[client.match(work).id]))
    client.set_policy(org, audit_rate=0)
    (withheld,) = recorded.withheld
    assert (withheld.output, withheld.agreed, client.match(work).replay) == ("yes", False, None)
    client.report_same(recorded.impl.id, withheld.position)
    assert client.match(work).replay.output == "yes"


async def test_usage_adds_up_over_attempts_and_replaces_that_of_a_response(wrap, usage):
    def ask(question):
        wellworn.attempt().add_usage(10, 2, cost=0.25)
        counts = {"input_tokens": 10, "output_tokens": 2}
        return {"id": "resp_1", "usage": counts, "try": wellworn.attempt().number}

    await wrap(ask, verify=lambda reply: reply["try"] == 2)("Open?")
    assert usage() == Usage(20, 4, 0.5)


async def later(a, b):
    return True


@pytest.mark.parametrize(
    "options",
    [
        {"max_error": 0.5},
        {"max_error": "2%"},
        {"conclusive": True},
        {"same": later},
        {"user": "nome"},
        {"user": 7},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(BadInput, match=f"^({next(iter(options))}|maxError)"):
        wellworn.reuse("a/b", **options)(greet)


def test_a_user_must_be_an_id(reuse):
    with pytest.raises(BadInput, match="user: gave a dict"):
        reuse(user="name")(greet)({"id": 7})
