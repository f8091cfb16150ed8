"""Passes one call to the upstream, and its response back as it arrives."""

import asyncio
import logging
from collections.abc import Callable

import aiohttp
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from wellworn.api.gateway.errors import UpstreamFailed, error_response
from wellworn.api.gateway.redaction import Redactor
from wellworn.api.gateway.upstream import Upstream
from wellworn.core import limits

log = logging.getLogger(__name__)

# These describe the connection, the upstream's own site or the operator's account.
_DROPPED_HEADERS = (
    *(b"connection", b"keep-alive", b"transfer-encoding", b"trailer", b"upgrade", b"proxy-"),
    *(b"content-length", b"content-encoding", b"date", b"server", b"alt-svc", b"strict-transport-security"),
    *(b"set-cookie", b"location", b"www-authenticate", b"access-control-", b"wellworn-"),
    *(b"authorization", b"x-api-key", b"openai-organization", b"openai-project", b"anthropic-organization"),
)


class Relay(Response):
    """`keep` gets the body of a successful response, which is whole unless it is a stream's."""

    def __init__(
        self,
        upstream: Upstream,
        request: Request,
        body: bytes,
        headers: dict[str, str],
        keep: Callable[[bytes, bool], None] | None = None,
        success_headers: dict[str, str] | None = None,
    ) -> None:
        self._upstream, self._request, self._body = upstream, request, body
        self._own, self._success_headers, self._keep = headers, success_headers or {}, keep
        self._started = self._streamed = False
        self._kept: bytearray | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        forwarding = asyncio.create_task(self._forward(send))
        leaving = asyncio.create_task(_disconnect(receive))
        leaving.add_done_callback(lambda _: forwarding.cancel())
        try:
            await asyncio.wait([forwarding])
            if not forwarding.cancelled():
                forwarding.result()
        except (aiohttp.ClientError, TimeoutError) as error:
            # The error's own text may hold the upstream's address or a request's headers.
            log.warning("The upstream call failed: %s", type(error).__name__)
            # Once a response has begun, leaving it unfinished closes the connection, as the upstream did.
            if not self._started:
                response = error_response(_failure(error))
                response.headers.update(self._own)
                await response(scope, receive, send)
        finally:
            leaving.cancel()
            forwarding.cancel()
            # A client may hang up on a stream's last event, before the upstream has closed it.
            if self._keep and self._kept:
                self._keep(bytes(self._kept), self._streamed)

    async def _forward(self, send: Send) -> None:
        async with self._upstream.send(self._request, self._body) as response:
            succeeded = response.status == 200
            self._streamed = response.content_type == "text/event-stream"
            redactor = Redactor(self._upstream.key, failed=not succeeded)
            own = self._own | self._success_headers if succeeded else self._own
            headers = [(name.encode(), value.encode()) for name, value in own.items()] + [
                (name.lower(), redactor.header(value))
                for name, value in response.raw_headers
                if not name.lower().startswith(_DROPPED_HEADERS)
            ]
            body, content = bytearray(), response.content
            while not (self._streamed or content.at_eof() or len(body) > limits.BODY_BYTES):
                body += await content.readany()
            ended = content.at_eof()
            piece = redactor.feed(bytes(body), last=ended)
            if ended:
                headers.append((b"content-length", b"%d" % len(piece)))
            self._started = True
            self._kept = bytearray() if succeeded and self._keep else None
            await send({"type": "http.response.start", "status": response.status, "headers": headers})
            while True:
                self._add_to_kept(piece)
                if piece or ended:
                    await send({"type": "http.response.body", "body": piece, "more_body": not ended})
                if ended:
                    return
                piece = await content.readany()
                piece = redactor.feed(piece, last=(ended := content.at_eof()))

    def _add_to_kept(self, piece: bytes) -> None:
        if self._kept is not None:
            self._kept += piece
            if len(self._kept) > limits.BODY_BYTES:
                self._kept = None


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _failure(error: Exception) -> UpstreamFailed:
    if isinstance(error, TimeoutError):
        return UpstreamFailed("The upstream did not answer in time.", 504)
    if isinstance(error, aiohttp.ClientConnectorError):
        return UpstreamFailed("The upstream cannot be reached. Check its base URL in the server's settings.")
    return UpstreamFailed("The upstream closed the connection before its answer was complete.")
