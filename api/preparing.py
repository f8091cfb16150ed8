"""Parses a query, holds it to the limits and validates it, once for each distinct text."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from graphql import DocumentNode, GraphQLError, GraphQLSchema, parse, specified_rules, validate
from strawberry.extensions import SchemaExtension, max_aliases, query_depth_limiter

from wellworn.api.cost import check_cost
from wellworn.core import limits
from wellworn.core.errors import TooLarge

CACHED_CHARS = 8_000
_LIMITS = [
    query_depth_limiter.create_validator(limits.QUERY_DEPTH, None, None),
    max_aliases.create_validator(limits.QUERY_ALIASES),
]


class Prepared(NamedTuple):
    schema: GraphQLSchema
    document: DocumentNode
    errors: list[GraphQLError]
    varies: bool
    """Whether its cost depends on its variables."""

    def check_cost(self, variables: Mapping[str, Any]) -> None:
        if self.varies:
            check_cost(self.schema, self.document, variables)


def prepared(schema: GraphQLSchema, query: str) -> Prepared:
    return (_prepare_cached if len(query) < CACHED_CHARS else _prepare)(schema, query)


def _prepare(schema: GraphQLSchema, query: str) -> Prepared:
    try:
        document = parse(query, max_tokens=limits.QUERY_TOKENS)
        if excess := validate(schema, document, _LIMITS):
            raise TooLarge(f"query: {excess[0].message}", field="query")
        errors = validate(schema, document, specified_rules)
        return Prepared(schema, document, errors, not errors and check_cost(schema, document, None))
    except RecursionError:
        raise TooLarge("query: nests too deeply", field="query") from None
    except GraphQLError as error:
        if "Parsing aborted" not in error.message:
            raise
        raise TooLarge(
            f"query: has more than {limits.QUERY_TOKENS} tokens; use variables", field="query"
        ) from None


_prepare_cached = lru_cache(maxsize=256)(_prepare)


class Preparing(SchemaExtension):
    def on_operation(self) -> Iterator[None]:
        context = self.execution_context
        if context.query:
            query = prepared(context.schema._schema, context.query)
            query.check_cost(context.variables or {})
            context.graphql_document = query.document
            context.pre_execution_errors = list(query.errors)
        yield
