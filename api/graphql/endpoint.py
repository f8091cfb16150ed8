"""GraphQL over HTTP."""

import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

from cross_web import AsyncHTTPRequestAdapter, HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send
from strawberry.asgi import GraphQL
from strawberry.http import GraphQLHTTPResponse
from strawberry.schema.exceptions import InvalidOperationTypeError
from strawberry.types import ExecutionResult

from wellworn.api.center.routes import graphiql
from wellworn.api.graphql import garbage_collection
from wellworn.api.graphql.context import RequestContext
from wellworn.api.http import bodies, web
from wellworn.api.http.errors import NeedsStream, public
from wellworn.core.errors import BadInput, WellwornError

_NOT_RUN = 422
"""A placeholder status for an operation that never ran. `_set_status_and_type` replaces it."""
_JSON = "application/json; charset=utf-8"
_GRAPHQL = "application/graphql-response+json"
_GRAPHQL_JSON = f"{_GRAPHQL}; charset=utf-8"


class Endpoint(GraphQL[RequestContext, None]):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, body := bodies.LimitedBody(receive))
        accept = request.headers.get("accept", "")
        if "text/html" in accept and request.method == "GET" and "query" not in request.query_params:
            await graphiql()(scope, receive, send)
            return
        try:
            context = RequestContext(await web.caller_of(request))
            response = await self.run(request, context=context, root_value=None)
            garbage_collection.count_bytes(body.size + int(response.headers.get("content-length", 0)))
            web.note_revisions(response, context.caller)
        except WellwornError as error:
            response = web.error_response(error)
        except HTTPException as error:
            response = _http_error_response(error)
        except ClientDisconnect:
            response = web.error_response(BadInput(bodies.CUT_SHORT))
        if response.media_type == "application/json":
            _set_status_and_type(response, accept)
        await response(scope, receive, send)

    async def execute_operation(self, *, request: Request, request_data: Any, **options: Any) -> Any:  # type: ignore[override]
        """Stream only a subscription, unless the client accepts no JSON. Clients such as urql list both."""
        execute = partial(super().execute_operation, request=request, **options)
        if request_data.protocol != "http" and _accepts_json(request.headers.get("accept", "")):
            with suppress(NeedsStream):
                return await execute(request_data=replace(request_data, protocol="http"))
        return await execute(request_data=request_data)

    def decode_json(self, data: str | bytes) -> Any:
        decoded = bodies.decode(data)
        if not isinstance(decoded, dict | None):
            raise BadInput('The request must be a JSON object, such as {"query": "{ __typename }"}.')
        return decoded or {}

    async def parse_http_body(self, request: AsyncHTTPRequestAdapter) -> Any:
        asked: Any = await super().parse_http_body(request)
        if not isinstance(asked.operation_name, str | None):
            raise BadInput("operationName: must be a string or null", field="operationName")
        return asked

    def create_response(self, response_data: Any, sub_response: Response) -> Response:
        return web.json_response(response_data, 200 if "data" in response_data else _NOT_RUN)

    async def create_streaming_response(
        self,
        request: Any,
        stream: Callable[[], AsyncIterator[str]],
        sub_response: Response,
        headers: Mapping[str, str],
    ) -> Response:
        """End the lines of server-sent events with LF. CRLF is as valid, but urql finds no event in it."""

        async def with_line_feeds() -> AsyncIterator[str]:
            async with aclosing(cast(AsyncGenerator[str], stream())) as events:
                async for event in events:
                    yield event.replace("\r\n", "\n")

        return await super().create_streaming_response(request, with_line_feeds, sub_response, headers)

    def encode_json(self, data: object) -> bytes:
        return web.encode(data)

    async def process_result(self, request: Request, result: ExecutionResult) -> GraphQLHTTPResponse:
        if not result.errors:
            return {"data": result.data}
        executed = result.data is not None or any(error.path for error in result.errors)
        response: GraphQLHTTPResponse = {"data": result.data} if executed else {}
        response["errors"] = [public(error) for error in result.errors]
        return response


def _accepts_json(accept: str) -> bool:
    return any(
        _accept_quality(accept, kind) for kind in (_GRAPHQL, "application/json", "application/*", "*/*")
    )


def _http_error_response(error: HTTPException) -> Response:
    if error.reason == "Unsupported content type":
        return web.error_response(BadInput("Send the header `Content-Type: application/json`."), 415)
    by_get = isinstance(error.__cause__, InvalidOperationTypeError)
    response = web.error_response(BadInput(error.reason), 405 if by_get else error.status_code)
    if response.status_code == 405:
        response.headers["allow"] = "POST" if by_get else "GET, POST"
    return response


def _set_status_and_type(response: Response, accept: str) -> None:
    """Under plain JSON, a well-formed request gets 200 even if its operation could not begin."""
    modern = _GRAPHQL in accept and _accept_quality(accept, _GRAPHQL) >= max(
        _accept_quality(accept, "application/json"), 0.001
    )
    if response.status_code == _NOT_RUN:
        response.status_code = 400 if modern else 200
    response.headers["content-type"] = _GRAPHQL_JSON if modern else _JSON


def _accept_quality(accept: str, media_type: str) -> float:
    found = re.search(rf"{re.escape(media_type)}(?:[^,]*?;\s*q=(\d(?:\.\d*)?))?", accept)
    return float(found[1] or 1) if found else 0
