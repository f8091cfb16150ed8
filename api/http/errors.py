"""Errors as callers see them: each with a code, and our own faults masked."""

from graphql import GraphQLError
from strawberry.types.execution import PreExecutionError

from wellworn.api.http.tracing import TRACE
from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, TooLarge, WellwornError

STATUS = {
    "UNAUTHENTICATED": 401,
    "FORBIDDEN": 403,
    "NOT_FOUND": 404,
    "CONFLICT": 409,
    "TOO_LARGE": 413,
    "INTERNAL": 500,
    "UNAVAILABLE": 503,
}


class NeedsStream(BadInput):
    """A subscription was sent as a plain request."""


def _cause(error: GraphQLError) -> Exception | None:
    cause = error.original_error
    if error.path is None and isinstance(cause, RecursionError):
        return TooLarge("query: nests too deeply", field="query")
    if error.path is None and "Parsing aborted" in error.message:
        return TooLarge(f"query: has more than {limits.QUERY_TOKENS} tokens; use variables", field="query")
    if isinstance(cause, GraphQLError) and cause.nodes:  # It points into the query: an argument is wrong.
        return BadInput(cause.message[:2000])
    if isinstance(cause, UnicodeEncodeError):
        return BadInput("An argument holds a lone surrogate, which is not Unicode text.")
    return cause


def is_unexpected(error: GraphQLError) -> bool:
    """Whether the server is at fault. An error with no path came before any resolver, so it is the caller's."""
    return error.path is not None and not isinstance(_cause(error), WellwornError)


def internal() -> WellwornError:
    return WellwornError("Wellworn failed on this request. The server's log has the cause.")


def formatted(error: WellwornError) -> dict[str, Json]:
    extensions = {"code": error.code} | ({"field": error.field} if error.field else {})
    if trace := TRACE.get():
        trace.code = error.code
        if error.code == WellwornError.code:
            extensions["requestId"] = trace.id
    return {"message": str(error), "extensions": extensions}


def public(error: GraphQLError) -> dict[str, Json]:
    cause = _cause(error)
    if is_unexpected(error):
        cause = internal()
    elif not isinstance(cause, WellwornError):
        cause = BadInput(error.message[:2000])
    return {**error.formatted, **formatted(cause)}


def refusal(error: GraphQLError | WellwornError) -> PreExecutionError:
    """The result of an operation that never began."""
    if isinstance(error, WellwornError):
        error = GraphQLError(str(error), original_error=error)
    return PreExecutionError(data=None, errors=[error])
