"""The gateway's time beside that of LiteLLM's proxy, each one process on loopback in front of the same stand-in.

    uv run --group bench python -m bench.gateway_speed ENVIRONMENTS [--calls N]

LiteLLM is first installed under the folder ENVIRONMENTS. It has its in-memory cache, its fastest, and no database.
Wellworn records every call in Neo4j meanwhile. Added time is a median less that of calling the stand-in directly.
"""

import argparse
import asyncio
import json
import multiprocessing
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from secrets import token_hex
from tempfile import TemporaryDirectory

import aiohttp
import urllib3

from bench.gateway_rig import (
    counts,
    gateway_server,
    peer_environment,
    python_environment,
    wait_until_recorded,
)
from bench.gateway_upstream import KEY, Asked, standing_in
from bench.speed.timing import report
from wellworn import Client

_LITELLM = ["litellm[proxy]==1.83.0"]
_TOPICS = [
    "card",
    "transfer",
    "refund",
    "password",
    "statement",
    "address",
    "limit",
    "fee",
    "loan",
    "savings",
]
_KNOWN = [f"I have a question about my {topic}." for topic in _TOPICS]
_PROMPT = "You are the support agent of a bank. Answer briefly, and say where to find more. " * 12
_TAUGHT = 300
_ROUNDS = 3


def _model(asked: Asked) -> str:
    text = asked.texts[0]
    return (
        f"See page {_KNOWN.index(text)} of the help centre."
        if text in _KNOWN
        else f"Ticket {token_hex(6)} is open."
    )


def _serve(pipe: Connection) -> None:
    with standing_in(_model) as upstream, suppress(EOFError):
        pipe.send(upstream.url)
        pipe.recv()


@contextmanager
def _upstream() -> Iterator[str]:
    """In a process of its own, so that it does not wait for the load's interpreter."""
    context = multiprocessing.get_context("spawn")
    near, far = context.Pipe()
    process = context.Process(target=_serve, args=[far], daemon=True)
    process.start()
    with near:
        yield near.recv()
    process.join()


@contextmanager
def _litellm(environments: Path, upstream: str, key: str) -> Iterator[str]:
    program = python_environment(environments / "litellm", _LITELLM) / "litellm"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    model = {"model": "openai/gpt-4o", "api_base": f"{upstream}/v1", "api_key": KEY}
    config = {
        "model_list": [{"model_name": "gpt-4o", "litellm_params": model}],
        # Only a call that asks for the cache uses it, so the others pay nothing for it.
        "litellm_settings": {
            "telemetry": False,
            "cache": True,
            "cache_params": {"type": "local", "mode": "default_off"},
        },
        "general_settings": {"master_key": key},
    }
    quiet = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}
    quiet |= {
        "LITELLM_LOCAL_BLOG_POSTS": "True",
        "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
        "LITELLM_LOG": "ERROR",
        "LITELLM_MODE": "PRODUCTION",
    }
    with TemporaryDirectory() as folder:
        (path := Path(folder, "config.yaml")).write_text(json.dumps(config))
        command = [
            program,
            "--config",
            path,
            "--host",
            "127.0.0.1",
            "--port",
            str(port),
            "--telemetry",
            "False",
        ]
        with subprocess.Popen(
            command, env=peer_environment(**quiet), stdout=subprocess.DEVNULL, cwd=folder
        ) as proxy:
            try:
                while not _answers(f"http://127.0.0.1:{port}/health/liveliness"):
                    if proxy.poll() is not None:
                        raise SystemExit("LiteLLM's proxy did not start. Its error is above.")
                    time.sleep(0.5)
                yield f"http://127.0.0.1:{port}"
            finally:
                proxy.terminate()


def _answers(url: str) -> bool:
    with suppress(urllib3.exceptions.HTTPError):
        return urllib3.request("GET", url, retries=False).status == 200
    return False


