"""What every HTTP route shares: the key, the revision header, and JSON."""

import json
from urllib.parse import parse_qsl, urlencode

import orjson
from starlette.requests import HTTPConnection
from starlette.responses import Response

from wellworn.api.http.errors import STATUS, formatted
from wellworn.api.http.throttle import Throttled
from wellworn.api.http.tracing import TRACE
from wellworn.core.canonical import Json
from wellworn.core.errors import Unauthenticated, WellwornError
from wellworn.graph.access.caller import Caller, authenticate
from wellworn.graph.access.store import Store

REVISION_HEADER = "wellworn-revision"
"""A write's answer names its revisions here. A client that sends them back reads its own writes on any worker."""


def store_of(connection: HTTPConnection) -> Store:
    store: Store = connection.app.state.store
    return store


def bearer(authorization: str) -> str | None:
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


async def caller_of(connection: HTTPConnection) -> Caller:
    headers = connection.headers
    revisions = headers.get(REVISION_HEADER)
    pairs = parse_qsl(revisions) if revisions else ()
    seen = {tenant: int(number) for tenant, number in pairs if number.isdecimal() and len(number) < 19}
    return await admit(connection, headers.get("authorization", ""), seen)


async def admit(connection: HTTPConnection, authorization: str, seen: dict[str, int] | None = None) -> Caller:
    """Check a request's key, and count the request against it."""
    return count_request(connection, await authenticate(store_of(connection), bearer(authorization), seen))


def count_request(connection: HTTPConnection, caller: Caller) -> Caller:
    if trace := TRACE.get():
        trace.caller = caller
    connection.app.state.throttle.count(caller.key.id)
    return caller


def note_revisions(response: Response, caller: Caller) -> None:
    if caller.written:
        response.headers[REVISION_HEADER] = urlencode(caller.written)


def encode(data: Json) -> bytes:
    try:
        return orjson.dumps(data)
    except orjson.JSONEncodeError:  # An integer past 64 bits.
        return json.dumps(data).encode()


def json_response(data: Json, status: int = 200) -> Response:
    return Response(encode(data), status, media_type="application/json")


def error_response(error: WellwornError, status: int | None = None) -> Response:
    response = json_response({"errors": [formatted(error)]}, status or STATUS.get(error.code, 400))
    if isinstance(error, Unauthenticated):
        response.headers["www-authenticate"] = "Bearer"
    elif isinstance(error, Throttled):
        response.status_code = 429
        response.headers["retry-after"] = "1"
    return response
