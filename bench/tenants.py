"""The time of a match with many tenants against that with one. The goal is at most 1.2 times.

    uv run python -m bench.tenants [--tenants 1000]

It starts two servers, each with a Neo4j of its own, and asks them in turn so that both meet the same load.
Every tenant has a key, a crystallized template and a promoted pattern, and has accepted a grant from another.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
import urllib3

from bench.speed.timing import medians
from wellworn import Client
from wellworn.cli.server.child import RunningServer, running_server

# Three accepted runs then promote a pattern, and crystallize a template.
POLICY = {
    **{
        "validateProjects": 1,
        "promoteProjects": 1,
        "promoteUses": 2,
        "promoteBound": 0.2,
        "demoteBound": 0.1,
    },
    **{"pairs": 1, "observations": 3, "trust": 0.3, "trustFloor": 0.2, "compression": 100, "auditRate": 0},
}
MATCH = "query($works: JSON!) { matchJson(works: $works) }"
CODE = (
    "class {0}Service:\n    def get(self, id: str) -> dict: ...\n    def delete(self, id: str) -> None: ...\n"
)
MATCHES = 2_400


def question(org: str) -> dict:
    return {"namespace": f"{org}/shop", "nodeType": "faq", "input": {"topic": "returns"}}


def spec(org: str, entity: str = "Order") -> dict:
    return {"namespace": f"{org}/shop", "nodeType": "service", "key": entity, "input": {"name": entity}}


# Each kind of match, with the zone that it must get.
CASES = {
    "replay": (question, "REPLAY"),
    "seed": (spec, "ADAPT"),
    "miss": (lambda org: question(org) | {"nodeType": "other", "input": [1]}, "CREATE"),
}


def found(client: Client, org: str) -> str:
    """Set up one tenant, and return its key."""
    client.set_policy(org, POLICY)
    runs = [{"work": question(org), "thread": f"t{n}", "output": "Within 30 days."} for n in range(3)]
    runs += [
        {"work": spec(org, entity), "files": [{"path": "service.py", "content": CODE.format(entity)}]}
        for entity in ("Cart", "Item", "User")
    ]
    client.record_many(
        run | {"actor": "model", "verdict": {"evaluator": "check", "accepted": True}} for run in runs
    )
    made = client.query("mutation($n: String!) { createKey(namespace: $n, roles: [READ]) { secret } }", n=org)
    return made["createKey"]["secret"]


class Instance:
    def __init__(self, server: RunningServer, tenants: int) -> None:
        self._pool = urllib3.connection_from_url(server.url)
        orgs = [f"org{number}" for number in range(tenants)]
        grant = "mutation($n: String!, $t: String!) { createGrant(namespace: $n, to: $t, level: L1) { id } }"
        with Client(server.url, server.admin_key) as client, ThreadPoolExecutor(4) as pool:
            self.keys = dict(zip(orgs, pool.map(lambda org: found(client, org), orgs), strict=True))
            if tenants > 1:
                list(pool.map(lambda n: client.query(grant, n=orgs[n - 1], t=orgs[n]), range(tenants)))

    def requests(self, case: str, count: int) -> list[tuple[bytes, dict, str]]:
        """Matches by each tenant in turn: the body, the headers, and the zone that the answer must have."""
        work, zone = CASES[case]
        return [
            (
                orjson.dumps({"query": MATCH, "variables": {"works": [work(org)]}}),
                {"authorization": f"Bearer {self.keys[org]}", "content-type": "application/json"},
                zone,
            )
            for org in islice(cycle(self.keys), count)
        ]

    def match(self, request: tuple[bytes, dict, str]) -> None:
        body, headers, zone = request
        answer = self._pool.request("POST", "/graphql", body=body, headers=headers)
        assert orjson.loads(answer.data)["data"]["matchJson"][0]["zone"] == zone, answer.data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tenants", type=int, default=1000)
    tenants = parser.parse_args().tenants
    with ExitStack() as stack:
        homes = [Path(stack.enter_context(TemporaryDirectory())) for _ in range(2)]
        servers = [stack.enter_context(running_server(home)) for home in homes]
        instances = [Instance(server, count) for server, count in zip(servers, (1, tenants), strict=True)]
        print(f"{'median ms':10} {'1 tenant':>10} {f'{tenants:,} tenants':>14} {'ratio':>7}")
        for case in CASES:
            for instance in instances:
                for request in instance.requests(case, max(tenants, 200)):
                    instance.match(request)
            one, many = medians(*((each.match, each.requests(case, MATCHES)) for each in instances))
            print(f"{case:10} {one:10.3f} {many:14.3f} {many / one:7.2f}")


if __name__ == "__main__":
    main()
