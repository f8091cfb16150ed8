import json
import secrets

import openai
import pytest
from aiohttp import web

from tests.support import REJECT

NAMES = ("get_order", "get_parcel", "refund")
SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}}}
TOOLS = {
    "chat": [{"type": "function", "function": {"name": name, "parameters": SCHEMA}} for name in NAMES],
    "responses": [{"type": "function", "name": name, "parameters": SCHEMA} for name in NAMES],
    "messages": [{"name": name, "input_schema": SCHEMA} for name in NAMES],
}
JSON = {"response_format": {"type": "json_object"}}
TAUGHT = 26


def user(text):
    return [{"role": "user", "content": text}]


def chat(agent, text, stream, **more):
    """Each of these gives an answer's id, its text or calls, and its tokens."""
    asked = {"model": "m", "messages": user(text), **more}
    if stream:
        with agent.openai.chat.completions.stream(**asked, stream_options={"include_usage": True}) as events:
            got = events.get_final_completion()
    else:
        got = agent.openai.chat.completions.create(**asked)
    message = got.choices[0].message
    calls = [(call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls or []]
    assert got.choices[0].finish_reason == ("tool_calls" if calls else "stop")
    return got.id, calls or message.content, got.usage.total_tokens


def responses(agent, text, stream, **more):
    if stream:
        with agent.openai.responses.stream(model="m", input=text, **more) as events:
            got = events.get_final_response()
    else:
        got = agent.openai.responses.create(model="m", input=text, **more)
    calls = [(item.name, json.loads(item.arguments)) for item in got.output if item.type == "function_call"]
    return got.id, calls or got.output_text, got.usage.total_tokens


def messages(agent, text, stream, **more):
    asked = {"model": "m", "max_tokens": 9, "messages": user(text), **more}
    if stream:
        with agent.anthropic.messages.stream(**asked) as events:
            got = events.get_final_message()
    else:
        got = agent.anthropic.messages.create(**asked)
    calls = [(block.name, block.input) for block in got.content if block.type == "tool_use"]
    assert got.stop_reason == ("tool_use" if calls else "end_turn")
    return got.id, calls or got.content[0].text, got.usage.input_tokens + got.usage.output_tokens


def teach(agent, ask, times=TAUGHT):
    for number in range(times):
        ask(number)
    agent.settle()
    agent.admin.set_policy(maxError=0.2, replayOperations=NAMES[:2])


@pytest.fixture(scope="module")
def greeted(gateway, agent_of):
    """An agent whose greeting replays, in each API."""
    with agent_of(gateway.url, f"org{secrets.token_hex(5)}", gateway) as agent:
        teach(agent, lambda n: [api(agent, "Hi", False) for api in (chat, messages)])
        yield agent


@pytest.mark.parametrize("api", [chat, responses, messages])
def test_parallel_calls_are_learned_as_one_and_replayed_for_a_new_order(agent, upstream, api):
    tools = TOOLS[api.__name__]
    teach(agent, lambda n: api(agent, f"Where is order A{n:02}17", n % 2, tools=tools))
    before, ids = upstream.calls, set()
    for stream in (False, True):
        answer_id, calls, tokens = api(agent, "Where is order B9917", stream, tools=tools)
        assert calls == [("get_order", {"order": "B9917", "full": True}), ("get_parcel", {"order": "B9917"})]
        assert (tokens, upstream.calls) == (0, before)
        ids.add(answer_id)
    assert len(ids) == 2
    assert (agent.metric("model_calls"), agent.metric("model_calls_avoided")) == ({None: TAUGHT}, {None: 2})
    assert agent.metric("tokens_saved") == {"input": 2000, "output": 200}
    assert agent.metric("gateway_calls_total") == {"no-budget": TAUGHT, "replay": 2}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", [chat, responses, messages])
def test_text_is_replayed(greeted, api, stream):
    assert api(greeted, "Hi", stream)[1:] == ("Hello there.", 0)


def test_a_tool_that_the_policy_does_not_list_is_never_replayed(agent):
    teach(agent, lambda n: agent.ask(f"Refund A{n:02}17", tools=TOOLS["chat"]))
    assert agent.ask("Refund B9917", tools=TOOLS["chat"]).headers["wellworn-reason"] == "no-match"
    agent.admin.set_policy(replayOperations=["refund"])
    assert agent.ask("Refund B9917", tools=TOOLS["chat"]).headers["wellworn-source"] == "replay"


def test_json_keeps_its_order_and_numbers_under_a_prompt_with_a_new_date_and_name(
    agent, gateway_store, agent_of
):
    def ask(asker, day, name):
        system = {"role": "system", "content": f"Today is 2027-03-{day:02}. You are helping {name}."}
        return asker.ask(messages=[system, *user("Label this")], **JSON)

    teach(agent, lambda n: ask(agent, n + 1, "Ada" + "bcdefgh"[n % 7]))
    replayed = ask(agent, 30, "Grace")
    assert replayed.headers["wellworn-source"] == "replay"
    content = replayed.json()["choices"][0]["message"]["content"]
    assert content == '{"zone":"north","amount":1.0,"detail":{"b":"é","a":null}}'


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"model": "other"}, "no-match"),
        ({"temperature": 1.5}, "no-match"),
        ({"user": "ada"}, "no-match"),
        ({"headers": {"wellworn-user": "bob"}}, "no-match"),
        ({"headers": {"wellworn-node-type": "other"}}, "no-match"),
        ({"headers": {"openai-beta": "x=1"}}, "no-match"),
        ({"headers": {"cache-control": "No-Cache"}}, "no-cache"),
        ({"novel": 1}, "unsupported; novel"),
        ({"a\r\nb": 1}, "unsupported; a%0D%0Ab"),
        ({"n": 2}, "unsupported; n"),
        ({"logprobs": True}, "unsupported; logprobs"),
        ({"web_search_options": {}}, "unsupported; web_search_options"),
        ({"tools": [{"type": "custom", "custom": {"name": "f"}}]}, "unsupported; tools[].type"),
    ],
)
def test_another_request_is_not_given_the_answer(greeted, change, reason):
    headers = greeted.ask(**change).headers
    assert (headers["wellworn-source"], headers["wellworn-reason"]) == ("model", reason)
    assert ("wellworn-run-id" in headers) == (not reason.startswith("unsupported"))


