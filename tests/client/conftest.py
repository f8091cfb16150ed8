import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import urllib3

import wellworn
from tests.support import ADMIN_KEY


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    """So that no test finds a server of the developer's."""
    monkeypatch.setenv("WELLWORN_HOME", str(tmp_path))
    for name in ("WELLWORN_URL", "WELLWORN_API_KEY", "WELLWORN_ADMIN_KEY"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def client(url):
    with wellworn.Client(url, ADMIN_KEY) as client:
        yield client
        wellworn.flush()


@pytest.fixture
def shop(org):
    return f"{org}/shop"


@pytest.fixture
def reuse(client, shop):
    return lambda **options: wellworn.reuse(shop, **{"client": client, "timeout": 30, **options})


@pytest.fixture
def eager(client, org):
    """A policy under which two accepted runs are enough to replay, and nothing is audited."""
    client.set_policy(
        org, preset="solo", observations=2, trust=0, trust_floor=0, compression=1000, audit_rate=0
    )


@pytest.fixture
def stored(client, org):
    """The org's runs, oldest first, once all are sent."""

    def read():
        assert wellworn.flush()
        text = """query($org: String!) { impls(namespace: $org, first: 1000) { edges { node {
            id actor standing zone attempts text input output steps { op primitive args result }
            verdicts { evaluator reason } } } } }"""
        return [edge["node"] for edge in reversed(client.query(text, org=org)["impls"]["edges"])]

    return read


@pytest.fixture
def usage(client, org):
    """What the org's runs spent, once all are sent."""

    def read():
        assert wellworn.flush()
        text = """query($org: String) {
            flywheel(namespace: $org) { totals { spent { inputTokens outputTokens cost } } } }"""
        return wellworn.Usage(*client.query(text, org=org)["flywheel"]["totals"]["spent"].values())

    return read


@pytest.fixture
def closed_port():
    """An address that is ours, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


class Proxy(BaseHTTPRequestHandler):
    """Stands before the server. `server.fault(body)` may hold a request up, or name what goes wrong."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.requests.append((self.headers, json.loads(body)))
        fault = self.server.fault(body)
        if fault == "down":
            self.send_error(502)
            return
        with urllib3.PoolManager() as http:
            answer = http.request(
                "POST", self.server.target + self.path, body=body, headers=dict(self.headers)
            )
        if callable(fault):  # The answer is lost, and this happens before the retry.
            fault()
            return
        self.send_response_only(answer.status)
        for header in answer.headers.items():
            self.send_header(*header)
        self.send_header("connection", "close")
        self.end_headers()
        self.wfile.write(answer.data)

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(url):
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.target, server.requests, server.fault = url, [], lambda body: None
        server.handle_error = lambda *_: None  # A client that timed out has left.
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        with wellworn.Client(server.url, ADMIN_KEY) as server.client:
            yield server
            server.fault = lambda body: None
            while not wellworn.flush():
                pass
        server.shutdown()
