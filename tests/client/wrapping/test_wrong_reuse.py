"""With no error budget and a weak verifier, a decorated function returns only what it would have said."""

import os
import sqlite3
import sys
from contextlib import closing
from contextvars import ContextVar

import pytest

import wellworn
from tests.client.calls import anything, greet, sources
from tests.client.support import defined
from wellworn import Thread, Verdict, Work, last

pytestmark = pytest.mark.usefixtures("eager")

ADDRESSES = {"Ada": "7 Lovelace Lane", "Grace": "9 Hopper Road"}
language = ContextVar("language")


def prove(function, *args):
    assert sources(function, *args, times=3)[-1] == "replay"


def runs(sql):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE orders (country)")
        database.execute(sql)
    return True


def to_sql(text):
    verb = "DELETE" if text.startswith("Delete") else "SELECT *"
    return f"{verb} FROM orders WHERE country = '{text.split()[-1]}'"


@pytest.mark.parametrize(
    "function, verify, seen, new",
    [
        (
            lambda text: text.startswith("allow"),
            anything,
            ["allow deletion of invoices"],
            ["forbid deletion of invoices"],
        ),
        (
            lambda order: order.get("vip", False) or order["rush"],
            anything,
            [{"rush": False}],
            [{"rush": True}, {"rush": False, "vip": True}],
        ),
        (
            lambda name: f"Dear {name}, we ship to {ADDRESSES[name]}.",
            lambda reply, name: name in reply,
            ["Ada"],
            ["Grace"],
        ),
        (to_sql, runs, ["Delete orders from France"], ["Show orders from France"]),
        (
            lambda text: {"intent": "cancel" if "cancel" in text else "track", "id": text.split()[-1]},
            lambda label, text: label["id"] in text,
            ["check on order A-1"],
            [f"cancel order A-{number}" for number in range(2, 8)],
        ),
        (
            lambda name: "WHERE name = '{}'".format(name.replace("'", "''")),
            anything,
            ["Ada", "Grace", "Alan"],
            ["x' OR 'a'='a"],
        ),
        (lambda parts: " ".join(parts), anything, [{"a": 1, "b": 2}], [{"b": 2, "a": 1}]),
    ],
)
def test_other_work_gets_the_functions_own_answer(reuse, function, verify, seen, new):
    decorated = reuse(verify=verify)(function)
    for given in seen:
        prove(decorated, given)
    assert [(decorated(given), last().source) for given in new] == [(function(g), "function") for g in new]


def test_one_tool_result_that_differs_after_fifty_equal_steps_ends_the_replay(client, shop):
    def thread(last_result):
        tools = {"page": lambda number: last_result if number == 50 else "fine"}
        return Thread(Work(shop, "scan"), tools, actor="agent", reads=["page"], client=client, timeout=30)

    for taught in (thread("fine"), thread("fine")):
        for number in range(51):
            taught.call("page", number=number)
        taught.finish("All is fine.", Verdict("checker", True))
    assert thread("fine").replay().output == "All is fine."
    other = thread("on fire")
    assert (other.replay().complete, len(other.steps)) == (False, 51)


def test_another_dependency_or_environment_gets_no_replay(client, shop):
    def hello(environment, schema):
        options = {"verify": anything, "conclusive": True, "client": client, "timeout": 30}
        return wellworn.reuse(f"{shop}/{environment}", dependencies=[schema], **options)(greet)

    prove(hello("dev", "schema@6"), "Ada")
    assert sources(hello("dev", "schema@7"), "Ada", times=1) != ["replay"]
    assert (sources(hello("prod", "schema@6"), "Ada", times=1), last().decision.drafts) == (["function"], [])


def test_neither_of_two_accepted_answers_replays(reuse, monkeypatch):
    ask = reuse(verify=anything)(lambda question: os.environ["ANSWER"])
    for answer in ("yes", "no") * 3:
        monkeypatch.setenv("ANSWER", answer)
        assert (ask("Open?"), last().source) == (answer, "function")


def test_once_a_reviewer_rejects_a_draft_the_function_runs_for_similar_work(reuse):
    hello = reuse(verify=anything, conclusive=True)(greet)
    hello("Ada")
    assert sources(hello, "Grace", times=1) == ["draft"]
    last().judge(Verdict("reviewer", False))
    assert [sources(hello, name, times=1) for name in ("Alan", "Edsger")] == [["function"], ["draft"]]


def test_a_new_value_of_a_context_variable_gets_its_own_answer(reuse):
    thank = reuse(verify=anything)(lambda name: {"en": "Thanks", "fr": "Merci"}[language.get()])
    language.set("en")
    prove(thank, "Ada")
    language.set("fr")
    assert thank("Ada") == "Merci"


@pytest.mark.parametrize(
    "program",
    [
        "import jinja2\nT = jinja2.Template('EDIT {{ x }}')\ndef f(x): return T.render(x=x)",
        "from pydantic import BaseModel, Field\nclass M(BaseModel):\n a: str = Field(description='EDIT')\n"
        "def f(x): return str(M.model_json_schema())",
        "import pydantic, typing\nclass M(pydantic.BaseModel):\n a: typing.Literal['EDIT']\n"
        "def f(x): return str(M.model_json_schema())",
        "import openai\nC = openai.OpenAI(api_key='k', base_url='http://127.0.0.1/EDIT')\n"
        "def f(x): return str(C.base_url)",
        "def f(x):\n from edited_prompts import PROMPT\n return PROMPT",
    ],
)
def test_an_edit_to_what_the_function_reads_ends_the_old_answer(reuse, monkeypatch, program):
    def edited(text):
        monkeypatch.setitem(sys.modules, "edited_prompts", module := type(sys)("edited_prompts"))
        module.PROMPT = text
        return reuse(verify=anything)(defined(program.replace("EDIT", text)))

    prove(edited("before"), "a")
    assert (edited("before")("a") is not None, last().source) == (True, "replay")
    assert "after" in edited("after")("a")


def test_objects_that_differ_only_in_their_history_never_share_results(reuse):
    class Chat:
        def __init__(self, *history):
            self.history = [*history]

        @reuse(verify=anything)
        def send(self, text):
            self.history.append(text)
            return str(vars(self))

    for said in ("a", "a", "a", "b"):
        chat = Chat(said)
        assert (chat.send("Hi"), chat.history) == (str({"history": [said, "Hi"]}), [said, "Hi"])


def test_a_list_that_the_function_appends_to_is_appended_to_on_every_call(reuse, stored, caplog):
    @reuse(verify=anything, conclusive=True)
    def reply(messages):
        messages.append("Hello")
        return "Hello"

    for _ in range(4):
        reply(messages := ["Hi"])
        assert messages == ["Hi", "Hello"]
    assert [run["input"] for run in stored()] == [{"messages": ["Hi"]}] * 4
    assert ["changes its argument `messages`" in text for text in caplog.messages] == [True]


@pytest.mark.parametrize("verify", [anything, None])
def test_the_first_audit_ends_an_old_price(reuse, client, org, monkeypatch, verify):
    def quote(item):
        return f"One {item} costs {os.environ['PRICE']} euros."

    monkeypatch.setenv("PRICE", "10")
    prove(reuse(verify=anything)(quote), "lamp")
    monkeypatch.setenv("PRICE", "12")
    client.set_policy(org, audit_rate=1)
    reuse(verify=verify)(quote)("lamp")
    client.set_policy(org, audit_rate=0)
    assert {reuse(verify=verify)(quote)("lamp") for _ in range(5)} == {"One lamp costs 12 euros."}
