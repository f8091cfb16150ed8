import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import urllib3

from tests.fixtures import serving
from tests.sharing import (
    add_peer,
    copies,
    crystallized,
    export,
    grant,
    identity,
    on_grant,
    pair,
    promoted,
    pull,
    recall,
    seed_of,
    take,
)
from tests.support import Api, ApiError, greeting
from wellworn.core import limits
from wellworn.core.sharing.bundle import Request
from wellworn.core.sharing.signing import Identity
from wellworn.graph.access.store import Store
from wellworn.graph.local import LocalNeo4j

PEERS = "{ peers { name received { patterns problem } } }"


@pytest.fixture
def taker(api):
    """Another org of the same server. Each org has a key of its own, so the two can pair."""
    return Api(api.url, api.org + "b")


class Patient(Api):
    """Asks again, as the SDK does, while a database that has just started is slow."""

    def __call__(self, query, /, **variables):
        for _ in range(10):
            try:
                return super().__call__(query, **variables)
            except ApiError as error:
                if error.code != "UNAVAILABLE":
                    raise
        return super().__call__(query, **variables)


def refusal(attempt):
    with pytest.raises(ApiError) as caught:
        attempt()
    return caught.value


@pytest.mark.slow
def test_two_instances_share_a_pattern_until_the_grant_is_revoked(
    api, settings, embedder, tmp_path, eventually
):
    crystallized(api)
    with LocalNeo4j(tmp_path) as database:
        own = {"neo4j_uri": database.uri, "neo4j_password": database.password}
        there = type(settings)(**own, neo4j_username=database.username, admin_key=settings.admin_key)
        with serving(Store(there, embedder=embedder)) as url:
            taker = Patient(url, api.org)
            assert identity(taker) != identity(api)
            work, answer = greeting(taker, 1, "site")
            assert taker.match(work)["zone"] == "CREATE"

            pair(api, taker, api.url, every=1)
            assert eventually(lambda: taker.match(work)["level"] == "L3", 60)

            given = grant(api, "L0", peer="taker")
            assert eventually(lambda: taker.match(work)["drafts"], 60)
            decision = taker.match(work)
            assert (decision["zone"], decision["drafts"][0]["output"]) == ("ADAPT", answer)

            on_grant(api, "revoke", given)
            assert eventually(lambda: taker.match(work)["zone"] == "EXPLORE", 60)
            assert taker.match(work)["patternSeed"] is None


def test_a_pull_brings_only_what_changed_and_withdraws_the_rest(api, taker):
    promoted(api)
    pair(api, taker, api.url)
    assert pull(taker)["patterns"] == 0, "a pairing alone shows only what has crystallized"
    given = grant(api, "L1", peer="taker")
    assert [pull(taker)["patterns"] for _ in range(2)] == [1, 0]
    assert "OrderService" in str(seed_of(taker)["signature"])
    assert copies(taker)[0]["origin"] == {"name": "giver", "peer": True, "level": "L1", "withdrawn": None}

    on_grant(api, "revoke", given)
    assert pull(taker)["withdrawn"] == 1
    assert seed_of(taker) is None


def test_a_recall_travels_in_a_file_and_lineage_shows_the_peer(api, taker, eventually):
    source, _ = crystallized(api)
    pair(api, taker)
    grant(api, "L0", peer="taker")
    take(taker, "\ufeff" + export(api) + "\r\n")
    work, answer = greeting(taker, 1)
    made = taker.record(work, followed=[taker.match(work)["drafts"][0]["id"]], output=answer)["impl"]["id"]
    walked = taker("query($i: ID!) { lineage(id: $i) { nodes { kind label } } }", i=made)["nodes"]
    assert {"kind": "Origin", "label": "giver"} in walked

    recall(api, source)
    assert take(taker, export(api))["recalled"] == 1
    assert taker.match(work)["drafts"] == []
    assert eventually(lambda: not taker.impl(made)["accepted"])


