"""How many model calls the gateway saves for agents that change nothing but their base URL.

    uv run --group bench python -m bench.gateway_agents support ENVIRONMENTS [--frameworks NAME...] [--requests N]
    uv run --group bench python -m bench.gateway_agents banking77 DATA [--ways NAME...] [--requests N]

`support` runs bench/gateway_support.py in each framework, which it first installs under the folder ENVIRONMENTS.
`banking77` sends that stream as chat requests with a JSON schema, and then through the decorator.
Each starts from empty, with a budget of 2% and no `ignore` list. The model is a script on loopback.
"""

import argparse
import json
import shutil
import subprocess
import time
from pathlib import Path
from secrets import token_hex

import openai

from bench import gateway_support as support
from bench import streams
from bench.gateway_rig import counts, gateway_server, peer_environment, python_environment
from bench.gateway_upstream import StandIn, standing_in
from wellworn import Client, reuse
from wellworn.cli.server.child import RunningServer

BUDGET = 0.02
FRAMEWORKS = ["langchain", "pydantic-ai", "openai-agents", "vercel"]
WAYS = ["gateway", "decorator"]
_PYTHON_PACKAGES = [
    "langchain==1.7.1",
    "langchain-openai==1.8.11",
    "openai-agents==0.30.0",
    "pydantic-ai-slim[openai]==2.85.0",
]
_NODE_PACKAGES = ["ai@6.0.357", "@ai-sdk/openai@3.0.141", "zod@4.7.0"]
_AGENTS = Path(__file__).parent / "gateway_frameworks"
_NO_TRACING = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
}
_MODEL_SECONDS = 0.01


def _command(framework: str, environments: Path) -> list[object]:
    if framework != "vercel":
        return [
            python_environment(environments / "agents", _PYTHON_PACKAGES) / "python",
            _AGENTS / "agent.py",
            framework,
        ]
    folder = environments / "node"
    if not (folder / "node_modules").exists():
        subprocess.run(
            ["npm", "install", "--silent", "--no-audit", "--prefix", folder, *_NODE_PACKAGES], check=True
        )
    return ["node", shutil.copy(_AGENTS / "agent.mjs", folder)]


def _new_project(client: Client) -> tuple[str, str]:
    """An org, and a gateway key for a project in it."""
    org = f"bench{token_hex(4)}"
    client.set_policy(org, {"maxError": BUDGET, "replayOperations": support.READ_ONLY})
    query = "mutation($n: String!) { createKey(namespace: $n, roles: [GATEWAY]) { secret } }"
    return org, client.query(query, n=f"{org}/support")["createKey"]["secret"]


def _wrong_calls(task: dict, made: list) -> int:
    """The scripted model is never wrong, so each is a wrong replay."""
    made = [tuple(call) for call in made]
    first = sorted(made[:2], key=lambda call: call[0], reverse=True)
    second = support.second_call(task["results"]["get_order"])
    return (first != support.first_calls(task["text"])) + (made[2:] != [second])


def run_support(
    server: RunningServer, client: Client, upstream: StandIn, framework: str, given: argparse.Namespace
) -> None:
    upstream.model = model = support.Model(given.seed)
    org, key = _new_project(client)
    environment = peer_environment(OPENAI_BASE_URL=f"{server.url}/v1", OPENAI_API_KEY=key, **_NO_TRACING)
    wrong = effects = 0
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(_command(framework, given.folder), env=environment, **pipes) as agent:
        for number, task in enumerate(support.tasks(given.requests, given.seed)):
            if number == given.requests // 2:
                half = counts(server, "calls", org)
            print(json.dumps(task), file=agent.stdin, flush=True)
            made = json.loads(agent.stdout.readline() or "null")
            if made is None:
                raise SystemExit(f"The {framework} agent failed. Its error is above.")
            wrong += _wrong_calls(task, made)
            effects += sum(name == support.EFFECT for name, _ in made)
    calls = counts(server, "calls", org)
    saved = [f"{part['replay'] / part.total():.1%}" for part in (calls, calls - half)]
    upstream_calls = ", ".join(
        f"{count} {reason}" for reason, count in calls.most_common() if reason != "replay"
    )
    path = upstream.last[0].path
    _row(framework, path, *saved, f"{wrong} of {calls['replay']}", effects - model.effects, upstream_calls)


class _Labeller:
    """The model for Banking77: it gives the current request's label."""

    right, calls = "", 0

    def answer(self) -> dict:
        self.calls += 1
        return {"intent": self.right}


_LABELLER = _Labeller()


def classify(text: str) -> dict:
    time.sleep(_MODEL_SECONDS)
    return _LABELLER.answer()


def run_banking(
    server: RunningServer, client: Client, upstream: StandIn, way: str, given: argparse.Namespace
) -> None:
    runs = streams.public("banking77", given.folder, given.seed)
    labels = sorted({run["output"] for run in runs})
    runs, before, wrong = runs[: given.requests], _LABELLER.calls, 0
    org, key = _new_project(client)
    upstream.model = lambda _: json.dumps(_LABELLER.answer())
    schema = {"type": "object", "properties": {"intent": {"enum": labels}}, "required": ["intent"]}
    vendor = openai.OpenAI(base_url=f"{server.url}/v1", api_key=key)

    def by_gateway(text: str) -> dict:
        answer = vendor.chat.completions.create(
            model="gpt-4o",
            messages=[
                {"role": "system", "content": "Name the customer's intent."},
                {"role": "user", "content": text},
            ],
            response_format={"type": "json_schema", "json_schema": {"name": "intent", "schema": schema}},
        )
        return json.loads(answer.choices[0].message.content)

    options = {"text": "text", "version": "1", "ignore": ["_LABELLER"], "client": client}
    ask = by_gateway if way == "gateway" else reuse(f"{org}/support", max_error=BUDGET, **options)(classify)
    for run in runs:
        _LABELLER.right = run["output"]
        wrong += ask(run["work"]["text"]) != {"intent": run["output"]}
    replays = len(runs) - (_LABELLER.calls - before)
    _row(way, len(runs), f"{replays / len(runs):.1%}", f"{wrong / max(replays, 1):.1%}")


def _row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", choices=["support", "banking77"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--frameworks", nargs="+", choices=FRAMEWORKS, default=FRAMEWORKS)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--requests", type=int, help="default: 1,000, and all of Banking77")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with (
        standing_in(support.Model(given.seed)) as upstream,
        gateway_server(upstream.url) as server,
        Client(*server) as client,
    ):
        upstream.seconds = _MODEL_SECONDS
        if given.work == "support":
            given.requests = given.requests or 1_000
            _row(
                "framework",
                "API",
                "saved",
                "in the second half",
                "wrong replays",
                "effects replayed",
                "went upstream",
            )
            for framework in given.frameworks:
                run_support(server, client, upstream, framework, given)
        else:
            _row("way", "requests", "replayed", "wrong among those")
            for way in given.ways:
                run_banking(server, client, upstream, way, given)


if __name__ == "__main__":
    main()
