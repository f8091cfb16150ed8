import asyncio
import json
import logging
import socket
import threading
from contextlib import closing, nullcontext

import anthropic
import openai
import pytest
import urllib3
from aiohttp import web

from bench.fault_rig import Line, until
from bench.gateway_upstream import KEY, begin_stream
from tests.fixtures import serving
from tests.support import ADMIN_KEY, Api, ApiError
from wellworn.api.gateway.redaction import Redactor
from wellworn.core import limits
from wellworn.graph.operations.gateway import recorder

ASK = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
BODIES = {"/v1/chat/completions": ASK, "/v1/responses": {"model": "m", "input": "Hi"}, "/v1/messages": ASK}
PATHS = pytest.mark.parametrize("path", BODIES)


@PATHS
def test_bytes_and_headers_pass_both_ways_and_each_key_stays_on_its_side(agent, upstream, path):
    async def answer(_, whole, __):
        headers = {"x-request-id": "req_1", "x-ratelimit-remaining-tokens": "7", "set-cookie": "a=b"}
        answer.body = json.dumps(whole, indent=3).encode()
        return web.Response(body=answer.body, content_type="application/json", headers=headers)

    upstream.fault, sent = answer, json.dumps(BODIES[path], indent=1).encode()
    own = {"x-api-key": agent.key, "cookie": "c=d", "openai-project": "p", "anthropic-beta": "b"}
    response = agent.post(sent, f"{path}?api_base=x", own)
    request, received = upstream.last
    assert (received, response.data, request.path_qs) == (sent, answer.body, path)
    assert agent.key not in str(request.raw_headers)
    assert own.keys() & {name.lower() for name in request.headers} <= {"anthropic-beta", "x-api-key"}
    assert request.headers["anthropic-beta"] == "b"
    assert [response.headers.get(name) for name in ("x-request-id", "x-ratelimit-remaining-tokens")] == [
        "req_1",
        "7",
    ]
    assert "set-cookie" not in response.headers
    assert agent.run(response)["output"] == "Hello there."


def test_an_upstreams_error_comes_back_without_its_key_and_is_not_learned(agent, upstream, caplog):
    async def refuse(*_):
        message = f"Slow down, {KEY} or {KEY[:8]}*******{KEY[-4:]}."
        return web.json_response(
            {"error": {"message": message}}, status=429, headers={"retry-after": "3", "k": KEY}
        )

    caplog.set_level(logging.DEBUG, "wellworn")
    upstream.fault = refuse
    with pytest.raises(openai.RateLimitError) as failed:
        agent.openai.chat.completions.create(**ASK)
    assert failed.value.body == {"message": "Slow down, [redacted] or [redacted]."}
    headers = failed.value.response.headers
    assert (headers["retry-after"], headers["k"], headers.get("wellworn-run-id")) == ("3", "[redacted]", None)
    assert agent.metric("gateway_runs_total") == {}
    assert caplog.records and KEY not in str([vars(record) for record in caplog.records])


def test_a_key_is_redacted_wherever_a_stream_splits_it():
    text = f"a s{KEY} sk-up".encode()
    for cut in range(len(text)):
        redactor = Redactor(KEY, failed=False)
        assert (
            redactor.feed(text[:cut], last=False) + redactor.feed(text[cut:], last=True)
            == b"a s[redacted] sk-up"
        )


def test_a_redirect_is_followed_by_neither_the_gateway_nor_its_caller(agent, upstream):
    async def redirect(*_):
        return web.Response(status=307, headers={"location": f"{upstream.url}/moved"})

    upstream.fault, before = redirect, upstream.calls
    response = agent.ask()
    assert (response.status, response.headers.get("location"), upstream.calls) == (307, None, before + 1)


@pytest.mark.parametrize("stream", [False, True])
def test_a_stream_is_not_buffered_and_a_disconnect_cancels_the_upstream_call(agent, upstream, stream):
    began, cancelled = threading.Event(), threading.Event()

    async def hang(request, _, events):
        if stream:
            await (await begin_stream(request)).write(events[0])
        began.set()
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    upstream.fault = hang
    with closing(
        urllib3.connection.HTTPConnection(agent.url.removeprefix("http://"), timeout=30)
    ) as connection:
        body, headers = json.dumps(ASK | {"stream": stream}), {"authorization": f"Bearer {agent.key}"}
        connection.request("POST", "/v1/chat/completions", body, headers, preload_content=False)
        assert began.wait(30)
        if stream:
            with closing(connection.getresponse()) as response:
                assert b"Hello" in next(response.stream())
    assert cancelled.wait(30)
    assert "recorded" not in agent.metric("gateway_runs_total")


