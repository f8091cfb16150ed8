"""The cost of a query: how many fields its answer could have. Nested pages and lists multiply.

Each field counts 1. A selection in a list is multiplied by `first` or `limit`; by the batch's size for
`matchMany` and `record`; by 100 for `templates` and `thread`; by 3 for `drafts` and `precedents`; and
otherwise by 10.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLArgument,
    GraphQLField,
    GraphQLSchema,
    IntValueNode,
    ListValueNode,
    OperationDefinitionNode,
    SelectionSetNode,
    ValueNode,
    VariableNode,
    get_named_type,
    get_nullable_type,
    is_list_type,
)

from wellworn.core import limits
from wellworn.core.errors import TooLarge

_SIZES = {
    "first": limits.PAGE,
    "limit": limits.LINEAGE_NODES,
    "works": limits.BATCH,
    "runs": limits.BATCH,
}
"""The arguments that set a list's length, with their limits. The resolver rejects a larger value."""
_USUAL_LENGTH = 10
_LENGTHS = {"drafts": 3, "precedents": 3, "templates": 100, "thread": 100}
_SIZED_BY_PARENT = {"edges", "nodes"}


def _fragments_of(document: DocumentNode) -> dict[str, FragmentDefinitionNode]:
    return {d.name.value: d for d in document.definitions if isinstance(d, FragmentDefinitionNode)}


def check_cost(schema: GraphQLSchema, document: DocumentNode, variables: Mapping[str, Any]) -> None:
    """Refuse a valid document that costs too much."""
    estimate = _CostEstimator(schema, _fragments_of(document), variables)
    for operation in document.definitions:
        if (
            isinstance(operation, OperationDefinitionNode)
            and (cost := estimate.of(operation)) > limits.QUERY_COST
        ):
            raise TooLarge(
                f"query: its answer could have {cost:,} fields, and the limit is {limits.QUERY_COST:,}. "
                "Nested pages multiply: lower `first` or `limit`, or ask in several queries.",
                field="query",
            )


@dataclass
class _CostEstimator:
    schema: GraphQLSchema
    fragments: dict[str, FragmentDefinitionNode]
    variables: Mapping[str, Any]
    defaults: dict[str, int] = field(default_factory=dict)
    known: dict[str, int] = field(default_factory=dict)
    visits: int = 0
    """Each operation walks its fragments anew, with its own defaults."""

    def of(self, operation: OperationDefinitionNode) -> int:
        self.known = {}
        self.defaults = {
            declared.variable.name.value: size
            for declared in operation.variable_definitions or ()
            if (size := _literal_size(declared.default_value)) is not None
        }
        return self._selections(operation.selection_set, self.schema.get_root_type(operation.operation))

    def _selections(self, selected: SelectionSetNode, parent: Any) -> int:
        """The schema has no unions or interfaces, so a fragment is on the type in which it is spread."""
        self.visits += len(selected.selections)
        if self.visits > limits.QUERY_TOKENS:
            raise TooLarge("query: has too many operations; send the one to run", field="query")
        cost = 0
        for selection in selected.selections:
            if isinstance(selection, FieldNode):
                cost += self._field(selection, parent)
            elif isinstance(selection, FragmentSpreadNode):
                if (name := selection.name.value) not in self.known:
                    self.known[name] = self._selections(self.fragments[name].selection_set, parent)
                cost += self.known[name]
            else:
                cost += self._selections(selection.selection_set, parent)  # type: ignore[attr-defined]
        return cost

    def _field(self, node: FieldNode, parent: Any) -> int:
        definition = node.selection_set and self.schema.get_field(parent, node.name.value)
        if not (definition and node.selection_set):
            return 1
        inner = self._selections(node.selection_set, get_named_type(definition.type))
        return 1 + self._length(node, definition) * inner

    def _length(self, node: FieldNode, definition: GraphQLField) -> int:
        for name in definition.args.keys() & _SIZES.keys():
            given = next((each.value for each in node.arguments or () if each.name.value == name), None)
            size = self._variable_size(given) if isinstance(given, VariableNode) else _literal_size(given)
            return max(1, min(_default_size(definition.args[name]) if size is None else size, _SIZES[name]))
        if node.name.value in _SIZED_BY_PARENT or not is_list_type(get_nullable_type(definition.type)):
            return 1
        return _LENGTHS.get(node.name.value, _USUAL_LENGTH)

    def _variable_size(self, variable: VariableNode) -> int | None:
        if variable.name.value not in self.variables:
            return self.defaults.get(variable.name.value)
        value = self.variables[variable.name.value]
        if isinstance(value, float) and value.is_integer():  # GraphQL takes 1000.0 for an Int.
            return int(value)
        return len(value) if isinstance(value, list) else value if isinstance(value, int) else 1


def _literal_size(value: ValueNode | None) -> int | None:
    if isinstance(value, IntValueNode):
        return int(value.value)
    return len(value.values) if isinstance(value, ListValueNode) else None


def _default_size(argument: GraphQLArgument) -> int:
    return _literal_size(argument.default.literal if argument.default else None) or 1
