"""The GraphQL schema. `python -m wellworn.api.schema` prints it."""

import logging
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from functools import lru_cache
from typing import Any

import strawberry
from graphql import DocumentNode, GraphQLError, parse, specified_rules, validate
from strawberry.extensions import SchemaExtension, max_aliases, query_depth_limiter
from strawberry.schema.exceptions import InvalidOperationTypeError
from strawberry.tools import merge_types
from strawberry.types import ExecutionContext, ExecutionResult
from strawberry.types.graphql import OperationType

from wellworn.api.audited import audit_all
from wellworn.api.cost import check_cost
from wellworn.api.direct import resolve_directly
from wellworn.api.errors import is_unexpected, refusal
from wellworn.api.flat import Executor
from wellworn.api.roots.administration import AdministrationMutation, AdministrationQuery
from wellworn.api.roots.analytics import AnalyticsQuery, Subscription
from wellworn.api.roots.library import LibraryMutation, LibraryQuery
from wellworn.api.roots.lineage import LineageQuery
from wellworn.api.roots.loop import LoopMutation, LoopQuery
from wellworn.api.roots.recall import RecallMutation, RecallQuery
from wellworn.api.roots.sharing import SharingMutation, SharingQuery
from wellworn.api.roots.verification import VerificationQuery
from wellworn.core import limits
from wellworn.core.errors import BadInput, TooLarge, WellwornError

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
_LIMITS = [
    query_depth_limiter.create_validator(limits.QUERY_DEPTH, None, None),
    max_aliases.create_validator(limits.QUERY_ALIASES),
]
_CACHED_CHARS = 8_000


def _prepare(query: str) -> tuple[DocumentNode, list[GraphQLError], bool]:
    """The document, its errors, and whether its cost depends on its variables."""
    try:
        document = parse(query, max_tokens=limits.QUERY_TOKENS)
        excess = validate(schema._schema, document, _LIMITS)
        if excess:
            raise TooLarge(f"query: {excess[0].message}", field="query")
        errors = validate(schema._schema, document, specified_rules)
        return document, errors, not errors and check_cost(schema._schema, document, None)
    except RecursionError:
        raise TooLarge("query: nests too deeply", field="query") from None
    except GraphQLError as error:
        if "Parsing aborted" not in error.message:
            raise
        raise TooLarge(
            f"query: has more than {limits.QUERY_TOKENS} tokens; use variables", field="query"
        ) from None


_prepare_cached = lru_cache(maxsize=256)(_prepare)


class _Prepared(SchemaExtension):
    """Parses a query, holds it to the limits and validates it, once for each distinct text."""

    def on_operation(self) -> Iterator[None]:
        context = self.execution_context
        if query := context.query:
            document, errors, varies = (_prepare_cached if len(query) < _CACHED_CHARS else _prepare)(query)
            if varies:
                check_cost(schema._schema, document, context.variables or {})
            context.graphql_document = document
            context.pre_execution_errors = list(errors)
        yield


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
    extensions=[_Prepared],
    execution_context_class=Executor,
)
resolve_directly(schema._schema)
audit_all(schema._schema.mutation_type)

if __name__ == "__main__":
    print(schema.as_str())
