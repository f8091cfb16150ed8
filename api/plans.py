"""Answers the usual operation, which has one root field, with no general executor.

What the plan cannot finish, such as an error or a field that needs the database, the executor does, from the
root field's result. So no resolver of a root field runs twice, and every error is worded in one place.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import lru_cache
from inspect import isawaitable
from typing import Any, NamedTuple

from graphql import (
    FieldNode,
    GraphQLField,
    GraphQLNonNull,
    OperationDefinitionNode,
    OperationType,
    Undefined,
    VariableNode,
    get_operation_ast,
    type_from_ast,
)
from graphql.utilities.coerce_input_value import coerce_default_value, coerce_input_literal

from wellworn.api.coercion import Coercer, Unusual, coercer
from wellworn.api.context import Context
from wellworn.api.cost import fragments_of
from wellworn.api.direct import Resolved
from wellworn.api.metered import Answering
from wellworn.api.preparing import CACHED_CHARS, Prepared, prepared
from wellworn.api.schema import schema
from wellworn.api.shortcuts import Compiler, Reader
from wellworn.core.canonical import Json


class _Variable(NamedTuple):
    name: str
    coerce: Coercer
    required: bool
    default: Any


@dataclass(frozen=True)
class _Plan:
    query: Prepared
    name: str
    variables: list[_Variable]
    constants: dict[str, Any]
    """The arguments' defaults and literals."""
    bound: list[tuple[str, str, bool]]
    """Each argument that a variable gives: its name, the variable's, and whether it may be null."""
    resolve: Callable[..., Awaitable[Any] | Any]
    read: Reader

    def arguments(self, given: dict[str, Json]) -> dict[str, Any]:
        self.query.check_cost(given)
        values = {}
        for name, coerce, required, default in self.variables:
            if name in given:
                values[name] = coerce(given[name])
            elif default is not Undefined:
                values[name] = default
            elif required:
                raise Unusual
        arguments = self.constants.copy()
        for argument, name, nullable in self.bound:
            if name in values:
                arguments[argument] = values[name]
                if values[name] is None and not nullable:
                    raise Unusual
        return arguments


async def answer(asked: Json, context: Context) -> dict[str, Json] | Resolved | None:
    """A request's `data`; or its root field's result, if that has run; or None."""
    try:
        query, variables = asked["query"], asked.get("variables")
        usual = isinstance(variables, dict | None) and isinstance(asked.get("extensions"), dict | None)
        plan = _plan(query, asked.get("operationName")) if usual and len(query) < CACHED_CHARS else None
        if plan is None:
            return None
        arguments = plan.arguments(variables or {})
    except Exception:
        return None
    answering = Answering(context)
    try:
        value = plan.resolve(None, answering, **arguments)
        value = await value if isawaitable(value) else value
    except Exception as error:
        return Resolved(None, error)
    try:
        return {plan.name: plan.read(value, answering)}
    except Exception:
        return Resolved(value, None)


@lru_cache(maxsize=256)
def _plan(text: str, operation_name: str | None) -> _Plan | None:
    query = prepared(schema._schema, text)
    operation = None if query.errors else get_operation_ast(query.document, operation_name)
    if operation is None or operation.operation is OperationType.SUBSCRIPTION or operation.directives:
        return None
    root = schema._schema.get_root_type(operation.operation)
    node, *others = operation.selection_set.selections
    if others or not (root and isinstance(node, FieldNode)) or node.directives:
        return None
    field = root.fields.get(node.name.value)
    if field is None or field.resolve is None or (arguments := _arguments(field, node)) is None:
        return None
    read = Compiler(fragments_of(query.document)).value(field.type, node)
    name = (node.alias or node.name).value
    return _Plan(query, name, _variables(operation), *arguments, field.resolve, read)


def _variables(operation: OperationDefinitionNode) -> list[_Variable]:
    variables = []
    for declared in operation.variable_definitions or ():
        kind: Any = type_from_ast(schema._schema, declared.type)
        default = coerce_input_literal(declared.default_value, kind) if declared.default_value else Undefined
        required = isinstance(kind, GraphQLNonNull)
        variables.append(_Variable(declared.variable.name.value, coercer(kind), required, default))
    return variables


def _arguments(
    field: GraphQLField, node: FieldNode
) -> tuple[dict[str, Any], list[tuple[str, str, bool]]] | None:
    """None if a variable stands within a literal."""
    given = {argument.name.value: argument.value for argument in node.arguments or ()}
    constants, bound = {}, []
    for name, argument in field.args.items():
        key, value = argument.out_name or name, given.get(name)
        if isinstance(value, VariableNode):
            bound.append((key, value.name.value, not isinstance(argument.type, GraphQLNonNull)))
        elif value is not None:
            if _holds_variable(value):
                return None
            constants[key] = coerce_input_literal(value, argument.type)
            continue
        if (default := coerce_default_value(argument)) is not Undefined:
            constants[key] = default
    return constants, bound


def _holds_variable(value: Any) -> bool:
    within = [*getattr(value, "values", ()), *(field.value for field in getattr(value, "fields", ()))]
    return isinstance(value, VariableNode) or any(map(_holds_variable, within))
