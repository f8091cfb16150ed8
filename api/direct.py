"""Has graphql-core call our resolvers itself.

Strawberry wraps each resolver to convert its arguments into classes, which took a third of a match. Ours
need no conversion: an input object reaches them as a dict, which the models in `core` then check.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from graphql import GraphQLField, GraphQLObjectType, GraphQLSchema
from strawberry.schema.schema_converter import GraphQLCoreConverter

PLAIN = "plain"
"""Marks a field that needs only its object, with the function that reads it."""


def resolve_directly(schema: GraphQLSchema) -> None:
    for kind in schema.type_map.values():
        if isinstance(kind, GraphQLObjectType) and kind is not schema.subscription_type:
            for field in kind.fields.values():
                declared = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
                if declared and (resolver := declared.base_resolver):
                    _name_arguments(field)
                    with_info = resolver.info_parameter is not None
                    field.resolve = _direct(resolver.wrapped_func, with_info=with_info)
                    if not (with_info or field.args or resolver.is_async):
                        field.extensions[PLAIN] = resolver.wrapped_func
                elif declared:
                    field.extensions[PLAIN] = attrgetter(declared.python_name)


def _name_arguments(field: GraphQLField) -> None:
    for argument in field.args.values():
        argument.out_name = argument.extensions[GraphQLCoreConverter.DEFINITION_BACKREF].python_name


def _direct(function: Callable[..., Any], *, with_info: bool) -> Callable[..., Any]:
    """graphql-core's `info` has the request's `context`, as Strawberry's has."""
    return function if with_info else lambda source, _, **arguments: function(source, **arguments)
