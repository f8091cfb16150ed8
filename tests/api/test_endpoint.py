"""The rules of GraphQL over HTTP. `scripts/conformance/run.py` runs the whole audit."""

import json

import pytest
import urllib3

from tests.fixtures import serving
from tests.support import ACCEPT, ADMIN_KEY, ApiError
from wellworn.graph.access.store import Store

MODERN, PLAIN = "application/graphql-response+json", "application/json"


@pytest.mark.parametrize(
    ("accept", "kind"),
    [
        (MODERN, MODERN),
        (f"{MODERN}; charset=utf-8, {PLAIN};q=0.9", MODERN),
        (f"{MODERN};q=0.5, {PLAIN}", PLAIN),
        (f"{MODERN};q=0", PLAIN),
        ("*/*", PLAIN),
        ("", PLAIN),
    ],
)
def test_the_answer_has_the_type_that_was_asked_for(api, accept, kind):
    answer = api.post('{"query": "{ __typename }"}', accept=accept)
    assert (answer.status, answer.headers["content-type"]) == (200, f"{kind}; charset=utf-8")


@pytest.mark.parametrize("query", ["{", "{ nothing }", "query($i: ID!) { impl(id: $i) { id } }"])
def test_an_operation_that_never_began_gets_400_only_under_the_newer_type(api, query):
    body = json.dumps({"query": query})
    assert [api.post(body, accept=kind).status for kind in (MODERN, PLAIN)] == [400, 200]


def test_an_operation_that_failed_gets_200(api):
    answer = api.post('{"query": "{ policy(namespace: \\"//\\") { own } }"}', accept=MODERN)
    assert (answer.status, answer.json()["data"]) == (200, None)


def test_a_mutation_cannot_come_by_get(api):
    answer = api.get("/graphql?query=mutation{__typename}")
    assert (answer.status, answer.headers["allow"]) == (405, "POST")


def test_a_body_of_another_type_is_told_the_header_to_send(api):
    answer = api.post('{"query": "{ __typename }"}', **{"content-type": "text/plain"})
    assert (answer.status, b"application/json" in answer.data) == (415, True)


@pytest.mark.parametrize("name", [0, False, [], {}])
def test_an_operations_name_is_a_string(api, name):
    assert api.post(json.dumps({"query": "{ __typename }", "operationName": name})).status == 400


def test_only_an_allowed_origin_may_call_and_read_the_headers(settings, embedder):
    allowing = settings.model_copy(update={"allowed_origins": "https://ui.example"})
    asks = {
        "access-control-request-method": "POST",
        "access-control-request-headers": "authorization,content-type,wellworn-revision,x-request-id",
    }
    with serving(Store(allowing, embedder=embedder)) as url, urllib3.PoolManager() as http:

        def call(method, origin, **headers):
            address = f"{url}/graphql?query={{__typename}}"
            return http.request(method, address, headers={"origin": origin, **headers})

        assert call("OPTIONS", "https://ui.example", **asks).status == 200
        assert "access-control-allow-origin" not in call("OPTIONS", "https://else.example", **asks).headers
        headers = call("GET", "https://ui.example", authorization=f"Bearer {ADMIN_KEY}").headers
    assert headers["access-control-expose-headers"].startswith("wellworn-revision, x-request-id, retry-after")


URQL = f"{MODERN}, application/graphql+json, {PLAIN}, text/event-stream, multipart/mixed"


@pytest.mark.parametrize(
    ("accept", "kind"),
    [(URQL, MODERN), ("text/event-stream, */*", PLAIN), ("text/event-stream", "text/event-stream")],
)
def test_a_query_is_streamed_only_when_json_is_not_acceptable(api, accept, kind):
    answer = api.post('{"query": "{ __typename }"}', accept=accept)
    assert (answer.headers["content-type"].partition(";")[0], b'"Query"' in answer.data) == (kind, True)


def test_a_subscription_is_streamed_to_a_client_that_also_accepts_json(api):
    query = 'subscription { stateChanges(namespace: "//") { __typename } }'
    answer = api.post(json.dumps({"query": query}), accept=URQL)
    assert answer.headers["content-type"].startswith("text/event-stream")


@pytest.mark.parametrize("declared", ["Int = 5", "Int"])
def test_null_for_an_argument_that_takes_none_is_the_callers_error(api, declared):
    query = f'query($f: {declared}) {{ impls(namespace: "{api.org}", first: $f) {{ edges {{ cursor }} }} }}'
    with pytest.raises(ApiError, match="first") as error:
        api(query, f=None)
    assert error.value.code == "BAD_INPUT"


@pytest.mark.parametrize("at", ["0001-01-01T00:00:00+14:00", "0001-01-01T00:00:00+00:00"])
def test_the_earliest_time_does_not_break_a_page_of_runs(api, at):
    api.record(api.work(), output="old", at=at, verdict=ACCEPT | {"at": at})
    query = "query($n: String!) { impls(namespace: $n) { edges { node { at verdicts { at } } } } }"
    (edge,) = api(query, n=api.org)["edges"]
    assert edge["node"]["at"] == "0001-01-01T00:00:00+00:00"