@dataclass
class Target:
    url: str
    key: str
    namespace: str = ""

    async def times(self, texts: list[str], clients: int, **fields: object) -> list[tuple[float, bool]]:
        """For each call, the milliseconds to its body's first bytes, and whether it was answered from memory."""
        pending, found = iter(texts), []
        headers = {"authorization": f"Bearer {self.key}", "wellworn-namespace": self.namespace}

        async def client(session: aiohttp.ClientSession) -> None:
            for text in pending:
                messages = [{"role": "system", "content": _PROMPT}, {"role": "user", "content": text}]
                body = {"model": "gpt-4o", "messages": messages, **fields}
                began = time.perf_counter()
                async with session.post(f"{self.url}/v1/chat/completions", json=body) as response:
                    await response.content.readany()
                    taken = (time.perf_counter() - began) * 1000
                    await response.read()
                    response.raise_for_status()
                hit = (
                    response.headers.get("wellworn-source") == "replay"
                    or "x-litellm-cache-key" in response.headers
                )
                found.append((taken, hit))

        async with aiohttp.ClientSession(headers=headers, connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(client(session) for _ in range(clients)))
        return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("environments", type=Path)
    parser.add_argument("--calls", type=int, default=192, help="in each of three rounds, for each figure")
    given, draw, org = parser.parse_args(), Random(0), f"bench{token_hex(4)}"

    def known(count: int) -> list[str]:
        return draw.choices(_KNOWN, k=count)

    def new(count: int) -> list[str]:
        return [
            f"My {draw.choice(_TOPICS)} shows error {draw.getrandbits(32):x} today." for _ in range(count)
        ]

    key = f"sk-{token_hex(12)}"
    with (
        _upstream() as upstream,
        gateway_server(upstream) as server,
        Client(*server) as client,
        _litellm(given.environments, upstream, key) as litellm_url,
    ):
        client.set_policy(f"{org}/budget", {"maxError": 0.02})
        query = "mutation($n: String!) { createKey(namespace: $n, roles: [GATEWAY]) { secret } }"
        own_key = client.query(query, n=org)["createKey"]["secret"]
        direct, litellm = Target(upstream, KEY), Target(litellm_url, key)
        plain, budgeted = (Target(server.url, own_key, f"{org}/{name}") for name in ("plain", "budget"))

        def medians(*contenders: tuple[Target, dict], texts, clients: int, hits: bool) -> list[float]:
            """They take turns, so that a slow spell hits all, and none runs while Wellworn still records."""
            taken: list[list[float]] = [[] for _ in contenders]
            for _ in range(_ROUNDS):
                for own, (target, fields) in zip(taken, contenders, strict=True):
                    found = asyncio.run(target.times(texts(given.calls), clients, **fields))
                    own += [millis for millis, hit in found if hit == hits]
                    if target.namespace:
                        wait_until_recorded(server, org)
            if min(map(len, taken)) < given.calls * _ROUNDS / 2:
                raise SystemExit(
                    f"Too few calls were {'hits' if hits else 'passed through'}: {list(map(len, taken))}"
                )
            return list(map(statistics.median, taken))

        cached = {"cache": {"use-cache": True}}
        asyncio.run(litellm.times(_KNOWN + known(20), 1, **cached))
        for target, texts in ((budgeted, known(_TAUGHT)), (plain, new(20))):
            asyncio.run(target.times(texts, 1))
        wait_until_recorded(server, org)
        print("| work | Wellworn | LiteLLM's proxy | times as fast | goal | |\n|---|---|---|---|---|---|")
        ours, theirs = medians((budgeted, {}), (litellm, cached), texts=known, clients=1, hits=True)
        report("a replay, and a cache hit", f"{ours:.2f} ms", f"{theirs:.2f} ms", theirs / ours, at_least=10)
        for clients in (1, 64):
            for name, fields in (("a call", {}), ("a stream's first chunk", {"stream": True})):
                contenders = [(target, fields) for target in (direct, litellm, plain, budgeted)]
                base, *through = medians(*contenders, texts=new, clients=clients, hits=False)
                theirs, *own = (millis - base for millis in through)
                for mode, ours in zip(("no budget", "a budget"), own, strict=True):
                    work = f"added to {name}, {clients} at once, {mode}"
                    report(work, f"{ours:.2f} ms", f"{theirs:.2f} ms", theirs / max(ours, 0.001), at_least=3)
        print(
            f"\nWellworn's calls: {dict(counts(server, 'calls', org))}; runs: {dict(counts(server, 'runs', org))}"
        )


if __name__ == "__main__":
    main()
