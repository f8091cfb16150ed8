"""The gateway's own errors, in the form that the caller's SDK reads."""

from starlette.responses import Response

from wellworn.api.http import web
from wellworn.core.errors import Unavailable, WellwornError

_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
}


class UpstreamFailed(Unavailable):
    def __init__(self, message: str, status: int = 502) -> None:
        super().__init__(message)
        self.status = status


def error_response(error: WellwornError) -> Response:
    """One body serves both vendors: Anthropic's has `type` at the top, and OpenAI's has `param` and `code`."""
    usual = web.error_response(error, error.status if isinstance(error, UpstreamFailed) else None)
    kind = _TYPES.get(usual.status_code, "api_error")
    details = {"type": kind, "message": f"Wellworn: {error}", "param": error.field, "code": error.code}
    response = web.json_response({"type": "error", "error": details}, usual.status_code)
    response.headers.update({k: v for k, v in usual.headers.items() if not k.startswith("content-")})
    return response
