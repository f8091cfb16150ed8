"""Reads plain fields by a function that is compiled once for each query, and not by the general executor.

A field is plain if its resolver needs only its object, and all that is selected below it is plain too.
"""

from collections.abc import Callable
from typing import Any

from graphql import FieldNode, GraphQLList, GraphQLNonNull, GraphQLObjectType, is_leaf_type

from wellworn.api.direct import PLAIN
from wellworn.api.metered import Metered

Reader = Callable[[Any, Metered], Any]
_MOST_REMEMBERED = 1_024
# The node is kept beside its reader, so that no other can take its id.
_readers: dict[tuple[int, str], tuple[FieldNode, Reader | None]] = {}


def _field_reader(parent: GraphQLObjectType, node: Any) -> Reader | None:
    field = (
        parent.fields.get(node.name.value) if isinstance(node, FieldNode) and not node.directives else None
    )
    if field is None or PLAIN not in field.extensions:
        return None
    get, complete = field.extensions[PLAIN], _value_reader(field.type, node)
    return complete and (lambda source, executor: complete(get(source), executor))


def _value_reader(kind: Any, node: Any) -> Reader | None:
    if isinstance(kind, GraphQLNonNull):
        return _present_reader(kind.of_type, node)
    present = _present_reader(kind, node)
    return present and (lambda value, executor: None if value is None else present(value, executor))


def _present_reader(kind: Any, node: Any) -> Reader | None:
    if is_leaf_type(kind):
        return lambda value, executor: executor.complete_leaf_value(kind, value)
    if isinstance(kind, GraphQLList):
        # Anything but a real list, such as a Flat, raises and is left to the executor.
        item = _value_reader(kind.of_type, node)
        return item and (lambda values, executor: [item(value, executor) for value in list.__iter__(values)])
    fields: dict[str, Reader] = {}
    for selected in node.selection_set.selections:
        reader = _field_reader(kind, selected) if isinstance(kind, GraphQLObjectType) else None
        if reader is None or (name := (selected.alias or selected.name).value) in fields:
            return None
        fields[name] = reader
    return lambda value, executor: {name: read(value, executor) for name, read in fields.items()}


class Shortcutting(Metered):
    def execute_field(
        self, parent_type: Any, source: Any, field_details_list: Any, path: Any, position_context: Any
    ) -> Any:
        node = field_details_list[0].node
        key = id(node), parent_type.name
        if key not in _readers:
            if len(_readers) == _MOST_REMEMBERED:
                _readers.clear()
            _readers[key] = node, _field_reader(parent_type, node)
        if (read := _readers[key][1]) and len(field_details_list) == 1:
            try:
                return read(source, self)
            except Exception:  # A plain resolver changes nothing, so the executor can meet the error again.
                pass
        return super().execute_field(parent_type, source, field_details_list, path, position_context)
