"""Where a peer asks for its bundle. The request's signature stands in for a key."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from wellworn.api.http import web
from wellworn.core import limits
from wellworn.graph.sharing import federation


async def bundle(request: Request) -> Response:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.PULL_BYTES:
            break
    return PlainTextResponse(
        await federation.answer_pull(web.store_of(request), body.decode(errors="replace"))
    )
