"""Serves the Control Center's files, its sign-in tickets and GraphiQL."""

from importlib.resources import files

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from strawberry.http.ides import get_graphql_ide_html

from wellworn.api.http import web
from wellworn.core.errors import NotFound
from wellworn.graph.operations.admin import tickets

_STATIC = files(__package__).joinpath("static")
# Named here, since Windows may map .js to a type that browsers refuse for a module.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    "cache-control": "no-cache",
    "cross-origin-opener-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_GRAPHIQL_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' https://unpkg.com; style-src 'unsafe-inline' https://unpkg.com; "
    "img-src data:; font-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


async def _file(request: Request) -> Response:
    name = request.path_params.get("name", "index.html")
    found = next((entry for entry in _STATIC.iterdir() if entry.name == name), None)
    if found is None:
        raise NotFound("The Control Center has no such file.")
    headers = _HEADERS | {"content-security-policy": _POLICY}
    return Response(found.read_bytes(), headers=headers, media_type=_TYPES[name.rpartition(".")[2]])


def graphiql() -> Response:
    """Strawberry's page, whose scripts come from a CDN. The tab's key is dropped before any of them runs."""
    page = (
        get_graphql_ide_html("graphiql")
        .replace("<head>", "<head><script>sessionStorage.clear()</script>", 1)
        .replace("shouldPersistHeaders: true", "storage: null")  # Its history would keep a pasted key.
        .replace("useState(parameters.headers)", """useState('{"Authorization": "Bearer YOUR_KEY"}')""")
        .replace("Loading...", "Loading GraphiQL from unpkg.com. This page needs the network.")
    )
    return HTMLResponse(page, headers=_HEADERS | {"content-security-policy": _GRAPHIQL_POLICY})


def _bearer_token(request: Request) -> str:
    return web.bearer(request.headers.get("authorization", "")) or ""


async def _issue(request: Request) -> Response:
    return web.json_response({"ticket": await tickets.issue(web.store_of(request), _bearer_token(request))})


async def _redeem(request: Request) -> Response:
    return web.json_response({"key": await tickets.redeem(web.store_of(request), _bearer_token(request))})


ROUTES = [
    Route("/", _file),
    Route("/static/{name}", _file),
    Route("/api/ticket", _issue, methods=["POST"]),
    Route("/api/ticket/redeem", _redeem, methods=["POST"]),
]
