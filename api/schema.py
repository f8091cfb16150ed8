"""The GraphQL schema. `python -m wellworn.api.schema` prints it."""

import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

import strawberry
from graphql import GraphQLError
from strawberry.schema.exceptions import InvalidOperationTypeError
from strawberry.tools import merge_types
from strawberry.types import ExecutionContext, ExecutionResult
from strawberry.types.graphql import OperationType

from wellworn.api.audited import audit_all
from wellworn.api.direct import resolve_directly, resume_roots
from wellworn.api.errors import is_unexpected, refusal
from wellworn.api.flat import Executor
from wellworn.api.preparing import Preparing
from wellworn.api.roots.administration import AdministrationMutation, AdministrationQuery
from wellworn.api.roots.analytics import AnalyticsQuery, Subscription
from wellworn.api.roots.library import LibraryMutation, LibraryQuery
from wellworn.api.roots.lineage import LineageQuery
from wellworn.api.roots.loop import LoopMutation, LoopQuery
from wellworn.api.roots.recall import RecallMutation, RecallQuery
from wellworn.api.roots.sharing import SharingMutation, SharingQuery
from wellworn.api.roots.verification import VerificationQuery
from wellworn.core.errors import BadInput, WellwornError

log = logging.getLogger(__name__)

_QUERIES = (
    LoopQuery,
    LibraryQuery,
    AdministrationQuery,
    AnalyticsQuery,
    LineageQuery,
    RecallQuery,
    VerificationQuery,
    SharingQuery,
)
_MUTATIONS = (
    LoopMutation,
    LibraryMutation,
    AdministrationMutation,
    RecallMutation,
    SharingMutation,
)


class _Schema(strawberry.Schema):
    def process_errors(
        self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None
    ) -> None:
        """Log only our own faults: a caller's errors may quote its content."""
        for error in filter(is_unexpected, errors):
            log.error("Unexpected error", exc_info=error.original_error)

    async def execute(self, *arguments: Any, **options: Any) -> ExecutionResult:
        allowed = options.get("allowed_operation_types") or OperationType
        options["allowed_operation_types"] = set(allowed) - {OperationType.SUBSCRIPTION}
        try:
            return await super().execute(*arguments, **options)
        except InvalidOperationTypeError as error:
            if error.operation_type is not OperationType.SUBSCRIPTION:
                raise
            raise BadInput("A subscription needs a WebSocket, or `Accept: text/event-stream`.") from None

    async def stream(self, *arguments: Any, **options: Any) -> AsyncGenerator[Any, None]:
        return _with_refusal(await super().stream(*arguments, **options))


async def _with_refusal(results: AsyncGenerator[Any, None]) -> AsyncGenerator[Any, None]:
    """A stream has begun by the time its query is read, so a refusal of the query is its one result."""
    try:
        async with aclosing(results):
            async for result in results:
                yield result
    except (GraphQLError, WellwornError) as error:
        yield refusal(error)


schema = _Schema(
    query=merge_types("Query", _QUERIES),
    mutation=merge_types("Mutation", _MUTATIONS),
    subscription=Subscription,
    extensions=[Preparing],
    execution_context_class=Executor,
)
resolve_directly(schema._schema)
audit_all(schema._schema.mutation_type)
resume_roots(schema._schema)

if __name__ == "__main__":
    print(schema.as_str())
