import os
import secrets
import signal
from types import SimpleNamespace

import pytest
from hypothesis import settings

pytest_plugins = ["tests.remote_fixtures" if "WELLWORN_TEST_URL" in os.environ else "tests.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# These Neo4j servers live for minutes at most, which does not repay Java's optimising compiler or concurrent collector.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
# Two processes share the tests, each with a Neo4j of its own. These folders take about as long as the rest.
FIRST_PROCESS = {"tests/api", "tests/api/gateway", "tests/cypher", "tests/graph", "tests/graph/local"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        folder = item.path.parent.relative_to(config.rootpath).as_posix()
        item.add_marker(pytest.mark.xdist_group("first" if folder in FIRST_PROCESS else "second"))


def pytest_configure():
    """A background job ignores Ctrl-C, and nohup a closed terminal. Tests send both, to children too."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture
def org():
    return f"org{secrets.token_hex(5)}"


@pytest.fixture(scope="session")
def neo4j(tmp_path_factory):
    """A real database: the one that WELLWORN_TEST_NEO4J_URI names, or a new one. It is never wiped."""
    if uri := os.environ.get("WELLWORN_TEST_NEO4J_URI"):
        yield SimpleNamespace(
            uri=uri,
            username=os.environ.get("WELLWORN_TEST_NEO4J_USERNAME", "neo4j"),
            password=os.environ["WELLWORN_TEST_NEO4J_PASSWORD"],
        )
        return
    from wellworn.graph.local import LocalNeo4j, config

    with pytest.MonkeyPatch.context() as patch:
        # While a small store grows, Neo4j would plan each query again every ten seconds.
        patch.setitem(config.TUNING, "dbms.cypher.min_replan_interval", "1h")
        with LocalNeo4j(tmp_path_factory.mktemp("home")) as database:
            patch.undo()
            yield database
