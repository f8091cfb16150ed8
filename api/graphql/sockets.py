"""GraphQL over a WebSocket. The key comes with `connection_init`, and is checked again for each operation."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from json import JSONDecodeError
from typing import Any

from graphql import GraphQLError
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket
from strawberry import Schema
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.subscriptions import GRAPHQL_TRANSPORT_WS_PROTOCOL

from wellworn.api.graphql import garbage_collection
from wellworn.api.graphql.context import RequestContext
from wellworn.api.http import bodies, web
from wellworn.api.http.errors import public, refusal
from wellworn.core.errors import WellwornError
from wellworn.graph.access.caller import Caller


@dataclass
class _Connection:
    socket: WebSocket
    connection_params: dict[str, Any] = field(default_factory=dict)

    async def caller(self) -> Caller:
        """A browser cannot set a socket's headers, so it sends them as the payload."""
        given = {name.lower(): value for name, value in self.connection_params.items()}
        authorization = given.get("authorization") or self.socket.headers.get("authorization", "")
        return await web.admit(self.socket, str(authorization))


class _AuthenticatingSchema:
    """Wraps the schema to authenticate each operation, give it its own context, and mask its errors."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    async def stream(self, query: str, context_value: _Connection, **options: Any) -> AsyncGenerator[Any]:
        return self._results(query, context_value, options)

    async def _results(self, query: str, connection: _Connection, options: Any) -> AsyncGenerator[Any]:
        try:
            context = RequestContext(await connection.caller())
        except WellwornError as error:
            yield _with_masked_errors(refusal(error))
            return
        async with aclosing(await self._schema.stream(query, context_value=context, **options)) as results:
            async for result in results:
                yield _with_masked_errors(result)


def _with_masked_errors(result: Any) -> Any:
    result.errors = [_masked(error) for error in result.errors or ()]
    return result


def _masked(error: GraphQLError) -> GraphQLError:
    shown = public(error)
    return GraphQLError(shown["message"], error.nodes, path=error.path, extensions=shown["extensions"])


class Sockets(GraphQL[Any, None]):
    def __init__(self, schema: Schema, origins: list[str]) -> None:
        guarded: Any = _AuthenticatingSchema(schema)
        super().__init__(
            guarded, subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL], allowed_origins=origins
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        socket = WebSocket(scope, receive, send)
        await self.run(socket, context=_Connection(socket), root_value=None)

    async def on_ws_connect(self, context: _Connection) -> dict[str, object]:
        try:
            await context.caller()
        except WellwornError:
            raise ConnectionRejectionError from None
        return {}

    def decode_json(self, data: str | bytes) -> object:
        garbage_collection.count_bytes(len(data))
        with suppress(WellwornError):
            if isinstance(message := bodies.decode(data), Mapping):
                return message
        raise JSONDecodeError("not an object", "", 0)
