import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context, ContextVar
from dataclasses import dataclass
from functools import cached_property

import pytest

from tests.client.support import bind, defined, run, work, wrap
from wellworn.identity.digests import NotReusable

user = ContextVar("current user")
local = threading.local()


@dataclass
class User:
    name: str

    @cached_property
    def initial(self):
        return self.name[0]


class Session:
    def __init__(self, name):
        self.name = name


def current():
    return user.get(None)


def account(question):
    return f"{current()} {getattr(local, 'language', '')}"


def as_user(value, action):
    return Context().run(lambda: (user.set(value), action())[1])


@pytest.mark.parametrize("version", [None, "1"])
@pytest.mark.parametrize("kind", [str, User, Session])
def test_users_share_a_functions_identity_but_never_its_work(kind, version):
    wrapped = wrap(account, version=version)
    works = [as_user(kind(name), lambda: wrapped.work(bind(wrapped, "a"))) for name in ("Ada", "Ada", "Bob")]
    nobody = wrapped.work(bind(wrapped, "a"))
    assert works[0] == works[1] != works[2] != nobody
    assert len({found["produces"] for found in [*works, nobody]}) == 1


def test_each_thread_has_its_own_locals_in_the_work():
    wrapped = wrap(account, ignore=["request_id"])

    def ask(language):
        local.language, local.request_id = language, object()
        return wrapped.work(bind(wrapped, "a"))["input"]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(ask, ["en", "fr"])) == [
            {"$context": {"local:language": x}} for x in ("en", "fr")
        ]


def test_a_context_local_secret_is_sent_as_a_digest():
    wrapped = wrap(account)
    ada, bob = (as_user({"token": f"sk-{name}"}, lambda: work(wrapped, "a")) for name in ("ada", "bob"))
    assert ada != bob
    assert b"sk-" not in ada


def test_a_context_local_value_that_cannot_be_described_is_named():
    with pytest.raises(NotReusable, match="name `user` in `ignore`"):
        as_user((x for x in "a"), lambda: work(wrap(account), "a"))
    assert as_user((x for x in "a"), lambda: work(wrap(account, ignore=["user"]), "a"))


def test_the_order_of_keys_is_part_of_the_work():
    wrapped = wrap(lambda value=None, **named: 1)
    ab, ba = {"a": 1, "b": 2}, {"b": 2, "a": 1}
    values = [ab, ba, [ab, ab], [ab, ba], [ba, ab], [ba, ba], {"x": (ab,)}, {"x": (ba,)}, User(ab), User(ba)]
    works = [*(work(wrapped, value) for value in values), work(wrapped, **ab), work(wrapped, **ba)]
    assert len(set(works)) == len(works)


def test_messages_stay_plain_and_their_order_of_keys_is_one_constant():
    wrapped, message = wrap(lambda messages: 1), {"role": "user", "content": "Hi"}
    one, three = (wrapped.work(bind(wrapped, [message] * n))["input"] for n in (1, 3))
    assert three == {"messages": [message] * 3, "$order": one["$order"]}


def test_the_class_of_an_argument_counts():
    program = "import dataclasses\n@dataclasses.dataclass\nclass f:\n n: int\n def text(self): return '{}'"
    wrapped = wrap(lambda order: order.text())
    old, same, new = (work(wrapped, defined(program.format(text))(1)) for text in ("a", "a", "b"))
    assert old == same != new


class Bot:
    def __init__(self, *history):
        self.history = [*history]

    def reply(self, question):
        self.history.append(question)
        return str(vars(self))


@pytest.mark.parametrize("version", [None, "1"])
def test_objects_that_differ_only_in_their_history_never_share_work(version):
    wrapped = wrap(Bot.reply, version=version)
    assert work(wrapped, Bot("a"), "q") == work(wrapped, Bot("a"), "q") != work(wrapped, Bot("b"), "q")
    with pytest.raises(NotReusable, match="name `history` in `ignore`"):
        run(wrapped, Bot(), "q")


@pytest.mark.parametrize(
    "start, step",
    [
        ("calls = 0", "global calls; calls += 1"),
        ("calls = []", "calls.append(x)"),
        ("calls = {'n': 0}", "calls['n'] += 1"),
        ("import itertools; calls = iter(range(99))", "next(calls)"),
        ("import types; stats = types.SimpleNamespace()", "stats.calls = getattr(stats, 'calls', 0) + 1"),
        ("import threading; here = threading.local()", "here.calls = getattr(here, 'calls', 0) + 1"),
        ("import contextvars; calls = contextvars.ContextVar('n')", "calls.set(calls.get(0) + 1)"),
    ],
)
def test_a_counter_is_state_until_it_is_ignored(start, step, caplog):
    program = f"{start}\ndef f(x):\n    {step}"
    wrapped, warnings = wrap(defined(program)), set()
    for _ in range(5):
        with pytest.raises(NotReusable, match="name `calls` in `ignore`") as raised:
            run(wrapped, 1)
        warnings.add(str(raised.value))
    assert (len(warnings), caplog.messages) == (1, [])
    wrapped = wrap(defined(program), ignore=["calls"])
    before = work(wrapped, 1)
    run(wrapped, 1)
    assert work(wrapped, 1) == before


def test_a_version_stands_for_a_global_counter():
    wrapped = wrap(defined("calls = []\ndef f(x): calls.append(x)"), version="1")
    before = work(wrapped, 1)
    run(wrapped, 1)
    assert work(wrapped, 1) == before


def test_a_value_that_is_set_up_once_costs_only_the_first_call():
    wrapped = wrap(defined("model = None\ndef f(x):\n global model\n model = model or ['ready']"))
    with pytest.raises(NotReusable, match="`model`"):
        run(wrapped, 1)
    run(wrapped, 1)


def sometimes(items, change):
    change(items)


@pytest.mark.parametrize(
    "change",
    [
        lambda items: items.append(1),
        lambda items: items.append(object()),
        lambda items: items[0].update(a=True),
        lambda items: items[0].update(a=items[0].pop("a")),
    ],
)
def test_a_function_that_once_changed_an_argument_is_not_reused_again(change):
    wrapped = wrap(sometimes, ignore=["change"])
    run(wrapped, [{"a": 1, "b": 2}], len)
    with pytest.raises(NotReusable, match="changes its argument `items`"):
        run(wrapped, [{"a": 1, "b": 2}], change)
    with pytest.raises(NotReusable, match="changes its argument `items`"):
        work(wrapped, [], len)
    run(wrap(sometimes, ignore=["change", "items"]), [{"a": 1, "b": 2}], change)


def test_reading_a_cached_property_is_no_change():
    assert run(wrap(lambda who: who.initial), User("Ada")) == "A"
