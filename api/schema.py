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
from strawberry.types.base import StrawberryObjectDefinition
from strawberry.types.field import StrawberryField
from strawberry.types.graphql import OperationType

from wellworn.api.graphql.answer_limit import AnswerLimit, count_if_large
from wellworn.api.graphql.audited import audited
from wellworn.api.graphql.query_limits import QUERY_LIMITS
from wellworn.api.graphql.roots.administration import AdministrationMutation, AdministrationQuery
from wellworn.api.graphql.roots.analytics import AnalyticsQuery, Subscription
from wellworn.api.graphql.roots.inspection import InspectionQuery
from wellworn.api.graphql.roots.library import LibraryMutation, LibraryQuery
from wellworn.api.graphql.roots.lineage import LineageQuery
from wellworn.api.graphql.roots.match_record import LoopMutation, LoopQuery
from wellworn.api.graphql.roots.recall import RecallMutation, RecallQuery
from wellworn.api.graphql.roots.sharing import SharingMutation, SharingQuery
from wellworn.api.graphql.roots.verification import VerificationQuery
from wellworn.api.http.errors import NeedsStream, is_unexpected, refusal
from wellworn.core.errors import WellwornError

log = logging.getLogger(__name__)

_QUERIES = (
    LoopQuery,
    LibraryQuery,
    AdministrationQuery,
    AnalyticsQuery,
    InspectionQuery,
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
    def get_fields(self, type_definition: StrawberryObjectDefinition) -> list[StrawberryField]:
        for field in () if type_definition.is_input else type_definition.fields:
            count_if_large(field)
        return type_definition.fields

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
            raise NeedsStream("A subscription needs a WebSocket, or `Accept: text/event-stream`.") from None

    async def stream(self, *arguments: Any, **options: Any) -> AsyncGenerator[Any, None]:
        return _with_refusal(await super().stream(*arguments, **options))


async def _with_refusal(results: AsyncGenerator[Any, None]) -> AsyncGenerator[Any, None]:
    """The response has started before the query is validated, so send a rejection as the stream's only result."""
    try:
        async with aclosing(results):
            async for result in results:
                yield result
    except (GraphQLError, WellwornError) as error:
        yield refusal(error)


schema = _Schema(
    query=merge_types("Query", _QUERIES),
    mutation=audited(merge_types("Mutation", _MUTATIONS)),
    subscription=Subscription,
    extensions=[*QUERY_LIMITS, AnswerLimit],
)

if __name__ == "__main__":
    print(schema.as_str())