@PATHS
@pytest.mark.parametrize("abrupt", [False, True])
def test_a_stream_that_lacks_its_last_event_is_not_learned(agent, upstream, path, abrupt):
    async def cut(request, _, events):
        response = await begin_stream(request)
        await response.write(b"".join(events[:-1]))
        if abrupt:
            await asyncio.to_thread(seen.wait, 30)
            request.transport.close()
        return response

    upstream.fault, seen = cut, threading.Event()
    response = agent.post(BODIES[path] | {"stream": True}, path, preload_content=False)
    pieces = response.stream()
    assert next(pieces)
    seen.set()
    with pytest.raises(urllib3.exceptions.ProtocolError) if abrupt else nullcontext():
        list(pieces)
    assert agent.run(response) is None


@pytest.mark.parametrize(
    "body",
    [
        b"<html>Welcome</html>",
        b'{"error": {"message": "overloaded"}}',
        b'{"message": "ok"}',
        b'{"choices": [{"message": {"role": "assistant", "content": "Hel"}, "finish_reason": "length"}]}',
    ],
)
def test_a_success_that_is_no_whole_answer_is_not_learned(agent, upstream, body):
    async def answer(*_):
        return web.Response(body=body)

    upstream.fault = answer
    response = agent.ask()
    assert (response.data, agent.run(response)) == (body, None)
    assert agent.metric("gateway_runs_total") == {"not-learned": 1}


def test_a_stream_with_comments_is_learned_though_its_client_leaves_on_the_last_event(agent, upstream):
    async def linger(request, _, events):
        await (await begin_stream(request)).write(
            b": PROCESSING\r\n\r\n" + b"".join(events).replace(b"\n", b"\r\n")
        )
        await asyncio.Event().wait()

    upstream.fault = linger
    with closing(agent.post(ASK | {"stream": True}, preload_content=False)) as response:
        next(piece for piece in response.stream() if b"[DONE]" in piece)
    until(lambda: agent.run(response))
    assert agent.run(response)["output"] == "Hello there."


def test_an_upstream_that_hangs_or_is_away_gives_an_error_that_the_sdks_read(
    gateway_store, agent_of, org, upstream
):
    async def hang(*_):
        await asyncio.Event().wait()

    upstream.fault = hang
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        away = f"http://127.0.0.1:{unused.getsockname()[1]}"
        store = gateway_store(gateway_timeout_seconds=0.2, anthropic_base_url=away)
        with serving(store) as url, agent_of(url, org, store) as agent:
            with pytest.raises(openai.InternalServerError, match=r"504.*did not answer in time"):
                agent.openai.chat.completions.create(**ASK)
            with pytest.raises(anthropic.InternalServerError, match=r"502.*cannot be reached"):
                agent.anthropic.messages.create(**ASK, max_tokens=9)


def test_a_request_past_the_limits_of_work_passes_unrecorded_up_to_the_gateways_own(agent, monkeypatch):
    monkeypatch.setattr(limits, "BODY_BYTES", 1_500_000)
    response = agent.ask("x" * 2_000_000)
    assert (response.status, response.headers["wellworn-reason"]) == (200, "too-large")
    assert "wellworn-run-id" not in response.headers
    monkeypatch.setattr(limits, "GATEWAY_BODY_BYTES", 1_000)
    assert agent.ask("x" * 2_000).status == 413


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b"\xff", {"model": "m"}, ASK | {"messages": [1]}, ASK | {"messages": [{"role": "x"}]}],
)
def test_the_upstream_judges_a_request_that_the_gateway_cannot_read(agent, body):
    response = agent.post(body)
    assert (response.status, response.headers["wellworn-reason"][:11]) == (400, "unsupported")
    assert "bad request" in response.json()["error"]["message"]