def test_a_changed_stale_misaddressed_or_unpaired_bundle_is_refused_whole(api, taker, clock):
    promoted(api)
    add_peer(api, "taker", identity(taker))
    grant(api, "L1", peer="taker")
    earlier, bundle, later = export(api), export(api), export(api)
    assert "not paired" in str(refusal(lambda: take(taker, bundle)))

    add_peer(taker, "giver", identity(api))
    third = Api(api.url, api.org + "c")
    add_peer(third, "giver", identity(api))
    assert "addressed" in str(refusal(lambda: take(third, bundle)))
    assert "changed" in str(refusal(lambda: take(third, bundle.replace(identity(taker), identity(third)))))
    assert "changed" in str(refusal(lambda: take(taker, bundle.replace("PROMOTED", "VALIDATED"))))
    assert refusal(lambda: take(taker, bundle + " " * limits.BUNDLE_BYTES)).code == "TOO_LARGE"
    assert copies(taker) == copies(third) == []

    assert take(taker, bundle)["patterns"] == 1
    for stale in (bundle, earlier):
        assert "stale" in str(refusal(lambda stale=stale: take(taker, stale)))
    clock.skip_days(8)
    assert "stale" in str(refusal(lambda: take(taker, later)))
    assert seed_of(taker) is None, "copies hold no longer than their bundle"


def test_removing_a_peer_withdraws_its_patterns_and_ends_its_grants(api, taker):
    promoted(api)
    pair(api, taker, api.url)
    given = grant(api, "L1", peer="taker")
    pull(taker)
    remove = "mutation($n: String!, $p: String!) { removePeer(namespace: $n, peer: $p) { name } }"

    api(remove, n=api.org, p="taker")
    assert "has not paired" in str(refusal(lambda: pull(taker)))
    assert "has not paired" in taker.with_key(roles=["ADMIN"])(PEERS)[0]["received"]["problem"]
    assert {"id": given, "revoked": True} in api("{ grants { id revoked } }")
    taker(remove, n=taker.org, p="giver")
    assert seed_of(taker) is None and copies(taker)[0]["signature"] is None


def test_only_an_instance_admin_names_an_address(api, taker):
    admin, key = api.with_key(roles=["ADMIN"]), identity(taker)
    assert refusal(lambda: add_peer(admin, "taker", key, api.url)).code == "FORBIDDEN"
    add_peer(admin, "taker", key)
    assert refusal(lambda: add_peer(admin, "again", key)).code == "CONFLICT"
    assert refusal(lambda: add_peer(admin, "short", key[:-1])).field == "publicKey"
    assert refusal(lambda: add_peer(api, "taker", key, api.url.replace("//", "//me:pw@"))).field == "url"
    add_peer(api, "taker", key, api.url)
    assert refusal(lambda: add_peer(admin, "taker", key)).code == "FORBIDDEN"


def test_only_a_fresh_request_from_a_paired_key_is_answered(api, taker, store):
    pair(api, taker)
    paired, stranger = Identity(store.secret, taker.org), Identity(bytes(32), taker.org)

    def ask(asker, age=0):
        text = asker.seal(Request(issued_at=store.clock() - age), identity(api))
        return text, lambda body=text: urllib3.request("POST", f"{api.url}/federation", body=body).status

    assert [ask(paired)[1](), ask(stranger)[1](), ask(paired, age=600)[1]()] == [200, 401, 409]
    forged, send = ask(stranger)
    assert send(forged.replace(stranger.public_key, paired.public_key)) == 400
    assert send("x" * (limits.PULL_BYTES + 1)) == 413


@contextmanager
def answering(status, body, **headers):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(status)
            for name, value in {"content-length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


def test_a_redirect_is_not_followed_and_no_answer_is_quoted(api, taker):
    with (
        answering(200, b"private page") as (target, reached),
        answering(307, b"", location=target) as (url, _),
    ):
        pair(api, taker, url)
        assert "Redirects are not followed" in str(refusal(lambda: pull(taker)))
        assert reached == []
        add_peer(taker, "giver", identity(api), target)
        assert "private" not in str(refusal(lambda: pull(taker)))
    with answering(200, bytes(limits.BUNDLE_BYTES + 1)) as (url, _):
        add_peer(taker, "giver", identity(api), url)
        assert refusal(lambda: pull(taker)).code == "TOO_LARGE"
