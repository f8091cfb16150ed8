"""The two clients. Each may be shared by threads, tasks and forked processes."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from wellworn.connection.address import AddressResolver
from wellworn.connection.operations import Operations
from wellworn.connection.requester import Requester, ServerState
from wellworn.connection.transport import AsyncTransport, SyncTransport, run_sync

P = ParamSpec("P")
T = TypeVar("T")
TIMEOUT_SECONDS = 120.0


class AsyncClient(Operations):
    """`Client`, for asyncio."""

    def __init__(
        self, url: str | None = None, key: str | None = None, timeout: float = TIMEOUT_SECONDS
    ) -> None:
        super().__init__(Requester(ServerState(AddressResolver(url, key)), AsyncTransport(), timeout))

    @property
    def url(self) -> str:
        return self._requester.server.resolver.find().url

    async def close(self) -> None:
        await self._requester.transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _blocking(
    operation: Callable[Concatenate[Operations, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Client", P], T]:
    @wraps(operation)
    def method(client: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return run_sync(operation(client._operations, *args, **kwargs))

    return method


class Client:
    """A client of a Wellworn server.

    `url` and `key` default to WELLWORN_URL and WELLWORN_API_KEY, and then to the server that runs in
    this machine's home folder. `timeout` bounds each request with its retries, in seconds.
    """

    def __init__(
        self, url: str | None = None, key: str | None = None, timeout: float = TIMEOUT_SECONDS
    ) -> None:
        self._requester = Requester(ServerState(AddressResolver(url, key)), SyncTransport(), timeout)
        self._operations = Operations(self._requester)

    query = _blocking(Operations.query)
    match = _blocking(Operations.match)
    match_many = _blocking(Operations.match_many)
    record = _blocking(Operations.record)
    record_many = _blocking(Operations.record_many)
    report_same = _blocking(Operations.report_same)
    savings = _blocking(Operations.savings)
    node_types = _blocking(Operations.node_types)
    judge = _blocking(Operations.judge)
    judge_many = _blocking(Operations.judge_many)
    lineage = _blocking(Operations.lineage)
    recall = _blocking(Operations.recall)
    recall_named = _blocking(Operations.recall_named)
    artifacts = _blocking(Operations.artifacts)
    erase = _blocking(Operations.erase)
    erase_namespace = _blocking(Operations.erase_namespace)
    prune = _blocking(Operations.prune)
    undo_recall = _blocking(Operations.undo_recall)
    policy = _blocking(Operations.policy)
    set_policy = _blocking(Operations.set_policy)
    trust = _blocking(Operations.trust)
    health = _blocking(Operations.health)

    @property
    def url(self) -> str:
        return self._requester.server.resolver.find().url

    def close(self) -> None:
        run_sync(self._requester.transport.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
