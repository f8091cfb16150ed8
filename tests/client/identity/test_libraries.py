"""The real SDKs and Jinja, against a stand-in for the models' servers."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from uuid import uuid4

import jinja2
import openai
import pytest

import wellworn
from tests.client.calls import anything
from tests.client.support import bind, defined, digest, run, work, wrap
from wellworn.identity.digests import NotReusable

TICKET = {"id": "call_center_7"}


def response_to(path):
    new, created = uuid4().hex, int(uuid4()) % 10**9
    if path.endswith("/messages"):
        content = [{"type": "tool_use", "id": f"toolu_{new}", "name": "close", "input": TICKET}]
        usage = {"input_tokens": 4, "cache_read_input_tokens": 5, "output_tokens": 3}
        return {
            "id": f"msg_{new}",
            "type": "message",
            "role": "assistant",
            "content": content,
            "usage": usage,
        }
    if path.endswith("/responses"):
        output = [{"type": "message", "id": f"msg_{new}", "content": [{"type": "output_text", "text": "Hi"}]}]
        usage = {
            "input_tokens": 9,
            "output_tokens": 3,
            "output_tokens_details": {"reasoning_tokens": created},
        }
        return {"id": f"resp_{new}", "created_at": created + 0.5, "output": output, "usage": usage}
    calls = [{"id": f"call_{new}", "type": "function", "function": {"name": "close", "arguments": "{}"}}]
    choices = [{"index": 0, "message": {"role": "assistant", "content": "Hi", "tool_calls": calls}}]
    usage = {"prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 12}
    return {"id": f"chatcmpl-{new}", "created": created, "choices": choices, "usage": usage}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        body = json.dumps(response_to(self.path)).encode()
        self.send_response_only(200)
        for header in ("x-request-id", "request-id", "set-cookie"):
            self.send_header(header, f"r={uuid4().hex}")
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture(scope="module")
def model_url():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


CHAT = "chat.completions.create(model='m', messages=[{'role': 'user', 'content': question}])"
MESSAGES = "messages.create(model='m', max_tokens=9, messages=[{'role': 'user', 'content': question}])"
RESPONSES = "responses.create(model='m', input=question)"
CALLS = [("OpenAI", CHAT), ("OpenAI", RESPONSES), ("Anthropic", MESSAGES)]
ASYNC_CALLS = [("AsyncOpenAI", CHAT), ("AsyncAnthropic", MESSAGES)]


def program(kind, call, url, options="", *, method=False):
    define, wait = ("async def", "await") if "Async" in kind else ("def", "")
    return f"""
from {kind.removeprefix("Async").lower()} import {kind}
client = {kind}(api_key="sk-secret", base_url="{url}", {options})
class Bot:
    def __init__(self):
        self.client = client
    {define} ask(self, question):
        return {wait} self.client.{call}
{define} ask(question):
    return {wait} client.{call}
