"""A model vendor's server, as the operator named it. A request has no say in its address or its key."""

from contextlib import AbstractAsyncContextManager
from io import BytesIO
from urllib.request import getproxies, proxy_bypass

import aiohttp
from starlette.requests import Request
from yarl import URL

from wellworn.graph.settings import Settings

_FORWARDED = (b"accept", b"user-agent", b"anthropic-version", b"anthropic-beta", b"openai-beta")
_WRITTEN_AT_ONCE = 2**19
_CONNECT_SECONDS = 10
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def new_session(settings: Settings) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),  # Or one caller's cookies would go out with another's call.
        timeout=aiohttp.ClientTimeout(connect=_CONNECT_SECONDS, sock_read=settings.gateway_timeout_seconds),
    )


class Upstream:
    def __init__(self, session: aiohttp.ClientSession, vendor: str, base_url: str, key: str) -> None:
        self.url, self.key = base_url, key
        self._session, self._base = session, URL(base_url)
        # As in the vendors' SDKs, OpenAI's base URL ends with the version and Anthropic's does not.
        root = self._base.path.rstrip("/")
        self._root = root if vendor == "openai" else root.removesuffix("/v1") + "/v1"
        # A compressor on the way would hold back a stream's events.
        self._headers = {"content-type": "application/json", "accept-encoding": "identity"}
        if key:
            self._headers |= {"authorization": f"Bearer {key}"} if vendor == "openai" else {"x-api-key": key}
        host = self._base.host or ""
        self._proxy = None if host in _LOOPBACK or proxy_bypass(host) else getproxies().get(self._base.scheme)

    def send(self, request: Request, body: bytes) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        url = self._base.with_path(
            self._root + request.scope["route"].path.removeprefix("/v1"), keep_query=True
        )
        if request.scope["query_string"] == b"beta=true":
            url = url.update_query(beta="true")
        given = [(k.decode(), v.decode("latin-1")) for k, v in request.scope["headers"] if k in _FORWARDED]
        return self._session.request(
            request.method,
            url,
            data=BytesIO(body) if len(body) > _WRITTEN_AT_ONCE else body or None,
            headers=[*given, *self._headers.items()],
            proxy=self._proxy,
            allow_redirects=False,
        )
