"""Gives each request an id, and a line in the log."""

import logging
import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count
from secrets import token_hex
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wellworn.graph.access.caller import Caller

log = logging.getLogger(__name__)

ID_HEADER = "x-request-id"
_HEADER = ID_HEADER.encode()
_VALID_ID = re.compile(rb"[\w.:=/+-]{1,128}")


@dataclass(slots=True)
class Trace:
    id: str
    caller: Caller | None = None
    status: int | None = None
    code: str | None = None
    """The code of the last error that was sent to the caller."""


TRACE: ContextVar[Trace | None] = ContextVar("trace", default=None)


class Traced:
    def __init__(self, app: ASGIApp, failure: Callable[[], ASGIApp]) -> None:
        self._app, self._failure = app, failure
        self._ids = map(f"{token_hex(6)}-%x".encode().__mod__, count(1))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        given = dict(scope["headers"]).get(_HEADER)
        request_id = given if given and _VALID_ID.fullmatch(given) else next(self._ids)
        trace, began = Trace(request_id.decode()), perf_counter()

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                trace.status = message["status"]
                # A call through the gateway keeps the id that its upstream gave it.
                if (upstream_id := dict(message["headers"]).get(_HEADER)) is None:
                    message["headers"] = [*message["headers"], (_HEADER, request_id)]
                elif _VALID_ID.fullmatch(upstream_id):
                    trace.id = upstream_id.decode()
            await send(message)

        token = TRACE.set(trace)
        try:
            await self._app(scope, receive, send_with_id)
        except Exception:
            log.exception("Unexpected error")
            if scope["type"] == "http" and trace.status is None:
                await self._failure()(scope, receive, send_with_id)
        finally:
            if log.isEnabledFor(level := _level(trace)):
                log.log(level, "Request", extra={"facts": _log_fields(scope, trace, perf_counter() - began)})
            TRACE.reset(token)


def _level(trace: Trace) -> int:
    if trace.code in ("INTERNAL", "UNAVAILABLE"):
        return logging.WARNING
    return logging.INFO if trace.code or (trace.caller and trace.caller.written) else logging.DEBUG


def _log_fields(scope: Scope, trace: Trace, seconds: float) -> dict[str, object]:
    """Log the route's pattern. The actual path and query string come from the caller and may hold secrets."""
    return {
        "method": scope.get("method"),
        "route": getattr(scope.get("route"), "path", None),
        "status": trace.status,
        "code": trace.code,
        "keyId": trace.caller and trace.caller.key.id,
        "wrote": trace.caller and list(trace.caller.written),
        "ms": round(seconds * 1000, 1),
    }
