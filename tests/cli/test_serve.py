import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection

import psutil
import pytest
import urllib3
from neo4j import GraphDatabase

from tests.support import Api
from wellworn.cli.server.child import SERVE_COMMAND, running_server
from wellworn.core.errors import Unavailable
from wellworn.home import read_address, read_admin_key

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def running(processes):
    def runs(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return list(filter(runs, processes))


def java_of(home):
    return psutil.Process(int((home / "neo4j" / "pid").read_text()))


def cypher(home, query):
    auth = ("neo4j", (home / "neo4j" / "password").read_text())
    with GraphDatabase.driver(read_address(home)["boltUri"], auth=auth) as driver:
        return driver.execute_query(query).records


def status(url):
    with suppress(urllib3.exceptions.HTTPError), urllib3.PoolManager(retries=False, timeout=30) as http:
        return http.request("GET", url).status


def environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")} | variables


def refusal(home, port=0, **variables):
    command = [*SERVE_COMMAND, f"--home={home}", f"--port={port}"]
    result = subprocess.run(command, env=environment(**variables), capture_output=True, text=True, timeout=60)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return " ".join(result.stderr.split())


@pytest.fixture
def start():
    """Starts a server in a process group of its own, as a terminal does, and kills what a test leaves."""
    servers, descendants = [], []

    def start(home, port, *options, **variables):
        command = [*SERVE_COMMAND, f"--home={home}", f"--port={port}", *options]
        server = psutil.Popen(command, env=environment(**variables), start_new_session=True)
        servers.append(server)

        def answers():
            assert server.poll() is None
            descendants.extend(server.children(recursive=True))
            address = read_address(home)
            return (
                address and address["pid"] == str(server.pid) and status(f"{address['url']}/healthz") == 200
            )

        until(answers)
        descendants.extend(server.children(recursive=True))
        return server

    yield start
    for server in running(servers):
        descendants += server.children(recursive=True)
    for process in running({*servers, *descendants}):
        process.kill()
    for server in servers:
        server.wait()


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def own_database(neo4j):
    return {"NEO4J_URI": neo4j.uri, "NEO4J_USERNAME": neo4j.username, "NEO4J_PASSWORD": neo4j.password}


@pytest.mark.slow
def test_the_local_database_survives_every_kind_of_crash(start, closed_port, tmp_path, capfd):
    # One story, because each start of Neo4j takes seconds.
    home, port = tmp_path / "Jürgen's 家", free_port()
    server = start(home, port, "--workers=2", LC_ALL="C")
    address, key = read_address(home), read_admin_key(home)
    cypher(home, "CREATE (:Kept)")
    for secret in (home / "admin.key", home / "neo4j" / "password"):
        assert secret.stat().st_mode & 0o777 == 0o600
    assert all(each.laddr.ip.endswith("127.0.0.1") for each in java_of(home).net_connections())
    assert status(address["browserUrl"]) == 200

    assert "already running" in refusal(home)
    assert read_address(home) == address

    java_of(home).kill()
    until(lambda: status(address["browserUrl"]) is None)
    until(lambda: status(address["browserUrl"]) == status(f"{address['url']}/healthz") == 200)

    orphans = server.children(recursive=True)
    server.kill()
    server = start(home, port)
    until(lambda: not running(orphans))

    cypher(home, "CREATE (:Kept)")
    for process in [server, *server.children(recursive=True)]:
        process.kill()
    server = start(home, port, WELLWORN_MAVEN_MIRROR=f"http://127.0.0.1:{closed_port}")
    assert len(cypher(home, "MATCH (n:Kept) RETURN n")) == 2
    assert read_address(home) == address | {"pid": str(server.pid)}
    assert read_admin_key(home) == key

    everything = server.children(recursive=True)
    os.killpg(server.pid, signal.SIGINT)
    assert server.wait(60) == 0
    assert running(everything) == []
    assert read_address(home) is None
    output = "".join(capfd.readouterr())
    assert f"{address['url']}/graphql" in output
    assert key not in output


@contextmanager
def half_sent_request(port, key):
    body = b'{"query": "{ __typename }"}'
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("POST", "/graphql", body, headers)
    connection.getresponse().read()  # A worker now holds the connection.
    connection.request("POST", "/graphql", body[:5], headers | {"Content-Length": str(len(body))})
    with closing(connection):
        yield lambda: connection.send(body[5:]) or connection.getresponse()


@pytest.mark.parametrize(("workers", "stop"), [(1, "SIGTERM"), (2, "SIGHUP")])
def test_a_stop_lets_requests_in_progress_finish(start, own_database, tmp_path, workers, stop):
    port = free_port()
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup the server would ignore it too.
    server = start(tmp_path, port, f"--workers={workers}", **own_database)
    signal.signal(signal.SIGHUP, before)
    with half_sent_request(port, read_admin_key(tmp_path)) as finish:
        server.send_signal(signal.Signals[stop])
        until(lambda: not accepts(port), seconds=15)
        assert finish().status == 200
    assert server.wait(60) == 0


def test_a_stop_finishes_a_write_that_is_waiting_in_the_database(
    start, own_database, neo4j, org, tmp_path, capfd
):
    port = free_port()
    server = start(tmp_path, port, **own_database)
    api = Api(f"http://127.0.0.1:{port}", org, read_admin_key(tmp_path))
    api.record(api.work(), output="first")
    with (
        GraphDatabase.driver(neo4j.uri, auth=(neo4j.username, neo4j.password)) as driver,
        ThreadPoolExecutor(1) as pool,
    ):
        with driver.session() as session, session.begin_transaction() as holder:
            holder.run("MATCH (t:Wellworn {id: 'tenant:' + $org}) SET t.locked = true", org=org).consume()
            writing = pool.submit(api.record, api.work(), output="second")
            waiting = "SHOW TRANSACTIONS YIELD parameters WHERE parameters.tenant = $org RETURN 1"
            until(lambda: driver.execute_query(waiting, org=org).records)
            server.terminate()
            until(lambda: not accepts(port), seconds=15)
            assert not writing.done()
            holder.rollback()
        impl_id = writing.result()["impl"]["id"]
        assert server.wait(60) == 0
        assert driver.execute_query("MATCH (n:Wellworn {id: $id}) RETURN 1", id=impl_id).records
    log = [json.loads(line) for line in capfd.readouterr().err.splitlines()]
    assert [line["wrote"] for line in log if line["message"] == "Request"] == [[org], [org]]


def test_a_given_database_and_key_leave_neither_in_the_home(own_database, tmp_path):
    given = "a key that the operator chose, and a long one"
    with running_server(tmp_path, env=own_database | {"WELLWORN_ADMIN_KEY": given}) as (url, key):
        assert key == given
        assert status(f"{url}/healthz") == 200
        assert read_address(tmp_path)["boltUri"] == own_database["NEO4J_URI"]
    assert {path.name for path in tmp_path.iterdir()} <= {"lock"}
    assert status(f"{url}/healthz") is None


def test_a_child_server_ignores_the_users_database_and_reports_a_failed_download(
    own_database, closed_port, tmp_path, monkeypatch, capfd
):
    for name, value in own_database.items():
        monkeypatch.setenv(name, value)
    no_jars = {
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path),
        "WELLWORN_MAVEN_MIRROR": f"http://127.0.0.1:{closed_port}",
    }
    with pytest.raises(Unavailable, match="ended with status"), running_server(tmp_path, env=no_jars):
        pass
    errors = capfd.readouterr().err
    assert "Could not download Neo4j" in errors
    assert "Traceback" not in errors


def test_ctrl_c_at_the_terminal_does_not_reach_a_child_server(own_database, tmp_path):
    with running_server(tmp_path, env=own_database):
        assert os.getpgid(int(read_address(tmp_path)["pid"])) != os.getpgid(0)


def test_a_child_server_stops_when_its_parent_is_killed(own_database, tmp_path):
    script = f"""
import pathlib, sys
from wellworn.cli.server.child import running_server
with running_server(pathlib.Path(sys.argv[1]), env={own_database}):
    print("up", flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as parent:
        assert parent.stdout.readline() == b"up\n"
        (server,) = psutil.Process(parent.pid).children()
        parent.kill()
    until(lambda: not running([server]), seconds=30)


def test_a_taken_port_is_reported_before_neo4j_starts(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert f"Port {port} is taken" in refusal(tmp_path, port=port)
    assert not (tmp_path / "neo4j").exists()


def test_a_home_that_is_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "Cannot use" in refusal(tmp_path / "file")


def test_a_database_that_does_not_answer_is_reported(closed_port, tmp_path):
    assert "Neo4j" in refusal(tmp_path, NEO4J_URI=f"bolt://127.0.0.1:{closed_port}")