f = {"Bot().ask" if method else "ask"}
"""


@pytest.mark.parametrize("method", [False, True])
@pytest.mark.parametrize("kind, call", CALLS + ASYNC_CALLS)
async def test_a_models_client_needs_no_option_and_keeps_its_identity(model_url, kind, call, method):
    wrapped = wrap(f := defined(program(kind, call, model_url, method=method)))
    before = work(wrapped, "Hi")
    for _ in range(2):
        await f("Hi") if "Async" in kind else f("Hi")
    assert before == work(wrapped, "Hi") == work(wrap(f), "Hi")
    assert b"sk-secret" not in before
    client = f.__globals__["client"]
    client.api_key = "sk-rotated"
    assert work(wrapped, "Hi") == before
    client.base_url = f"{model_url}/other"
    assert work(wrapped, "Hi") != before
    await client.close() if "Async" in kind else client.close()


def test_and_keeps_it_in_another_process(model_url):
    programs = [program(*pair, model_url) for pair in (CALLS[0], ASYNC_CALLS[1])]
    script = f"from tests.client.support import *; print(*(digest(defined(p)) for p in {programs!r}))"
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
    assert printed.split() == [digest(defined(text)) for text in programs]


def test_the_openai_module_serves_as_a_client_from_its_first_call(model_url, monkeypatch):
    monkeypatch.setattr(openai, "api_key", "sk-secret")
    monkeypatch.setattr(openai, "base_url", f"{model_url}/")
    wrapped = wrap(defined(f"import openai\ndef f(question): return openai.{CHAT}"))
    before = work(wrapped, "Hi")
    run(wrapped, "Hi")
    monkeypatch.setattr(openai, "base_url", f"{model_url}/other/")
    assert work(wrapped, "Hi") != before


def test_a_clients_settings_count(model_url):
    settings = [
        "",
        "max_retries=7",
        "default_headers={'x-beta': '1'}",
        "default_query={'v': 2}",
        "project='p'",
    ]
    assert len({digest(defined(program("OpenAI", CHAT, model_url, text))) for text in settings}) == len(
        settings
    )


def test_the_warning_names_the_counter_and_not_the_client(model_url):
    text = program("OpenAI", CHAT, model_url).replace("return  client", "calls.append(1); return client")
    with pytest.raises(NotReusable, match="name `calls` in"):
        run(wrap(defined(f"calls = []\n{text}")), "Hi")


@pytest.mark.parametrize("kind, call", CALLS)
def test_a_response_is_stored_without_what_belongs_to_one_call(model_url, kind, call):
    wrapped = wrap(f := defined(program(kind, call, model_url)))
    first, second = f("Hi"), f("Hi")
    stored, usage = wrapped.encode_result(first, wrapped.work(bind(wrapped, "Hi")))
    assert stored == wrapped.encode_result(second, {})[0]
    outcome = SimpleNamespace(steps=[], complete=True, files=[], **stored)
    hits = [wrapped.decode_result(outcome, validate=False) for _ in range(2)]
    assert [type(hit) for hit in hits] == [type(first)] * 2
    assert len({response.id for response in (first, second, *hits)}) == 4
    assert usage == wrapped.encode_result(first.to_dict(), {})[1] == wellworn.Usage(9, 3)
    assert wrapped.encode_result(hits[0], {})[1] == wellworn.Usage(0, 0)
    assert hits[0]._request_id is None
    assert kind == "OpenAI" or hits[0].content[0].input == TICKET


@pytest.mark.parametrize("kind, call", CALLS + ASYNC_CALLS)
async def test_a_response_replays_with_a_new_id_and_no_tokens(
    model_url, reuse, eager, usage, caplog, kind, call
):
    ask = reuse(verify=anything)(f := defined(program(kind, call, model_url)))
    replies, sources = [], []
    for _ in range(4):
        replies.append(await ask("Hi") if "Async" in kind else ask("Hi"))
        sources.append(wellworn.last().source)
    assert (sources, caplog.messages) == (["function", "function", "replay", "replay"], [])
    assert (len({reply.id for reply in replies}), len(set(map(type, replies)))) == (4, 1)
    tokens = [
        reply.usage.completion_tokens if call == CHAT else reply.usage.output_tokens for reply in replies
    ]
    assert (tokens, usage()) == ([3, 3, 0, 0], wellworn.Usage(18, 6))
    await f.__globals__["client"].close() if "Async" in kind else f.__globals__["client"].close()


@pytest.mark.parametrize(
    "template",
    [
        lambda text: jinja2.Template(text),
        lambda text: jinja2.Template(f"{{% block a %}}{text}{{% endblock %}}"),
        lambda text: jinja2.Environment().from_string("{{ a }}", globals={"a": text}),
        lambda text: jinja2.Environment(loader=jinja2.DictLoader({"a": text})).from_string(
            "{% include 'a' %}"
        ),
    ],
)
def test_a_jinja_template_counts_by_what_it_says(template):
    def rendering(template):
        return wrap(lambda name: template.render(name=name))

    wrapped = rendering(template("Hi"))
    before = work(wrapped, "Ada")
    run(wrapped, "Ada")
    assert before == work(rendering(template("Hi")), "Ada") != work(rendering(template("Ho")), "Ada")


def test_so_does_a_file_that_an_environment_loads(tmp_path):
    (path := tmp_path / "reply.j2").write_text("Hi")
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(tmp_path))
    wrapped = wrap(lambda name: environment.get_template("reply.j2").render())
    before = work(wrapped, "Ada")
    run(wrapped, "Ada")
    path.write_text("Ho")
    os.utime(path, (1, 1))
    assert work(wrapped, "Ada") != before
