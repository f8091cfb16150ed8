import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from wellworn.cli.commands import doctor


def troubles(ran):
    return {f["check"]: f"{f['status']}: {f['detail']}" for f in ran.json if f["status"] != "ok"}


@contextmanager
def answering(status, body):
    """A server that gives one answer to every GET, by a clock that stands in 1970."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(status)
            self.send_header("date", self.date_time_string(1))
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_sound_set_up_passes_every_check(wellworn):
    ran = wellworn("doctor", "--json")
    assert (ran.code, len(ran.json), troubles(ran).keys() - {"disk", "embedding"}) == (0, 8, set())


def test_a_wrong_key_no_server_and_a_wrong_url_are_faults(wellworn):
    def fault(check, *options):
        ran = wellworn("doctor", "--json", *options)
        assert ran.code == 1
        return troubles(ran)[check]

    assert "WELLWORN_API_KEY" in fault("key", "--api-key", "wrong")
    assert "must look like" in fault("server", "--url", "localhost")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        assert "wellworn serve" in fault("server", "--url", f"http://127.0.0.1:{silent.getsockname()[1]}")
    with answering(404, "<html>") as other:
        assert "not as Wellworn does. Check --url" in fault("server", "--url", other)


def test_what_an_ailing_server_reports_is_named(wellworn):
    health = {"status": "unavailable", "neo4j": "Neo4j is away.", "version": "9.9", "embedding": "No model"}
    with answering(503, json.dumps(health)) as url:
        found = troubles(wellworn("doctor", "--json", "--url", url))
    assert found["neo4j"].startswith("fault: Neo4j is away.")
    assert "9.9" in found["version"] and "No model" in found["embedding"] and "ahead of" in found["clock"]


def test_a_home_that_cannot_be_written_and_a_full_disk_are_warnings(wellworn, tmp_path, monkeypatch):
    monkeypatch.setattr(doctor, "LOW_DISK_BYTES", 2**70)
    assert troubles(wellworn("doctor", "--json"))["disk"].startswith("warning")
    (tmp_path / "home").write_text("a file")
    ran = wellworn("doctor", "--json")
    assert (ran.code, "not writable" in troubles(ran)["home"]) == (0, True)
