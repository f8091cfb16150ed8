"""Timing calls side by side, speaking HTTP with little overhead, and printing ratios."""

import asyncio
import json
import statistics
from collections.abc import Callable, Iterable, Sequence
from http.client import HTTPConnection
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

from wellworn.cli.server.child import RunningServer

_ROUNDS = 5


def times(call: Callable[[Any], object], inputs: Iterable[Any]) -> list[float]:
    """Milliseconds for each input."""
    taken = []
    for given in inputs:
        start = perf_counter()
        call(given)
        taken.append((perf_counter() - start) * 1000)
    return taken


def medians(*contenders: tuple[Callable[[Any], object], Sequence[Any]]) -> list[float]:
    """The median milliseconds of each. They take turns, so that a slow spell of the machine hits all.

    The first round warms up and is not counted. No input is used twice.
    """
    taken: list[list[float]] = [[] for _ in contenders]
    for turn in range(_ROUNDS + 1):
        for own, (call, inputs) in zip(taken, contenders, strict=True):
            measured = times(call, inputs[turn :: _ROUNDS + 1])
            own += measured if turn else []
    return list(map(statistics.median, taken))


def p99(taken: Sequence[float]) -> float:
    return statistics.quantiles(taken, n=100)[-1]


def report(
    work: str, ours: str, other: str, ratio: float, *, at_least: float = 0, at_most: float = 0
) -> None:
    goal = f"≥ {at_least:g}" if at_least else f"≤ {at_most:g}" if at_most else ""
    met = "" if not goal else "met" if (ratio >= at_least if at_least else ratio <= at_most) else "**missed**"
    print(f"| {work} | {ours} | {other} | {ratio:.2f} | {goal} | {met} |", flush=True)


def body(query: str, **variables: object) -> bytes:
    return json.dumps({"query": query, "variables": variables}).encode()


EMPTY = body("{ __typename }")
"""Through Strawberry and graphql-core's executor, as on any Strawberry server with its caches on."""


class Http:
    """One kept-alive connection to a server's GraphQL."""

    def __init__(self, server: RunningServer) -> None:
        self._address = urlsplit(server.url)
        self._headers = {"authorization": f"Bearer {server.admin_key}", "content-type": "application/json"}
        self._connection = HTTPConnection(self._address.netloc)
        self._used_at = 0.0

    def __call__(self, request: bytes) -> Any:
        if perf_counter() - self._used_at > 3:  # The server closes an idle connection.
            self._connection.close()
        self._connection.request("POST", "/graphql", request, self._headers)
        answer = json.loads(self._connection.getresponse().read())
        self._used_at = perf_counter()
        if "errors" in answer:
            raise RuntimeError(answer["errors"])
        return next(iter(answer["data"].values()))

    def rate(self, requests: Sequence[bytes], clients: int) -> float:
        """Requests a second, from this many connections at once."""
        head = "POST /graphql HTTP/1.1\r\nhost: bench\r\n" + "".join(
            f"{k}: {v}\r\n" for k, v in self._headers.items()
        )
        pending = iter([f"{head}content-length: {len(r)}\r\n\r\n".encode() + r for r in requests])

        async def client() -> None:
            reader, writer = await asyncio.open_connection(self._address.hostname, self._address.port)
            for request in pending:
                writer.write(request)
                headers = await reader.readuntil(b"\r\n\r\n")
                answer = await reader.readexactly(int(headers.split(b"content-length: ")[1].split(b"\r")[0]))
                if b'"errors"' in answer:
                    raise RuntimeError(answer)
            writer.close()

        async def all_clients() -> float:
            start = perf_counter()
            await asyncio.gather(*(client() for _ in range(clients)))
            return len(requests) / (perf_counter() - start)

        return asyncio.run(all_clients())
