import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from functools import lru_cache, partial, wraps
from importlib import import_module

import pytest

from tests.client.support import defined, digest, work, wrap
from wellworn.identity.digests import NotReusable


def scale(x, by):
    return x * by


def closure(by):
    return lambda x: scale(x, by)


def logged(function):
    @wraps(function)
    def wrapper(x):
        return function(x)

    return wrapper


class Scaler:
    def __init__(self, by):
        self.by, self.lock = by, threading.Lock()

    def __call__(self, x):
        return x * self.by

    def shift(self, x):
        return x + self.by


def functions():
    return [
        *(lambda x: x + 1, lambda x: x + 2, lambda x: x - 1, lambda x: x + 1.0),
        *((lambda x, n=n: x + n) for n in (1, 2)),
        *(partial(scale, 2), partial(scale, 3), partial(scale, by=2), partial(scale, by=3)),
        *(Scaler(2), Scaler(3), Scaler(2).shift, Scaler(3).shift),
        *map(closure, (2, "2", [2], (2,), {"a": [2]}, {"a": [3]}, Scaler(2), Scaler(3), str, int)),
        *(logged(closure(2)), logged(closure(3)), lru_cache(closure(2)), lru_cache(closure(3))),
        *(closure("a{}".format), closure("b{}".format)),
    ]


def test_different_functions_differ_and_equal_ones_do_not():
    digests = list(map(digest, functions()))
    assert len(set(digests)) == len(digests)
    assert list(map(digest, functions())) == digests


PROGRAM = """
PROMPT = "Say {}"
def helper(x):
    return PROMPT.format(x)
class Model:
    def ask(self, x):
        return x.upper()
model = Model()
def f(x):
    return model.ask(helper(x)) if x in {"a", "b", "c"} else f("a")
"""


@pytest.mark.parametrize(
    "edit", [("Say", "Tell"), (".format(x)", " + x"), ("upper", "lower"), ('"c"', '"d"')]
)
def test_an_edit_to_anything_that_it_reaches_changes_it_unless_it_has_a_version(edit):
    before, after = defined(PROGRAM), defined(PROGRAM.replace(*edit))
    assert digest(before) != digest(after)
    assert digest(before, version="1") == digest(after, version="1") != digest(after, version="2")


LAYOUTS = [
    """
def f(x):
    "Say it."
    class Inner:
        a = 1
    y = x and x.a or x.b
    for item in x:
        if item is None or not item.ok: continue
        try: y = [z for z in item if z not in (1, 2)]
        except KeyError: pass
    return (lambda: y if x else "none") if y else Inner
""",
    """
# Moved down, and spread out.
OTHER = 1

def f(
    x,
):
    'Say it, as the manual now explains.'

    class Inner:
        a = 1

    y = (
        x
        and x.a
        or x.b
    )
    for item in x:
        if (
            item is None
            or not item.ok
        ):
            continue  # A comment.
        try:
            y = [
                z
                for z in item
                if z not in (1, 2)
            ]
        except KeyError:
            pass
    return (
        (
            lambda: y
            if x
            else "none"
        )
        if y
        else Inner
    )
""",
]


def test_comments_layout_and_other_code_do_not():
    assert digest(defined(LAYOUTS[0])) == digest(defined(LAYOUTS[1]))


@pytest.mark.parametrize(
    "edit",
    [
        *(("and x.a or", "or x.a and"), ("is None", "is not None"), ("not item", "item"), ("a = 1", "a = 2")),
        *(("continue", "break"), ("KeyError", "OSError"), ("not in", "in"), ("if y else", "if not y else")),
    ],
)
def test_an_edit_to_the_flow_of_control_does(edit):
    assert digest(defined(LAYOUTS[0])) != digest(defined(LAYOUTS[0].replace(*edit)))


def test_a_rotated_api_key_does_not():
    program = "API_KEY = 'old'\ndef f(x): return API_KEY"
    assert digest(defined(program)) == digest(defined(program.replace("old", "new")))


