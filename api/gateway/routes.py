"""The routes under /v1."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wellworn.api.gateway.errors import error_response
from wellworn.api.gateway.formats.api_format import ApiFormat
from wellworn.api.gateway.formats.chat import ChatCompletions
from wellworn.api.gateway.formats.messages import Messages
from wellworn.api.gateway.formats.responses import Responses
from wellworn.api.gateway.model_call import ModelCall
from wellworn.api.gateway.relay import Relay
from wellworn.api.gateway.state import Gateway
from wellworn.api.http import bodies, web
from wellworn.core import limits
from wellworn.core.errors import NotFound, TooLarge, WellwornError
from wellworn.graph.access.caller import Caller
from wellworn.graph.operations.gateway.lookup import namespace_for

_APIS = (ChatCompletions(), Responses(), Messages())
# An agent has one base URL for all its calls. These read nothing that another caller left with the vendor.
_ONLY_PASSED = (
    ("POST", "/v1/embeddings", "openai"),
    ("POST", "/v1/messages/count_tokens", "anthropic"),
    ("GET", "/v1/models", None),
)


async def _admit(request: Request) -> tuple[Gateway, Caller, str]:
    gateway: Gateway = request.app.state.gateway
    # Anthropic's SDK sends its key in a header of its own.
    secret = request.headers.get("x-api-key") or web.bearer(request.headers.get("authorization", ""))
    caller = web.count_request(request, await gateway.lookup.authenticate(secret))
    return gateway, caller, namespace_for(caller, request.headers.get("wellworn-namespace"))


async def _body(request: Request) -> bytes:
    try:
        return await bodies.read(request, limits.GATEWAY_BODY_BYTES)
    except TooLarge:
        raise TooLarge(f"The request is larger than {limits.GATEWAY_BODY_BYTES >> 20} MB.") from None


def _route(method: str, path: str, vendor: str | None, api: ApiFormat | None = None) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            gateway, caller, namespace = await _admit(request)
            upstream = gateway.upstream(
                vendor or ("anthropic" if "anthropic-version" in request.headers else "openai")
            )
            body = await _body(request)
            if api is None:
                return Relay(upstream, request, body, {"wellworn-source": "model"})
            return await ModelCall(gateway, api, upstream, request, caller, namespace).respond(body)
        except WellwornError as error:
            return error_response(error)

    return Route(path, endpoint, methods=[method])


async def _not_served(request: Request) -> Response:
    served = ", ".join(f"{min(route.methods or ())} {route.path}" for route in ROUTES[:-1])
    try:
        await _admit(request)
        raise NotFound(f"The gateway serves only {served}. Send other calls to the vendor.")
    except WellwornError as error:
        return error_response(error)


ROUTES: list[Route] = [
    *(_route("POST", api.path, api.vendor, api) for api in _APIS),
    *(_route(*passed) for passed in _ONLY_PASSED),
    Route("/v1/{path:path}", _not_served, methods=["GET", "POST", "DELETE"]),
]
