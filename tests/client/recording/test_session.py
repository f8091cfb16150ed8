import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import wellworn
from tests.client.calls import anything, greet
from tests.support import ADMIN_KEY
from wellworn import Client, Verdict, last
from wellworn.recording import outbox


def run_script(script, url, *args):
    environment = os.environ | {"WELLWORN_URL": url, "WELLWORN_API_KEY": ADMIN_KEY}
    command = [sys.executable, "-c", script, *args]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True, timeout=60)


def test_with_the_server_down_the_function_runs_with_one_warning_and_its_runs_wait(
    reuse, proxy, stored, caplog
):
    proxy.fault = lambda body: "down"
    hello = reuse(client=proxy.client, verify=anything)(greet)
    assert [hello(name) for name in "abc"] == [greet(name) for name in "abc"]
    assert (last().source, last().zone, wellworn.flush()) == ("function", None, False)
    assert len(caplog.messages) == 1
    proxy.fault = lambda body: None
    assert [run["input"]["name"] for run in stored()] == ["a", "b", "c"]


def test_a_slow_server_is_waited_for_once(reuse, proxy, caplog):
    released = threading.Event()
    proxy.fault = lambda body: body.startswith(b'{"works"') and released.wait() and None
    hello = reuse(client=proxy.client, timeout=0.2)(greet)
    assert [hello("a"), hello("b")] == [greet("a"), greet("b")]
    released.set()
    assert sum("works" in body for _, body in proxy.requests) == 1
    assert ["did not answer within 0.2 s" in message for message in caplog.messages] == [True]


def test_a_replay_does_not_wait_for_runs_that_are_being_sent(reuse, proxy, eager):
    hello = reuse(client=proxy.client, verify=anything, conclusive=True)(greet)
    hello("Ada"), hello("Ada"), wellworn.flush()
    released, held = threading.Event(), []
    proxy.fault = lambda body: body.startswith(b'{"runs"') and held.append(released.wait(10))
    sources = [(hello(name), last().source)[1] for name in ("Grace", "Ada", "Ada")]
    released.set()
    assert sources == ["draft", "replay", "replay"]
    assert wellworn.flush()
    assert all(held)


def test_a_call_does_not_wait_long_for_a_write_that_hangs(reuse, proxy):
    reuse(client=proxy.client)(greet)("Ada"), wellworn.flush()
    released, held = threading.Event(), []
    proxy.fault = lambda body: body.startswith(b'{"runs"') and held.append(released.wait(20))
    hello = reuse(client=proxy.client, verify=anything, conclusive=True, timeout=0.3)(greet)
    sources = [(hello(name), last().source)[1] for name in ("Ada", "Grace")]
    released.set()
    assert wellworn.flush()
    assert (sources, all(held)) == (["function", "function"], True)


def test_the_queue_is_bounded(reuse, proxy, stored, caplog, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_RUNS", 2)
    proxy.fault = lambda body: "down"
    hello = reuse(client=proxy.client)(greet)
    assert [hello(name) for name in "abcd"] == [greet(name) for name in "abcd"]
    assert sum("Too many runs" in message for message in caplog.messages) == 1
    proxy.fault = lambda body: None
    assert len(stored()) == 2


def test_one_bad_run_loses_no_other(reuse, proxy, stored, caplog):
    released = threading.Event()
    proxy.fault = lambda body: body.startswith(b'{"runs"') and released.wait() and None
    write = reuse(client=proxy.client)(lambda paths: [wellworn.File(path, "") for path in paths])
    for paths in ("a", "b", "cc", "d", "e"):
        write(paths)
    released.set()
    assert [run["input"]["paths"] for run in stored()] == ["a", "b", "d", "e"]
    assert ["same path" in message for message in caplog.messages] == [True]


def test_a_wrong_key_is_an_error(reuse, url):
    with Client(url, "wrong") as client, pytest.raises(wellworn.Unauthenticated):
        reuse(client=client)(greet)("a")


def test_a_key_that_may_not_record_is_an_error_on_the_next_call(reuse, url, api):
    with Client(url, api.with_key("shop", ["READ"]).key) as client:
        hello = reuse(client=client)(greet)
        hello("a")
        with pytest.raises(wellworn.NotFound):
            last().impl_id()
        with pytest.raises(wellworn.Forbidden):
            hello("b")


def test_a_call_can_be_judged_later_by_its_id(reuse, client):
    reuse()(greet)("a")
    assert client.judge(last().impl_id(), Verdict("reader", True)).accepted


def test_threads_each_get_their_own_answer_and_lose_no_run(reuse, stored):
    hello, names = reuse(verify=lambda reply, name: name in reply)(greet), [f"user{n}" for n in range(24)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(hello, names)) == list(map(greet, names))
    assert sorted(run["input"]["name"] for run in stored() if run["actor"] == "greet") == sorted(names)


FORKING = """
import multiprocessing, sys, wellworn

@wellworn.reuse(sys.argv[1], timeout=30)
def greet(name):
    return name

greet("before")
children = [multiprocessing.get_context("fork").Process(target=greet, args=[name]) for name in "ab"]
for child in children:
    child.start()
greet("after")
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_process_and_its_forks_each_send_their_runs_as_they_end(url, shop, stored):
    run_script(FORKING, url, shop)
    assert sorted(run["output"] for run in stored()) == ["a", "after", "b", "before"]


def test_a_process_ends_though_the_server_is_down_and_says_what_is_lost(closed_port):
    ended = run_script("import wellworn; print(wellworn.reuse('a/b')(lambda: 7)())", closed_port)
    assert ended.stdout == "7\n"
    assert "Cannot reach Wellworn" in ended.stderr
    assert "not recorded" in ended.stderr
