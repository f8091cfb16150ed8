"""The server's peak memory on the largest requests that the limits allow. It needs Linux.

uv run python -m bench.memory [PART OF A NAME...]

Each shape goes to a new server, which records it, records more like it, matches it twice and reads it back.
"""

import json
import os
import re
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import urllib3

from bench import largest
from wellworn.cli.server.child import RunningServer, running_server
from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.sharing.bundle import Bundle
from wellworn.core.sharing.signing import Identity
from wellworn.graph.local import LocalNeo4j
from wellworn.home import read_address

BUDGET = 2**30
# Address space is counted before it is used, so the cap is above the budget. It stops a runaway.
_CAP = 3 * BUDGET
_OUTCOME = "id output steps { args } files { content }"
_DECISION = f"""id lacking replay {{ {_OUTCOME} }} drafts {{ {_OUTCOME} }} precedents {{ input output }}
    scaffold {{ files {{ content }} }} patternSeed {{ signature constraints {{ path }} }}
    explain {{ levels {{ detail }} }}"""
QUERIES = {
    "record": "mutation($v: [RunInput!]!) { record(runs: $v) { impl { id } } }",
    "recordJson": "mutation($v: JSON!) { recordJson(runs: $v, compare: true) }",
    "match": f"query($v: WorkInput!) {{ match(work: $v, mode: DEVELOPMENT) {{ {_DECISION} }} }}",
    "matchMany": f"query($v: [WorkInput!]!) {{ matchMany(works: $v, mode: DEVELOPMENT) {{ {_DECISION} }} }}",
    "matchJson": "query($v: JSON!) { matchJson(works: $v, mode: DEVELOPMENT, explain: true) }",
    "impls": """query($v: String!) {
        impls(namespace: $v, first: 1000) { edges { node { work output steps { result } } } } }""",
    "identity": "query($v: String!) { identity(namespace: $v) }",
    "addPeer": """mutation($v: String!, $key: String!) {
        addPeer(namespace: $v, peer: "giver", publicKey: $key) { name } }""",
    "importBundle": """mutation($v: String!, $bundle: String!) {
        importBundle(namespace: $v, bundle: $bundle) { templates } }""",
}
_FIELDS = ("record", "recordJson", "matchMany", "matchJson", "impls")
# Limits that are found only while a request is worked on. Any other refusal means that a shape is not legal.
_FOUND_LATE = ("The answer would be", "to learn from")

Request = tuple[str, dict[str, Json]]


class Server:
    def __init__(self, running: RunningServer, pid: int) -> None:
        self._running, self.process = running, psutil.Process(pid)

    def post(self, field: str, variables: dict[str, Json]) -> urllib3.BaseHTTPResponse:
        asked = {"query": QUERIES[field], "variables": variables}
        body = json.dumps(asked, ensure_ascii=False, separators=(",", ":")).encode()
        headers = {"authorization": f"Bearer {self._running.admin_key}", "content-type": "application/json"}
        url = f"{self._running.url}/graphql"
        return urllib3.request("POST", url, body=body, headers=headers, timeout=300, retries=False)

    def send(self, field: str, variables: dict[str, Json]) -> str | None:
        """The message of the answer's first error, if it has one."""
        answer = self.post(field, variables)
        return answer.json()["errors"][0]["message"] if b'"errors":[{"message"' in answer.data else None

    def peak(self) -> int:
        """The most bytes that it has had resident."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024


@contextmanager
def measured_server(environment: dict[str, str]) -> Iterator[Server]:
    with TemporaryDirectory() as home, running_server(Path(home), env=environment) as running:
        server = Server(running, int((read_address(Path(home)) or {})["pid"]))
        server.process.rlimit(psutil.RLIMIT_DATA, (_CAP, _CAP))
        yield server


def requests(name: str, fields: Iterable[str]) -> Iterator[Request]:
    """Each field with its variables, in a new org. Each gets other values of the same shape."""
    namespace = f"org{secrets.token_hex(5)}/shop"
    for number, field in enumerate(fields):
        runs = [] if field == "impls" else largest.SHAPES[name](namespace, number)
        items = runs if field.startswith("record") else [run["work"] for run in runs]
        yield field, {"v": namespace if field == "impls" else items[0] if field == "match" else items}


def bundle_requests(server: Server, values: int = limits.BUNDLE_VALUES) -> Iterator[Request]:
    org, giver = f"org{secrets.token_hex(5)}", Identity(secrets.token_bytes(32), "giver")
    yield "addPeer", {"v": org, "key": giver.public_key}
    audience = server.post("identity", {"v": org}).json()["data"]["identity"]
    payload = json.dumps(largest.bundle(values), separators=(",", ":"))
    yield "importBundle", {"v": org, "bundle": giver.sign(Bundle.kind(), audience, payload)}


def _measure(name: str, environment: dict[str, str]) -> bool:
    with measured_server(environment) as server:
        cells, failed = [f"{server.peak() >> 20} MB"], False
        for field, variables in bundle_requests(server) if name == "bundle" else requests(name, _FIELDS):
            began = sum(server.process.cpu_times()[:2])
            try:
                error = server.send(field, variables)
            except urllib3.exceptions.HTTPError:
                print(f"{name}: {'; '.join(cells)}; the server ended or hung at {field}", flush=True)
                return True
            seconds = sum(server.process.cpu_times()[:2]) - began
            cells.append(
                f"{field} {server.peak() >> 20} MB, {seconds:.1f} s" + (f" ({error})" if error else "")
            )
            failed |= bool(error and not any(part in error for part in _FOUND_LATE))
        print(f"{name}: {'; '.join(cells)}", flush=True)
        return failed or server.peak() > BUDGET


def main(parts: list[str]) -> int:
    with ExitStack() as stack:
        prefix = "WELLWORN_TEST_"
        environment = {k.removeprefix(prefix): v for k, v in os.environ.items() if k.startswith(prefix)}
        if not environment:
            db = stack.enter_context(LocalNeo4j(Path(stack.enter_context(TemporaryDirectory()))))
            environment = {"NEO4J_URI": db.uri, "NEO4J_USERNAME": db.username, "NEO4J_PASSWORD": db.password}
        print("The peak at the start; then after each request, with the server's processor time.")
        names = [name for name in (*largest.SHAPES, "bundle") if not parts or any(p in name for p in parts)]
        failed = [name for name in names if _measure(name, environment)]
    print(f"Refused or over {BUDGET >> 20} MB: {', '.join(failed) or 'none'}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
