import json
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
import urllib3
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support import Api, ApiError, service

CHANGES = "subscription($n: String) { stateChanges(namespace: $n) { patternId was state } }"


@contextmanager
def socket_of(api, **options):
    address = api.url.replace("http", "ws") + "/graphql"
    with connect(address, subprotocols=["graphql-transport-ws"], proxy=None, **options) as socket:
        socket.send(
            json.dumps({"type": "connection_init", "payload": {"Authorization": f"Bearer {api.key}"}})
        )
        assert heard(socket)["type"] == "connection_ack"
        yield socket


def heard(socket):
    return json.loads(socket.recv(timeout=20))


def ask(socket, query, **variables):
    message = {
        "id": str(time.time()),
        "type": "subscribe",
        "payload": {"query": query, "variables": variables},
    }
    socket.send(json.dumps(message))


def subscribe(socket, **variables):
    ask(socket, CHANGES, **variables)
    time.sleep(0.5)  # The protocol has no message that says that a subscription has begun.


def validate(api, projects, entity="Invoice", **fields):
    for project in projects:
        work, files = service(api, entity, project, **fields)
        recorded = api.record(work, **files)
    return recorded["pattern"]["id"]


def deprecate(api, pattern_id):
    api('mutation($i: ID!) { deprecate(patternId: $i, reason: "old") { id } }', i=pattern_id)


def test_another_workers_changes_arrive_once_and_only_those_of_the_subtree(api, another_worker):
    other = another_worker()
    with socket_of(api.with_key("a")) as socket:
        subscribe(socket)
        validate(Api(other.url, api.org + "x"), "abc")
        validate(other, "xyz", layer="elsewhere")
        pattern = validate(other, "abc")
        first = heard(socket)["payload"]["data"]["stateChanges"]
        deprecate(other, pattern)
        assert first == {"patternId": pattern, "was": "CANDIDATE", "state": "VALIDATED"}
        assert heard(socket)["payload"]["data"]["stateChanges"]["state"] == "DEPRECATED"


def test_revoking_the_key_ends_the_stream_and_the_sockets_use(api):
    own = api.with_key()
    with socket_of(own) as socket:
        subscribe(socket)
        api("mutation($i: ID!) { revokeKey(id: $i) { id } }", i=own("{ whoami { id } }")["id"])
        assert heard(socket)["payload"]["errors"][0]["extensions"]["code"] == "UNAUTHENTICATED"
        assert heard(socket)["type"] == "complete"
        ask(socket, "{ whoami { id } }")
        assert heard(socket)["payload"][0]["extensions"]["code"] == "UNAUTHENTICATED"


def test_the_stream_ends_when_the_key_expires(api, clock):
    query = "mutation($n: String!, $e: DateTime) { createKey(namespace: $n, roles: [READ], expiresAt: $e) { secret } }"
    key = api(query, n=api.org, e=(datetime.now(UTC) + timedelta(minutes=1)).isoformat())["secret"]
    with socket_of(Api(api.url, api.org, key)) as socket:
        subscribe(socket)
        clock.skipped = 61
        assert heard(socket)["payload"]["errors"][0]["message"] == "This key has expired."


@pytest.mark.parametrize(
    ("query", "code"),
    [
        (CHANGES, "FORBIDDEN"),
        ("{ nothing }", "BAD_INPUT"),
        ("{", "BAD_INPUT"),
        ("{a" * 40 + "}" * 40, "TOO_LARGE"),
    ],
)
def test_a_refused_operation_has_its_code(api, query, code):
    with socket_of(api.with_key("shop")) as socket:
        ask(socket, query, n=api.org)
        assert heard(socket)["payload"][0]["extensions"]["code"] == code


def test_a_socket_needs_a_key_and_a_known_origin(api):
    with pytest.raises(ConnectionClosed, match="4403"), socket_of(Api(api.url, api.org, "wrong")):
        pass
    with pytest.raises(InvalidStatus), socket_of(api, origin="http://elsewhere.invalid"):
        pass


def test_changes_stream_as_server_sent_events(api):
    pattern = validate(api, "a")
    headers = {"authorization": f"Bearer {api.key}", "accept": "text/event-stream"}
    body = {"query": CHANGES, "variables": {"n": api.org}}
    with urllib3.request(
        "POST", f"{api.url}/graphql", json=body, headers=headers, preload_content=False, timeout=20
    ) as stream:
        time.sleep(0.5)
        deprecate(api, pattern)
        data = next(chunk for chunk in stream.read_chunked() if b"data:" in chunk).partition(b"data:")[2]
    assert json.loads(data)["data"]["stateChanges"]["state"] == "DEPRECATED"
    assert data.endswith(b"}\n\n"), "urql splits events only at two line feeds"


def test_a_subscription_without_a_stream_and_a_stream_without_a_query_are_refused(api):
    with pytest.raises(ApiError, match="text/event-stream"):
        api(CHANGES)
    assert b"Syntax Error" in api.post(json.dumps({"query": "{"}), accept="text/event-stream").data
