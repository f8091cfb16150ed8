"""Turns a variable's JSON into a resolver's argument, by a function that is compiled once for each type.

It takes the usual spellings only, and words no error: whatever it raises, graphql-core then reads the request.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from graphql import (
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLNonNull,
    Undefined,
    is_required_input_field,
)
from graphql.utilities.coerce_input_value import coerce_default_value

Coercer = Callable[[Any], Any]


class Unusual(Exception):
    """This is left to the general executor."""


def coercer(kind: Any) -> Coercer:
    if not isinstance(kind, GraphQLNonNull):
        present = _present(kind)
        return lambda value: None if value is None else present(value)
    present = _present(kind.of_type)

    def required(value: Any) -> Any:
        if value is None:
            raise Unusual
        return present(value)

    return required


def _present(kind: Any) -> Coercer:
    if isinstance(kind, GraphQLList):
        item = coercer(kind.of_type)
        return lambda values: list(map(item, list.__iter__(values)))
    leaf: Coercer = _object(kind) if isinstance(kind, GraphQLInputObjectType) else kind.coerce_input_value
    return leaf


@cache
def _object(kind: GraphQLInputObjectType) -> Coercer:
    fields = {name: (field.out_name or name, coercer(field.type)) for name, field in kind.fields.items()}
    required = {name for name, field in kind.fields.items() if is_required_input_field(field)}
    defaults = {
        fields[name][0]: default
        for name, field in kind.fields.items()
        if (default := coerce_default_value(field)) is not Undefined
    }

    def coerce(given: Any) -> dict[str, Any]:
        if not given.keys() >= required:
            raise Unusual
        coerced = defaults.copy()
        for name, value in given.items():
            key, coerce_field = fields[name]
            coerced[key] = coerce_field(value)
        return coerced

    return coerce
