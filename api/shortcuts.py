"""Reads plain fields by a function that is compiled once for each query, and not by the general executor.

A field is plain if its resolver has no arguments and does not wait. A reader that comes to any other field, or to an
error, raises. A plain resolver changes nothing, so the executor can then do the whole field again.
"""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from graphql import (
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    is_leaf_type,
)

from wellworn.api.coercion import Unusual
from wellworn.api.direct import PLAIN
from wellworn.api.fields import Later
from wellworn.api.metered import Answering, Metered

Reader = Callable[[Any, Answering], Any]
Fragments = Mapping[str, FragmentDefinitionNode]
_MOST_REMEMBERED = 1_024
_MOST_FIELDS = 1_000
"""In one reader. Fragments within fragments could otherwise spell out millions."""
# The node is kept beside its reader, so that no other can take its id.
_readers: dict[tuple[int, str], tuple[FieldNode, Reader]] = {}


def _unusual(*_: object) -> NoReturn:
    raise Unusual


class Compiler:
    def __init__(self, fragments: Fragments) -> None:
        self._fragments, self._room = fragments, _MOST_FIELDS

    def field(self, parent: GraphQLObjectType, node: FieldNode) -> Reader:
        if node.name.value == "__typename":
            return lambda _, answering: answering.spend(parent.name)
        field = parent.fields.get(node.name.value)
        if field is None or PLAIN not in field.extensions:
            return _unusual
        (get, with_info), complete = field.extensions[PLAIN], self.value(field.type, node)
        if with_info:
            return lambda source, answering: complete(get(source, answering), answering)
        return lambda source, answering: complete(get(source), answering)

    def value(self, kind: Any, node: FieldNode) -> Reader:
        required = isinstance(kind, GraphQLNonNull)
        present = self._present(kind.of_type if required else kind, node)

        def read(value: Any, answering: Answering) -> Any:
            if value is None and not required:
                return None
            if value is None or type(value) is Later:
                raise Unusual
            return present(value, answering)

        return read

    def _present(self, kind: Any, node: FieldNode) -> Reader:
        if is_leaf_type(kind):
            coerce = kind.coerce_output_value
            return lambda value, answering: answering.spend(coerce(value))
        if isinstance(kind, GraphQLList):
            # Anything but a real list, such as a Flat, raises.
            item = self.value(kind.of_type, node)
            return lambda values, answering: [item(value, answering) for value in list.__iter__(values)]
        selected = self._selected(node) if isinstance(kind, GraphQLObjectType) else None
        if selected is None:
            return _unusual
        fields = [(name, self.field(kind, each)) for name, each in selected.items()]
        return lambda value, answering: {name: read(value, answering) for name, read in fields}

    def _selected(self, node: Any) -> dict[str, FieldNode] | None:
        """By the names in the answer. None if a directive, or two selections under one name, need the executor."""
        found: dict[str, FieldNode] = {}
        waiting = list(reversed(node.selection_set.selections))
        while waiting:
            selection, self._room = waiting.pop(), self._room - 1
            if selection.directives or self._room < 0:
                return None
            if not isinstance(selection, FieldNode):
                # In a valid query, a fragment within an object always applies to it.
                spread = isinstance(selection, FragmentSpreadNode)
                fragment = self._fragments[selection.name.value] if spread else selection
                waiting += reversed(fragment.selection_set.selections)
            elif (name := (selection.alias or selection.name).value) in found and selection.selection_set:
                return None
            else:
                found.setdefault(name, selection)
        return found


class Shortcutting(Metered):
    def execute_field(
        self, parent_type: Any, source: Any, field_details_list: Any, path: Any, position_context: Any
    ) -> Any:
        node = field_details_list[0].node
        key = id(node), parent_type.name
        if key not in _readers:
            if len(_readers) == _MOST_REMEMBERED:
                _readers.clear()
            _readers[key] = node, Compiler(self.fragment_definitions).field(parent_type, node)
        if (read := _readers[key][1]) is not _unusual and len(field_details_list) == 1:
            room = self.answering.room
            try:
                return read(source, self.answering)
            except Exception:
                if self.answering.room >= 0:  # An answer that is too large stays so.
                    self.answering.room = room
        return super().execute_field(parent_type, source, field_details_list, path, position_context)
