import gc
import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from wellworn.core.errors import Unavailable
from wellworn.graph.local.jars import fetch

JARS = {"/org/one/lib/1.0/lib-1.0.jar": b"first", "/org/two/lib/1.0/lib-1.0-linux.jar": b"second"}
LISTING = (
    f"{hashlib.sha256(b'first').hexdigest()} org.one:lib:1.0\n"
    f"{hashlib.sha256(b'second').hexdigest()} org.two:lib:1.0:linux\n"
)


class Repository(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.jars.get(self.path)
        if body:
            self.server.served.append(self.path)
            body = self.server.damage.pop()(body) if self.server.damage else body
        self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as server:
        server.jars, server.served, server.damage = dict(JARS), [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("WELLWORN_MAVEN_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        yield server
        server.shutdown()


def contents(folder):
    return sorted(jar.read_bytes() for jar in folder.rglob("*.jar"))


def test_each_jar_is_downloaded_once_however_many_ask_at_once(mirror, tmp_path, capsys):
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(lambda _: fetch(LISTING, tmp_path), range(4)))
    assert fetch(LISTING, tmp_path) == folder
    assert contents(folder) == [b"first", b"second"]
    assert sorted(mirror.served) == sorted(JARS)
    assert capsys.readouterr().err.count("100%") == 1


def test_a_cut_off_download_is_fetched_again(mirror, tmp_path):
    mirror.damage = [lambda body: body[:2]]
    assert contents(fetch(LISTING, tmp_path)) == [b"first", b"second"]


def test_a_jar_damaged_in_the_cache_is_replaced(mirror, tmp_path):
    next(fetch(LISTING, tmp_path).glob("*.jar")).write_bytes(b"")
    assert contents(fetch(LISTING, tmp_path)) == [b"first", b"second"]
    assert len(mirror.served) == 3


def test_a_jar_with_the_wrong_sum_never_reaches_the_class_path(mirror, tmp_path):
    mirror.jars["/org/one/lib/1.0/lib-1.0.jar"] = b"altered"
    with pytest.raises(Unavailable, match=r"lib-1\.0\.jar does not have the expected SHA-256"):
        fetch(LISTING, tmp_path)
    assert b"altered" not in contents(tmp_path)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_missing_jar_is_named_with_the_ways_out(mirror, tmp_path):
    del mirror.jars["/org/one/lib/1.0/lib-1.0.jar"]
    with pytest.raises(Unavailable, match=r"(?s)org\.one:lib.*WELLWORN_MAVEN_MIRROR.*NEO4J_URI"):
        fetch(LISTING, tmp_path)
    gc.collect()  # jgo leaves a 404 unclosed, and the warning would fail whichever test came next.
