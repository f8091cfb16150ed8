"""The first write of each kind after `/healthz` turns 200, against a warm one: `uv run python -m bench.first_write`.

The server and its Neo4j are new. Each round makes the same writes for a new org, and the first round is compared with
the median of the others. The goal is under 5 times.
"""

import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from wellworn import Client
from wellworn.cli.server.child import running_server

ROUNDS = 8
ACCEPT = {"evaluator": "checker", "accepted": True}
CODE = "class {0}Service:\n    def get(self, key: str) -> dict: ...\n    def delete(self, key: str) -> None: ...\n"


def writes(client, org):
    """Yields the name of each kind of write, and a function that makes it."""

    def run(node_type, work, **fields):
        work = {"namespace": f"{org}/shop", "nodeType": node_type, **work}
        return {"work": work, "actor": "model", **fields}

    def ticket(number, **fields):
        text = f"Where is my order {number} of {org}?"
        return run("triage", {"text": text}, output={"queue": "shipping", "order": str(number)}, **fields)

    def service(name, **fields):
        files = [{"path": f"{name.lower()}.py", "content": CODE.format(name)}]
        return run("service", {"input": {"name": name}}, files=files, verdict=ACCEPT, **fields)

    def following(made):
        decision = client.match(made["work"])
        return made | {"followed": [(decision.drafts or [decision])[0].id]}

    recorded = []
    yield "a model call, with no verdict", lambda: recorded.append(client.record(ticket(1001)))
    yield "a verdict on it", lambda: client.judge(recorded[0].impl.id, ACCEPT)
    yield "an accepted run", lambda: client.record(ticket(1002, verdict=ACCEPT))
    drafted = following(ticket(1003, verdict=ACCEPT))
    yield "a run that took a draft", lambda: client.record(drafted)
    yield "a rejection", lambda: client.judge(recorded[0].impl.id, ACCEPT | {"accepted": False})
    steps = [{"op": "find", "primitive": "GET", "args": {"user": "ada"}, "result": {"order": "A17"}}]
    thread = run("agent", {"input": {"user": "ada"}}, steps=steps, output="A17 is on its way", thread="t1")
    yield "an agent's thread", lambda: client.record(thread)
    yield "code", lambda: client.record(service("Invoice"))
    seeded = following(service("Order"))
    yield "code from a seed", lambda: client.record(seeded)
    yield "a batch of 20", lambda: client.record_many([ticket(2000 + n) for n in range(20)])


def main():
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        with running_server(Path(home)):
            pass  # The first start also creates the store and its indexes.
        began = time.perf_counter()
        with running_server(Path(home)) as server, Client(*server, timeout=120) as client:
            print(f"/healthz turned 200 after {time.perf_counter() - began:.1f} s")
            for number in range(ROUNDS):
                for name, write in writes(client, f"org{number}"):
                    began = time.perf_counter()
                    write()
                    seconds[name].append(time.perf_counter() - began)
    print(f"{'':32}{'first, ms':>10}{'warm, ms':>10}{'ratio':>8}")
    for name, (first, *later) in seconds.items():
        print(f"{name:32}{first * 1000:10.0f}{median(later) * 1000:10.0f}{first / median(later):8.1f}")


if __name__ == "__main__":
    main()
