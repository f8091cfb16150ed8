import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from functools import lru_cache, partial, wraps

import pytest

from wellworn.identity import Identity
from wellworn.values import Codec, Inexact


def identity(function, ignore=(), version=None):
    return Identity(function, ignore, version, Codec())


def digest(function, **options):
    return identity(function, **options).digest


def defined(source):
    scope = {"__name__": "pipeline"}
    exec(source, scope)
    return scope["f"]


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
        self.by, self.calls, self.lock = by, 0, threading.Lock()

    def __call__(self, x):
        self.calls += 1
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
        *("a{}".format, "b{}".format),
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


def test_comments_layout_other_code_and_keys_do_not():
    program = "API_KEY = 'old'\n" + PROGRAM.replace("x.upper()", "x.upper() + API_KEY")
    edited = "# Moved.\n\nOTHER = 1\n" + program.replace("    return P", "\n    return P").replace(
        "old", "new"
    )
    assert digest(defined(program)) == digest(defined(edited))


def test_it_is_the_same_in_another_process():
    script = f"from {__name__} import *; print(*map(digest, [*functions(), defined(PROGRAM)]))"
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
    assert printed.split() == list(map(digest, [*functions(), defined(PROGRAM)]))


def test_a_value_that_changes_later_is_noticed():
    factor, options, scaler = 2, {"nested": {"tone": "dry"}}, Scaler(2)

    def f(x):
        return scaler(x * factor), options

    known = identity(f)
    assert known.changed() is None
    factor = 3
    assert known.changed() == "factor"
    known = identity(f)
    options["nested"]["tone"] = "warm"
    assert known.changed() == "options"
    known = identity(f)
    scaler.by = 5
    assert known.changed() == "by"


def test_counts_and_logs_do_not_matter_unless_they_are_read():
    log, counts, number, history, scaler = [], {"n": 0}, 0, [], Scaler(2)

    def tallying(x):
        nonlocal number
        number += 1
        counts["n"] += 1
        log.append(x)
        return scaler(x)

    def remembering(x):
        history.append(x)
        return len(history)

    first, second = identity(tallying), identity(remembering)
    tallying(1), remembering(1)
    assert (first.changed(), digest(tallying)) == (None, first.digest)
    assert second.changed() == "history"


def test_a_bound_value_that_cannot_be_described_is_not_guessed_at():
    with closing(sqlite3.connect(":memory:")) as database:
        for function in (closure(database), partial(scale, by=database), Scaler(database)):
            with pytest.raises(Inexact, match="`by`, of type Connection"):
                digest(function)
            assert digest(function, ignore=["by"])
