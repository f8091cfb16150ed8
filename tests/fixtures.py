"""Workers on the test session's Neo4j. Tests share the database, and each works in a tenant of its own."""

import asyncio
import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from random import Random

import pytest
import uvicorn
from neo4j import GraphDatabase

from tests.support import ADMIN_KEY, Api
from wellworn.api.app import app_for
from wellworn.graph.access.store import Store
from wellworn.graph.cache.embedding import Embedder
from wellworn.graph.settings import Settings


class Clock:
    """Real time, plus whatever a test has skipped."""

    def __init__(self):
        self.skipped = 0

    def __call__(self):
        return time.time() + self.skipped

    def skip_days(self, days):
        self.skipped += days * 86_400


class Dice(Random):
    """Draws no audit, unless a test sets the rate to 1."""

    def random(self):
        return 0.999


@pytest.fixture(scope="session")
def settings(neo4j):
    return Settings(
        neo4j_uri=neo4j.uri, neo4j_username=neo4j.username, neo4j_password=neo4j.password, admin_key=ADMIN_KEY
    )


@pytest.fixture(scope="session")
def embedder():
    model = Embedder()
    model.load()
    return model


@contextmanager
def serving(store):
    """Serve a store over HTTP on a thread of this process, and yield its address."""
    server = uvicorn.Server(uvicorn.Config(app_for(store), log_level="warning", lifespan="on"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=lambda: asyncio.run(server.serve([listener])))
        thread.start()
        while not server.started:
            assert thread.is_alive(), "the server did not start"
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def store(settings, embedder):
    return Store(settings, clock=Clock(), random=Dice(), embedder=embedder)


@pytest.fixture(scope="session")
def url(store):
    with serving(store) as address:
        yield address


@pytest.fixture
def clock(store):
    yield store.clock
    store.clock.skipped = 0


@pytest.fixture
def api(url, org):
    return Api(url, org)


@pytest.fixture
def another_worker(settings, embedder, org):
    """Starts more workers on the same database, each with an Api."""
    with ExitStack() as stack:

        def start(**options):
            store = Store(settings, **{"random": Dice(), "embedder": embedder, **options})
            return Api(stack.enter_context(serving(store)), org)

        yield start


@pytest.fixture(scope="session")
def cypher(neo4j):
    """Runs a query on the database, and returns its rows as lists."""
    with GraphDatabase.driver(
        neo4j.uri,
        auth=(neo4j.username, neo4j.password),
        telemetry_disabled=True,
        notifications_min_severity="OFF",
    ) as driver:
        yield lambda query, **parameters: [
            row.values() for row in driver.execute_query(query, parameters).records
        ]


@pytest.fixture
def eventually():
    """Whether a condition comes to hold, for work that a server does in the background."""

    def holds(condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        return True

    return holds
