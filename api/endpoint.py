"""GraphQL over HTTP."""

import json
from typing import Any

from cross_web import HTTPException
from starlette.requests import Request
from starlette.types import Receive, Scope, Send
from strawberry.asgi import GraphQL
from strawberry.http import GraphQLHTTPResponse
from strawberry.types import ExecutionResult

from wellworn.api import web
from wellworn.api.center.routes import graphiql
from wellworn.api.context import Context
from wellworn.api.errors import public
from wellworn.core import limits
from wellworn.core.errors import BadInput, TooLarge, WellwornError


class Endpoint(GraphQL[Context, None]):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, _limited(receive))
        if _wants_page(request):
            await graphiql()(scope, receive, send)
            return
        try:
            context = Context(await web.caller_of(request))
            response = await self.run(request, context=context, root_value=None)
            web.note_revisions(response, context.caller)
        except WellwornError as error:
            response = web.error_response(error)
        except HTTPException as error:
            response = web.error_response(BadInput(error.reason), error.status_code)
        await response(scope, receive, send)

    def decode_json(self, data: str | bytes) -> Any:
        try:
            decoded = json.loads(data)
        except RecursionError:
            raise TooLarge(f"The request's JSON nests deeper than {limits.JSON_DEPTH}.") from None
        except ValueError as error:
            raise BadInput(f"The request is not valid JSON: {error}") from None
        if not isinstance(decoded, dict | None):
            raise BadInput('The request must be a JSON object, such as {"query": "{ __typename }"}.')
        return decoded or {}

    def encode_json(self, data: object) -> bytes:
        return web.encode(data)

    async def process_result(self, request: Request, result: ExecutionResult) -> GraphQLHTTPResponse:
        if not result.errors:
            return {"data": result.data}
        executed = result.data is not None or any(error.path for error in result.errors)
        response: GraphQLHTTPResponse = {"data": result.data} if executed else {}
        response["errors"] = [public(error) for error in result.errors]
        return response


def _wants_page(request: Request) -> bool:
    return (
        request.method == "GET"
        and "text/html" in request.headers.get("accept", "")
        and "query" not in request.query_params
    )


def _limited(receive: Receive) -> Receive:
    """Stop reading a body as soon as it passes the limit."""
    size = 0

    async def limited() -> Any:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limits.BODY_BYTES:
            raise TooLarge(
                f"The request is larger than {limits.BODY_BYTES // 2**20} MB. Send smaller batches."
            )
        return message

    return limited