def test_a_later_request_may_refer_to_a_replay_that_the_upstream_never_saw(greeted, upstream):
    create = greeted.openai.responses.create
    replay = create(model="m", input="Hi")
    assert replay.usage.total_tokens == 0
    (item,) = replay.output
    for refers in (
        {"previous_response_id": replay.id, "input": "And?"},
        {"input": [*user("Hi"), {"type": "item_reference", "id": item.id}, *user("And?")]},
        {"input": [*user("Hi"), item.model_dump(exclude_none=True), *user("And?")]},
    ):
        assert create(model="m", **refers).output_text == "Seen 2 turns and 0 results."
        assert json.loads(upstream.last[1])["input"][1] == {"role": "assistant", "content": "Hello there."}
    with pytest.raises(
        openai.BadRequestError, match="previous_response_id: is not the id of a stored replay"
    ):
        elsewhere = {"wellworn-namespace": greeted.admin.namespace("shop/dev")}
        create(model="m", input="And?", previous_response_id=replay.id, extra_headers=elsewhere)


def test_a_replay_can_be_judged_at_once_by_the_id_in_its_header(agent):
    teach(agent, lambda _: agent.ask())
    assert "wellworn-run-id" not in agent.ask(headers={"cache-control": "no-store"}).headers
    replayed = agent.ask()
    assert agent.admin.judge(replayed.headers["wellworn-run-id"], REJECT)["accepted"] is False
    assert agent.run(replayed)["copiedCalls"] == 1
    assert agent.ask().headers["wellworn-source"] == "model"


def test_an_audit_goes_upstream_and_a_refusal_fails_it(agent, upstream):
    async def refuse(_, whole, __):
        whole["choices"][0]["message"] |= {"content": None, "refusal": "Hello there."}
        return web.json_response(whole)

    teach(agent, lambda _: agent.ask())
    agent.admin.set_policy(auditRate=1)
    assert agent.ask().headers["wellworn-reason"] == "audit"
    upstream.fault = refuse
    assert agent.run(agent.ask())["output"] is None
    assert (agent.metric("audits"), agent.metric("audits_failed")) == ({None: 2}, {None: 1})


@pytest.mark.parametrize("project", ["other", "shop/dev"])
def test_no_answer_reaches_another_project_or_environment(greeted, upstream, project):
    async def fail(*_):
        return web.Response(status=500)

    upstream.fault = fail
    assert b"Hello there." in greeted.ask().data
    outsider = greeted.admin.with_key(project, ["GATEWAY"]).key
    response = greeted.ask(headers={"authorization": f"Bearer {outsider}"})
    assert (response.status, response.data) == (500, b"")
