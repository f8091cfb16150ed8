"""The short form of bench/faults.py."""

import asyncio
import gc
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bench.fault_rig import Line, Load, paused, teach_replay, until
from tests.fixtures import serving
from tests.support import ADMIN_KEY, Api, ApiError, greeting
from wellworn import Client
from wellworn.core.errors import Unavailable
from wellworn.graph.access.store import Store
from wellworn.graph.cache.worker import LEASE_SECONDS, WorkerCache
from wellworn.graph.database import watchdog
from wellworn.graph.database.connection import connected
from wellworn.graph.database.migrations import prepare
from wellworn.graph.settings import Settings

# The driver leaves the socket of a failed handshake to the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore:unclosed:ResourceWarning")


@pytest.fixture(autouse=True)
def collected():
    yield
    gc.collect()


@pytest.fixture
def line(own_neo4j):
    with closing(Line(own_neo4j.uri)) as line:
        yield line


@pytest.fixture
def api(line, own_settings, embedder, org):
    with serving(Store(own_settings(line.uri), embedder=embedder)) as url:
        yield Api(url, org)


def code_of(call):
    with pytest.raises(ApiError) as failed:
        call()
    return failed.value.code


def test_a_cut_commit_is_stored_once_when_it_is_sent_again(api, line):
    for number, delivered in enumerate([True, False]):
        work, output = greeting(api, number)
        run = api.run(work, output=output)
        line.cuts.append(delivered)
        assert code_of(lambda run=run: api.record_all([run])) == "UNAVAILABLE"
        (again,) = api.record_all([run])
        assert (again["duplicate"], again["pattern"]["observations"]) == (delivered, number + 1)


def test_calls_end_while_neo4j_is_frozen(api, own_neo4j, monkeypatch):
    with Client(api.url, ADMIN_KEY) as client:
        work, (run, *_) = teach_replay(client, api.org)
    calls = [lambda: api.record(api.work()), lambda: api.impl(run), lambda: api.match(work)]
    with (
        monkeypatch.context() as patch,
        paused(int(own_neo4j.pid_file.read_text())),
        ThreadPoolExecutor() as pool,
    ):
        patch.setattr(watchdog, "SILENCE_SECONDS", 1.0)
        early = [pool.submit(code_of, call) for call in calls[:2]]
        time.sleep(LEASE_SECONDS)
        late = [pool.submit(code_of, call) for call in calls]
        assert {ended.result(30) for ended in early + late} == {"UNAVAILABLE"}
    until(lambda: api.get("/healthz").status == 200)
    assert api.match(work)["zone"] == "REPLAY"


@pytest.mark.slow
def test_nothing_acknowledged_is_lost_when_neo4j_is_killed(api, line, own_neo4j, own_cypher):
    with Load(api.url, ADMIN_KEY, api.org, clients=8, rest=0.05) as load:
        work, _ = teach_replay(load.client, api.org)
        line.cuts += [True, False]
        until(lambda: not line.cuts)
        load.progress(30)
        os.kill(int(own_neo4j.pid_file.read_text()), signal.SIGKILL)
        time.sleep(LEASE_SECONDS)
        assert code_of(lambda: api.match(work)) == "UNAVAILABLE"
        load.progress(30)
    assert load.errors and load.faults(own_cypher) == {}
    assert api.match(work)["zone"] == "REPLAY"


def test_a_worker_forgets_what_an_older_copy_of_the_database_lacks(api, own_cypher, eventually):
    api.teach([greeting(api, 1)])
    assert api.match(greeting(api, 1)[0])["drafts"]
    own_cypher(
        """MATCH (t:Tenant {tenant: $org}) SET t.revision = t.revision - 1
        WITH t MATCH (n:Template {tenant: $org}) DETACH DELETE n""",
        org=api.org,
    )
    assert eventually(lambda: api.match(greeting(api, 1)[0])["drafts"] == [], seconds=5)


@pytest.mark.parametrize("scheme", ["neo4j", "neo4j+ssc", "neo4j+s"])
def test_routing_and_tls(scheme, own_neo4j, own_settings, embedder, org, monkeypatch):
    settings = own_settings(own_neo4j.uri.replace("bolt", scheme))
    if scheme == "neo4j+s":
        with pytest.raises(Unavailable, match="certificate"):
            asyncio.run(prepare(settings))
        monkeypatch.setenv("SSL_CERT_FILE", str(own_neo4j.folder / "certificates/bolt/public.crt"))
    with serving(Store(settings, embedder=embedder)) as url, Client(url, ADMIN_KEY) as client:
        assert client.match(teach_replay(client, org)[0]).zone == "REPLAY"


async def test_callers_that_wait_for_one_poll_share_its_failure(monkeypatch):
    polls, poll = [], WorkerCache._poll
    monkeypatch.setattr(WorkerCache, "_poll", lambda index: polls.append(index) or poll(index))
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        async with connected(Settings(neo4j_uri=f"bolt://127.0.0.1:{refusing.getsockname()[1]}")) as db:
            index = WorkerCache(db, 1)
            errors = await asyncio.gather(*(index.poll() for _ in range(20)), return_exceptions=True)
    assert all(isinstance(error, Unavailable) for error in errors)
    assert polls.count(index) == 1