def test_cost_comes_from_the_operator_or_the_library_and_counts_cached_tokens(agent):
    agent.ask(model="own-model")
    assert agent.metric("cost_spent")[None] == pytest.approx((600 * 2 + 400 * 1 + 100 * 10) / 1e6)
    agent.ask(model="unheard-of")
    agent.ask(model="gpt-4o-2024-08-06")
    agent.post(ASK | {"model": "claude-3-haiku-20240307", "stream": True}, "/v1/messages")
    listed = (600 * 2.5 + 400 * 1.25 + 100 * 10) + (600 * 0.25 + 400 * 0.03 + 100 * 1.25)
    assert agent.metric("cost_spent")[None] == pytest.approx((2600 + listed) / 1e6)
    assert agent.metric("tokens_spent") == {"input": 4000, "output": 400}


def test_no_store_leaves_nothing_and_a_full_queue_holds_up_no_call(agent, monkeypatch):
    assert "wellworn-run-id" not in agent.ask(headers={"cache-control": "no-cache, no-store"}).headers
    assert agent.metric("gateway_runs_total") == {}
    monkeypatch.setattr(recorder, "MAX_CALLS", 0)
    assert agent.ask().status == 200
    assert agent.metric("gateway_runs_total") == {"dropped": 1}


def test_only_a_gateway_key_may_call_and_only_in_its_subtree_and_it_can_do_nothing_else(agent, upstream):
    def status(key, namespace=""):
        return agent.ask(headers={"authorization": f"Bearer {key}", "wellworn-namespace": namespace}).status

    org, before = agent.admin.org, upstream.calls
    assert [status(""), status("ww_unknown"), status(agent.admin.with_key("shop").key)] == [401, 401, 403]
    assert [status(agent.key, name) for name in (f"{org}/shopping", org, "a b")] == [403, 403, 400]
    assert upstream.calls == before
    assert [status(agent.key, f"{org}/shop/dev"), status(ADMIN_KEY, org)] == [200, 200]
    agent.settle()
    stored = agent.admin("query($n: String!) { namespaces(within: $n) { namespace } }", n=org)
    assert {f"{org}/shop/dev", f"{org}/gateway"} <= {row["namespace"] for row in stored}
    own = Api(agent.url, org, agent.key)
    for call in (own.match, lambda work: own.record(work, verdict=None)):
        with pytest.raises(ApiError, match="lacks the"):
            call(own.work())


def test_the_gateway_is_off_until_an_upstream_is_named(url):
    with (
        openai.OpenAI(base_url=f"{url}/v1", api_key=ADMIN_KEY) as client,
        pytest.raises(openai.NotFoundError, match="Set WELLWORN_OPENAI_BASE_URL"),
    ):
        client.chat.completions.create(**ASK)


def test_calls_that_keep_nothing_pass_and_no_other_path_reaches_the_upstream(agent, upstream):
    assert agent.openai.models.list().data == []
    assert agent.anthropic.messages.count_tokens(**ASK).input_tokens == 3
    assert agent.post({"model": "m", "input": "x"}, "/v1/embeddings").status == 200
    before = upstream.calls
    with pytest.raises(openai.NotFoundError, match="serves only"):
        agent.openai.files.list()
    assert upstream.calls == before


@pytest.mark.filterwarnings("ignore:unclosed:ResourceWarning")
def test_calls_pass_while_neo4j_is_silent_and_are_recorded_by_the_stop(gateway_store, agent_of, neo4j, api):
    with closing(Line(neo4j.uri)) as line:
        store = gateway_store(neo4j_uri=line.uri, gateway_match_seconds=0.1)
        with serving(store) as url, agent_of(url, api.org, store) as agent:
            revoked = agent.admin.with_key("shop", ["GATEWAY"])
            agent.admin(
                "mutation($i: ID!) { revokeKey(id: $i) { id } }", i=revoked("{ whoami { id } }")["id"]
            )
            line.flowing.clear()
            until(lambda: not store.index.leased)
            answers = [agent.ask() for _ in range(3)]
            assert {(one.status, one.headers["wellworn-reason"]) for one in answers} == {(200, "unavailable")}
            assert agent.ask(headers={"authorization": f"Bearer {revoked.key}"}).status == 401
            store.settings.gateway_grace_seconds = 0
            with pytest.raises(urllib3.exceptions.TimeoutError):
                agent.post(ASK, timeout=0.7)
            line.flowing.set()
    assert all(api.impl(one.headers["wellworn-run-id"]) for one in answers)
