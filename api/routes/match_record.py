"""POST /api/match and /api/record: `matchJson` and `recordJson` without GraphQL, for the SDK."""

from collections.abc import Awaitable, Callable

from pydantic import StrictBool, StrictFloat
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wellworn.api import match_record
from wellworn.api.graphql.scalars import Mode
from wellworn.api.http import bodies, web
from wellworn.core.canonical import Json
from wellworn.core.model import Model
from wellworn.graph.access.caller import Caller
from wellworn.graph.operations.admin import audit


class _MatchRequest(Model):
    works: Json
    mode: Mode = Mode.PRODUCTION
    explain: StrictBool = False
    max_error: StrictFloat | None = None


class _RecordRequest(Model):
    runs: Json
    compare: StrictBool = False


async def _match(caller: Caller, body: Json) -> Json:
    asked = _MatchRequest.parse(body)
    return await match_record.match_json(
        caller, asked.works, asked.mode, asked.max_error, explain=asked.explain
    )


async def _record(caller: Caller, body: Json) -> Json:
    asked = _RecordRequest.parse(body)
    async with audit.action(caller, "recordJson", {"compare": asked.compare}):
        return await match_record.record_json(caller, asked.runs, compare=asked.compare)


def _route(path: str, operation: Callable[[Caller, Json], Awaitable[Json]]) -> Route:
    async def endpoint(request: Request) -> Response:
        caller = await web.caller_of(request)
        response = web.json_response(
            {"data": await operation(caller, bodies.decode(await bodies.read(request)))}
        )
        web.note_revisions(response, caller)
        return response

    return Route(path, endpoint, methods=["POST"])


ROUTES = [_route("/api/match", _match), _route("/api/record", _record)]
