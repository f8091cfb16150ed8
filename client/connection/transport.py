"""Sync and async HTTP. Both have async methods, so that the code that calls them is written once.

The sync transport never suspends, so `run_sync` can run a coroutine that uses it without an event loop.
Each library is imported on first use, to keep `import wellworn` light.
"""

import os
import time
from collections.abc import AsyncGenerator, Coroutine, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from aiohttp import ClientSession
    from urllib3 import HTTPConnectionPool

T = TypeVar("T")
_CONNECTIONS = 64
_HEADER_BYTES = 2**17
"""Enough for the revision header of a batch in which every run has its own tenant."""


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Transport(Protocol):
    async def send(self, url: str, body: bytes | None, headers: dict[str, str], seconds: float) -> Response:
        """POST the body or, without one, GET. Follows no redirect. Fails with an OSError."""

    async def sleep(self, seconds: float) -> None: ...

    async def close(self) -> None: ...


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as stop:
        result: T = stop.value
        return result
    except RuntimeError as error:
        if error.args != ("coroutine raised StopIteration",) or error.__cause__ is None:
            raise
        raise error.__cause__ from None  # The caller's StopIteration, which Python wrapped.
    coroutine.close()
    raise RuntimeError("Blocking code awaited something that needs an event loop.")


class SyncTransport:
    def __init__(self) -> None:
        self._pools: dict[tuple[int, str], tuple[HTTPConnectionPool, str]] = {}
        """By process id and URL: a forked child must not use its parent's sockets."""

    async def send(self, url: str, body: bytes | None, headers: dict[str, str], seconds: float) -> Response:
        import urllib3

        pools, pool_key = self._pools, (os.getpid(), url)
        if pool_key not in pools:
            opened = urllib3.connection_from_url(url, maxsize=_CONNECTIONS, retries=False)
            pools.setdefault(pool_key, (opened, urllib3.util.parse_url(url).request_uri))
        pool, path = pools[pool_key]
        method, timeout = "POST" if body else "GET", urllib3.Timeout(total=seconds)
        try:
            answer = pool.urlopen(method, path, body, headers, redirect=False, timeout=timeout)
        except urllib3.exceptions.NewConnectionError as error:
            raise ConnectionRefusedError(str(error.__cause__ or error)) from None
        except urllib3.exceptions.TimeoutError:
            raise TimeoutError from None
        except urllib3.exceptions.HTTPError as error:
            raise ConnectionError(str(error)) from None
        return Response(answer.status, answer.headers, answer.data)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def close(self) -> None:
        """A pool closes its sockets once nothing refers to it, so requests in flight may end first."""
        self._pools = {}


class AsyncTransport:
    def __init__(self) -> None:
        self._sessions: dict[AbstractEventLoop, tuple[ClientSession, AsyncGenerator[ClientSession]]] = {}

    async def _lifetime(self, loop: "AbstractEventLoop") -> "AsyncGenerator[ClientSession]":
        """An event loop closes its async generators at shutdown, which closes a session left open."""
        import aiohttp

        connector = aiohttp.TCPConnector(limit=_CONNECTIONS)
        async with aiohttp.ClientSession(connector=connector, max_field_size=_HEADER_BYTES) as session:
            try:
                yield session
            finally:
                self._sessions.pop(loop, None)

    async def send(self, url: str, body: bytes | None, headers: dict[str, str], seconds: float) -> Response:
        import asyncio

        import aiohttp

        loop = asyncio.get_running_loop()
        if loop not in self._sessions:
            lifetime = self._lifetime(loop)
            self._sessions[loop] = await anext(lifetime), lifetime
        method, timeout = "POST" if body else "GET", aiohttp.ClientTimeout(total=seconds)
        try:
            async with self._sessions[loop][0].request(
                method, url, data=body, headers=headers, timeout=timeout, allow_redirects=False
            ) as answer:
                return Response(answer.status, answer.headers, await answer.read())
        except TimeoutError:
            raise
        except aiohttp.ClientConnectorError as error:
            raise ConnectionRefusedError(str(error.os_error)) from None
        except aiohttp.ClientError as error:
            raise ConnectionError(str(error)) from None

    async def sleep(self, seconds: float) -> None:
        import asyncio

        await asyncio.sleep(seconds)

    async def close(self) -> None:
        import asyncio

        if opened := self._sessions.get(asyncio.get_running_loop()):
            await opened[1].aclose()
