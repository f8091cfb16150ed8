"""Has graphql-core call our resolvers itself.

Strawberry wraps each resolver to convert its arguments into classes, which took a third of a match. Ours
need no conversion: an input object reaches them as a dict, which the models in `core` then check.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

from graphql import GraphQLField, GraphQLObjectType, GraphQLSchema
from strawberry.schema.schema_converter import GraphQLCoreConverter

PLAIN = "plain"
"""Marks a field that has no arguments and does not wait, with its function and whether that takes `info`."""


class Resolved(NamedTuple):
    """As the root value, what the operation's one root field has already given or raised."""

    value: Any
    error: Exception | None


def resolve_directly(schema: GraphQLSchema) -> None:
    roots = schema.query_type, schema.mutation_type
    for kind in schema.type_map.values():
        if isinstance(kind, GraphQLObjectType) and kind is not schema.subscription_type:
            for field in kind.fields.values():
                declared = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
                if declared and (resolver := declared.base_resolver):
                    _name_arguments(field)
                    with_info = resolver.info_parameter is not None
                    field.resolve = _direct(resolver.wrapped_func, with_info=with_info)
                    if kind not in roots and not (field.args or resolver.is_async):
                        field.extensions[PLAIN] = resolver.wrapped_func, with_info
                elif declared:
                    field.extensions[PLAIN] = attrgetter(declared.python_name), False


def _name_arguments(field: GraphQLField) -> None:
    for argument in field.args.values():
        argument.out_name = argument.extensions[GraphQLCoreConverter.DEFINITION_BACKREF].python_name


def _direct(function: Callable[..., Any], *, with_info: bool) -> Callable[..., Any]:
    """graphql-core's `info` has the request's `context`, as Strawberry's has."""
    return function if with_info else lambda source, _, **arguments: function(source, **arguments)


def resume_roots(schema: GraphQLSchema) -> None:
    for root in filter(None, (schema.query_type, schema.mutation_type)):
        for field in root.fields.values():
            field.resolve = _resuming(field.resolve)


def _resuming(resolve: Callable[..., Any]) -> Callable[..., Any]:
    def resolver(root: Resolved | None, info: Any, /, **arguments: Any) -> Any:
        if root is None:
            return resolve(None, info, **arguments)
        if root.error:
            raise root.error
        return root.value

    return resolver
