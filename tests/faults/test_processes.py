"""Two servers on one database, one of them with two workers, each a real process."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from bench.fault_rig import Load, paused, teach_replay, workers_of
from tests.support import ADMIN_KEY, REJECT, Api, essentials, greeting
from wellworn import Client
from wellworn.cli.server.child import running_server
from wellworn.home import read_address


@pytest.fixture(scope="module")
def servers(neo4j, tmp_path_factory):
    env = {"NEO4J_URI": neo4j.uri, "NEO4J_PASSWORD": neo4j.password, "WELLWORN_ADMIN_KEY": ADMIN_KEY}
    with ExitStack() as stack:

        def start(workers):
            home = tmp_path_factory.mktemp("server")
            url, _ = stack.enter_context(running_server(home, env=env, workers=workers))
            client = stack.enter_context(Client(url, ADMIN_KEY))
            return SimpleNamespace(url=url, client=client, home=home, pid=int(read_address(home)["pid"]))

        yield start(1), start(2)


def test_the_sdk_reads_its_writes_on_whichever_worker_answers(servers, org, monkeypatch):
    api, client = Api(None, org), servers[0].client
    for number in range(6):
        work, output = greeting(api, number, nodeType=f"kind{number}", produces=f"kind{number}")
        assert servers[1].client.match(work).drafts == []
        client.record(api.run(work, output=output))
        with monkeypatch.context() as patch:  # As a load balancer would.
            patch.setattr(client._requester.server, "resolver", servers[1].client._requester.server.resolver)
            assert client.match(work).drafts[0].output == output


def test_a_recall_on_one_server_holds_at_once_on_another_under_load(servers, org, cypher):
    one, other = servers
    work, _ = teach_replay(one.client, org)
    with Load(other.url, ADMIN_KEY, org, clients=4, rest=0.05) as load, ThreadPoolExecutor(8) as pool:
        load.progress()
        assert set(pool.map(lambda _: other.client.match(work).zone, range(16))) == {"REPLAY"}
        one.client.recall(one.client.match(work).pattern.id, "wrong", dry_run=False)
        for decision in pool.map(lambda _: other.client.match(work), range(16)):
            assert (decision.replay, decision.drafts) == (None, [])
    assert load.faults(cypher) == {}


def test_a_paused_server_does_not_answer_from_before_its_pause(servers, org):
    sleeper, other = servers
    work, runs = teach_replay(sleeper.client, org)
    assert sleeper.client.match(work).zone == "REPLAY"
    with ThreadPoolExecutor() as pool:
        with paused(sleeper.pid):
            other.client.judge(runs[0], REJECT)
            waiting = [pool.submit(sleeper.client.match, work) for _ in range(4)]
        assert [asked.result().replay for asked in waiting] == [None] * 4


def test_a_killed_worker_loses_nothing_and_all_then_answer_alike(servers, org, cypher, eventually):
    one, other = servers
    with Load(other.url, ADMIN_KEY, org, clients=8, rest=0.05) as load:
        for pid in workers_of(other.home):
            load.progress(15)
            os.kill(pid, signal.SIGKILL)
        load.progress(15)
    assert load.faults(cypher) == {}
    work = {"namespace": f"{org}/shop0", "nodeType": "note", "input": {"name": "someone"}}
    answers = [Api(server.url, org) for server in (one, other)]
    assert eventually(lambda: essentials(answers[0].match(work)) == essentials(answers[1].match(work)))