HEAD = """
import dataclasses, enum, functools, logging, re, string, threading, typing, pathlib, types
from pydantic import BaseModel, Field, field_validator
"""
# Each is a program, in which OLD is replaced by an edit.
READABLE = {
    "field description": "class A(BaseModel):\n x: int = Field(description='OLD')\ndef f(x): return A",
    "literal": "class A(BaseModel):\n x: typing.Literal['OLD']\ndef f(x): return A",
    "nested model": "class B(BaseModel):\n OLD: int\nclass A(BaseModel):\n x: list[B] | None\ndef f(x): return A",
    "constraint": "class A(BaseModel):\n x: str = Field(pattern='OLD')\ndef f(x): return A",
    "validator": "class A(BaseModel):\n x: str\n @field_validator('x')\n def v(cls, x): return 'OLD'\nf = lambda x: A",
    "class docstring": "class A(BaseModel):\n 'OLD'\ndef f(x): return A",
    "typed dict": "class A(typing.TypedDict):\n x: typing.Annotated[int, 'OLD']\ndef f(x): return A",
    "named tuple": "class A(typing.NamedTuple):\n x: str = 'OLD'\ndef f(x): return A()",
    "dataclass": "@dataclasses.dataclass\nclass A:\n x: list = dataclasses.field(default_factory=lambda: 'OLD')\n"
    "def f(x): return A()",
    "tool docstring": "def tool():\n 'OLD'\nTOOLS = [tool]\ndef f(x): return TOOLS",
    "inner tool docstring": "def f(x):\n def tool():\n  'OLD'\n return tool",
    "tool annotation": "def tool(a: typing.Literal['OLD']): ...\ndef f(x): return tool",
    "quoted annotation": "class A:\n x = 'OLD'\ndef tool(a: 'list[A]'): ...\ndef f(x): return tool",
    "own docstring": "def f(x):\n 'OLD'\n return f.__doc__",
    "module docstring": "__doc__ = 'OLD'\ndef f(x): return __doc__",
    "class attribute": "class A:\n tone = 'OLD'\nclass B(A): ...\nb = B()\ndef f(x): return '{0.tone}'.format(b)",
    "property": "class A:\n @property\n def p(self): return 'OLD'\na = A()\ndef f(x): return getattr(a, x)",
    "special method": "class A:\n def __str__(self): return 'OLD'\na = A()\ndef f(x): return str(a)",
    "slot": "class A:\n __slots__ = ('t',)\na = A()\na.t = 'OLD'\ndef f(x): return a",
    "function attribute": "def g(): ...\ng.tone = 'OLD'\ndef f(x): return g.tone",
    "enum": "class A(enum.Enum):\n X = 'OLD'\n Y = 2\nSET = {A.X, A.Y}\ndef f(x): return SET",
    "regex": "R = re.compile('OLD')\ndef f(x): return R",
    "path": "P = pathlib.Path('OLD')\ndef f(x): return P",
    "cached helper": "@functools.lru_cache\ndef g(): return 'OLD'\ndef f(x): return g()",
    "single dispatch": "g = functools.singledispatch(repr)\ng.register(int, lambda x: 'OLD')\nf = lambda x: g(x)",
    "library text": "T = string.Template('OLD')\ndef f(x): return T",
    "library integer": "import textwrap\nW = textwrap.TextWrapper(width=ord('OLD'[0]))\ndef f(x): return W",
    "state in C": "B = bytearray(b'OLD')\ndef f(x): return B",
    "password": "PASSWORD = 'OLD'\ndef f(x): return PASSWORD",
    "globals()": "TONE = 'OLD'\ndef g(): return globals()\ndef f(x): return g()[x]",
    "module handed on": "m = types.ModuleType('m')\nm.TONE = 'OLD'\ndef f(x): return getattr(m, x)",
}


@pytest.mark.parametrize("program", READABLE.values(), ids=READABLE)
def test_whatever_it_can_read_counts(program):
    before, again, after = (
        defined(HEAD + text) for text in (program, program, program.replace("OLD", "NEW"))
    )
    assert digest(before) == digest(again) != digest(after)
    assert digest(before, version="1") == digest(after, version="1") or before.__name__ == "<lambda>"


def test_it_is_the_same_in_another_process():
    every = "[*functions(), defined(PROGRAM), *(defined(HEAD + text) for text in READABLE.values())]"
    script = f"from {__name__} import *; print(*map(digest, {every}))"
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
    assert printed.split() == list(map(digest, eval(every)))


def test_ordinary_things_keep_one_identity_as_they_are_used():
    f = defined(
        HEAD
        + """
import asyncio, concurrent.futures, datetime, json, os, random, sys, time, wellworn
log, lock, limit, word = logging.getLogger("pipeline"), threading.Lock(), asyncio.Semaphore(), re.compile("a")
pool, folder = concurrent.futures.ThreadPoolExecutor(1), pathlib.Path("prompts")
class Style(enum.Flag):
    DRY, SHORT = 1, 2
class Reply(BaseModel):
    text: str = Field(description="The reply")
@functools.lru_cache
def upper(x):
    return x.upper()
def f(x):
    with lock, pool:
        log.debug("%s %s", str(folder), pool.submit(time.time).result())
    print(os.environ.get("TONE"), random.random(), limit, datetime.datetime.now(datetime.UTC), file=sys.stderr)
    Reply.model_json_schema(), Style.DRY | Style.SHORT, wellworn.attempt()
    return Reply(text=json.dumps(word.sub("b", upper(x))))
"""
    )
    wrapped = wrap(f)
    before = work(wrapped, "a")
    f("a")
    assert before == work(wrapped, "a") == work(wrap(f), "a")


