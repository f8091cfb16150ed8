"""The HTTP app of one worker."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL

from wellworn.api.center import routes as center
from wellworn.api.gateway import model_call
from wellworn.api.gateway import routes as gateway_routes
from wellworn.api.gateway.state import Gateway
from wellworn.api.graphql.endpoint import Endpoint
from wellworn.api.graphql.sockets import Sockets
from wellworn.api.http import web
from wellworn.api.http.errors import internal
from wellworn.api.http.throttle import Throttle
from wellworn.api.http.tracing import ID_HEADER, Traced
from wellworn.api.routes import federation, match_record, metrics
from wellworn.api.routes.backup import backup
from wellworn.api.schema import schema
from wellworn.core.errors import Unavailable, WellwornError
from wellworn.core.namespace import ROOT
from wellworn.graph.access.store import Store
from wellworn.graph.operations.background.upkeep import running
from wellworn.graph.operations.background.warm_up import warming_up
from wellworn.graph.settings import Settings
from wellworn.graph.sharing import pulling

log = logging.getLogger(__name__)

VERSION = version("wellworn")
_WARM_UP_WAIT_SECONDS = 2.0


def create_app(settings: Settings | None = None) -> Starlette:
    return app_for(Store(settings or Settings()))


def app_for(store: Store) -> Starlette:
    gateway = Gateway(store)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        try:
            async with running(store), warming_up(store) as app.state.warm_up, gateway.running():
                yield
        except Exception:
            log.exception("The worker could not start, or stop in good order")
            raise

    routes = [
        *match_record.ROUTES,
        *gateway_routes.ROUTES,
        Route("/graphql", Endpoint(schema, graphql_ide=None, subscription_protocols=[GRAPHQL_SSE_PROTOCOL])),
        WebSocketRoute("/graphql", Sockets(schema, store.settings.origins)),
        Route("/healthz", _health),
        Route("/api/flywheel", metrics.flywheel),
        Route(pulling.PATH, federation.bundle, methods=["POST"]),
        Route("/api/backup", backup, methods=["POST"]),
        Route("/metrics", metrics.metrics),
        *center.ROUTES,
    ]
    app = Starlette(
        routes=routes,
        middleware=[*_cross_origin(store.settings.origins), Middleware(Traced, failure=_failure)],
        exception_handlers={WellwornError: _refuse},
        lifespan=lifespan,
    )
    app.state.store = store
    app.state.gateway = gateway
    app.state.throttle = Throttle(store.settings.requests_per_second)
    return app


def _cross_origin(origins: list[str]) -> list[Middleware]:
    if not origins:
        return []
    return [
        Middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["authorization", web.REVISION_HEADER, ID_HEADER, *model_call.REQUEST_HEADERS],
            expose_headers=[web.REVISION_HEADER, ID_HEADER, "retry-after", *model_call.RESPONSE_HEADERS],
        )
    ]


async def _refuse(_: Request, error: Exception) -> Response:
    assert isinstance(error, WellwornError)
    return web.error_response(error)


def _failure() -> Response:
    return web.error_response(internal())


async def _health(request: Request) -> Response:
    """200 once the worker is warmed up. It does not wait for the embedding model, which only one level needs."""
    store = web.store_of(request)
    embedder = store.embedder
    report = {"version": VERSION, "embedding": "ok" if embedder.ready else embedder.problem or "loading"}
    try:
        await store.index.tenant_cache(ROOT)
    except Unavailable as error:
        return web.json_response({"status": "unavailable", "neo4j": str(error), **report}, 503)
    if not (warm_up := request.app.state.warm_up).done():
        await asyncio.wait([warm_up], timeout=_WARM_UP_WAIT_SECONDS)
    if not warm_up.done():
        return web.json_response({"status": "unavailable", "neo4j": "ok", **report}, 503)
    return web.json_response({"status": "ok", "neo4j": "ok", **report})
