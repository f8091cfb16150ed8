"""Strawberry extensions that hold a query to the limits, and cache its parsing and validation."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from graphql import GraphQLSchema, ValidationContext, ValidationRule, build_schema, validate
from strawberry import Schema
from strawberry.extensions import (
    AddValidationRules,
    MaxAliasesLimiter,
    MaxTokensLimiter,
    ParserCache,
    QueryDepthLimiter,
    SchemaExtension,
    ValidationCache,
)

from wellworn.api.graphql.cost import check_cost
from wellworn.core import limits
from wellworn.core.errors import TooLarge

_CACHED_QUERIES = 256
_CACHED_CHARS = 8_000
"""The caches count queries, not bytes, and a query with its values inline may be as large as a request."""
# Made once: each limiter makes a new rule class, which would never hit the validation cache.
_SIZE_RULES = [
    *QueryDepthLimiter(limits.QUERY_DEPTH).validation_rules,
    *MaxAliasesLimiter(limits.QUERY_ALIASES).validation_rules,
]


class _SizeRule(ValidationRule):
    """Refuses an oversized query as validation begins, before any other rule spends time on it."""

    def __init__(self, context: ValidationContext) -> None:
        super().__init__(context)
        if excess := validate(context.schema, context.document, _SIZE_RULES):
            raise TooLarge(f"query: {excess[0].message}", field="query")


def _is_short(extension: SchemaExtension) -> bool:
    return len(extension.execution_context.query or "") < _CACHED_CHARS


class _ShortQueryParserCache(ParserCache):
    def on_parse(self) -> Iterator[None]:
        yield from super().on_parse() if _is_short(self) else [None]


class _ShortQueryValidationCache(ValidationCache):
    def on_validate(self) -> Iterator[None]:
        yield from super().on_validate() if _is_short(self) else [None]


class _CostLimit(SchemaExtension):
    def on_execute(self) -> Iterator[None]:
        context = self.execution_context
        assert context.graphql_document is not None
        check_cost(types_of(context.schema), context.graphql_document, context.variables or {})
        yield


@cache
def types_of(schema: Schema) -> GraphQLSchema:
    """The schema's types, as graphql-core describes them."""
    return build_schema(schema.as_str(), assume_valid=True)


QUERY_LIMITS: list[Callable[[], SchemaExtension]] = [
    partial(MaxTokensLimiter, limits.QUERY_TOKENS),
    partial(AddValidationRules, [_SizeRule]),
    partial(_ShortQueryParserCache, _CACHED_QUERIES),
    partial(_ShortQueryValidationCache, _CACHED_QUERIES),
    _CostLimit,
]