@pytest.mark.parametrize(
    "statement, use",
    [
        ("from desk.prompts import TONE as t", "t"),
        ("import desk.prompts", "desk.prompts.TONE"),
        ("import desk.prompts as p", "vars(p)['TONE']"),
        ("from . import prompts", "(lambda: prompts.TONE)()"),
    ],
)
def test_a_module_that_is_imported_inside_the_function_counts(tmp_path, monkeypatch, statement, use):
    (tmp_path / "desk").mkdir()
    (tmp_path / "desk" / "prompts.py").write_text("TONE = 'dry'")
    (tmp_path / "desk" / "main.py").write_text(f"def f(x):\n    {statement}\n    return {use}")
    monkeypatch.syspath_prepend(tmp_path)
    try:
        wrapped = wrap(import_module("desk.main").f)
        before = work(wrapped, 1)
        assert (wrapped.function(1), work(wrapped, 1)) == ("dry", before)
        sys.modules["desk.prompts"].TONE = "warm"
        assert work(wrapped, 1) != before
    finally:
        for name in ("desk", "desk.main", "desk.prompts"):
            sys.modules.pop(name, None)


def test_an_import_that_fails_is_the_functions_own_affair():
    assert digest(defined("def f(x):\n try:\n  import no_such_module\n except ImportError:\n  return 1"))


STATE = """
import collections, types
factor, options, module = 2, {"a": {"tones": [1], "b": 2}}, types.ModuleType("m")
module.TONE, recent, data = "dry", collections.deque([1]), bytearray(2)
class Bot:
    tone = "dry"
bot = Bot()
def f(x):
    return factor, options, module.TONE, bot, recent, data, later
"""


@pytest.mark.parametrize(
    "change",
    [
        *("factor = 2.0", "later = 1", "module.TONE = 'warm'", "recent[0] = 2", "data[0] = 1"),
        *(
            "options['a']['tones'].append(2)",
            "options['a']['tones'][0] = True",
            "f.__code__ = (lambda x: 1).__code__",
        ),
        *(
            "options['a']['tones'] = options['a'].pop('tones')",
            "Bot.tone = 'warm'",
            "Bot.new = 1",
            "bot.tone = 'x'",
        ),
    ],
)
def test_a_change_between_calls_is_noticed(change):
    wrapped = wrap(f := defined(STATE))
    before = work(wrapped, 1)
    exec(change, f.__globals__)
    assert before != work(wrapped, 1) == work(wrap(f), 1)


def test_a_value_that_others_keep_changing_gets_one_warning(caplog):
    wrapped = wrap(f := defined(STATE))
    for f.__globals__["factor"] in range(9):
        work(wrapped, 1)
    assert ["`factor`, which keeps changing" in message for message in caplog.messages] == [True]


def test_a_bound_value_that_cannot_be_described_is_not_guessed_at():
    with closing(sqlite3.connect(":memory:")) as database, closing(sqlite3.connect(":memory:")) as other:
        for make in (
            closure,
            lambda by: partial(scale, by=by),
            lambda by: partial(lambda by, x: by, by),
            Scaler,
        ):
            with pytest.raises(
                NotReusable, match=r"`by` is of type Connection.* `by` in `ignore`.*`version`"
            ):
                digest(make(database))
            assert digest(make(database), ignore=["by"]) == digest(make(other), ignore=["by"])
            subjects = [wrap(make(by), version="1") for by in (database, database, other)]
            assert work(subjects[0], 1) == work(subjects[1], 1) != work(subjects[2], 1)


@pytest.mark.parametrize(
    "value",
    ["(x for x in 'a')", "list(range(200_000))", "bytearray(10**7)", "__import__('importlib').import_module"],
)
def test_nor_is_a_global_and_both_ways_out_work(value):
    program = f"held = {{'a': [{value}]}}\ndef g(): return held\ndef f(x): return g()"
    with pytest.raises(NotReusable, match=r"name `held` in `ignore`.*`version`"):
        digest(defined(program))
    for options in ({"ignore": ["held"]}, {"version": "1"}):
        assert digest(defined(program), **options) == digest(defined(program), **options)


def test_a_function_is_reused_again_once_the_value_is_gone():
    wrapped = wrap(f := defined("held = (x for x in 'a')\ndef f(x): return held"))
    with pytest.raises(NotReusable):
        work(wrapped, 1)
    f.__globals__["held"] = "a"
    assert work(wrapped, 1)


def test_deep_nesting_is_no_obstacle():
    assert digest(defined("deep = []\nfor _ in range(5000): deep = [deep]\ndef f(x): return deep"))


def test_an_annotation_may_name_what_only_a_type_checker_sees():
    head = "" if sys.version_info >= (3, 14) else "from __future__ import annotations\n"
    program = """
class Reply:
    sender: Unknown
def tool(a: Unknown) -> Unknown.Part: ...
def f(x: Unknown) -> list[Unknown]:
    return tool, Reply
"""
    assert digest(defined(head + program)) == digest(defined(head + program))
