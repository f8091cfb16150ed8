"""Long lists of scalar fields, completed in one pass. Field by field, a thousand items take ten times as long."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from graphql import get_named_type

from wellworn.api.shortcuts import Shortcutting


class Flat:
    """What a resolver returns for a list of objects whose `columns` hold values that are ready to send."""

    def __init__(
        self, make: Callable[..., Any], columns: Sequence[str], rows: Sequence[Sequence[Any]]
    ) -> None:
        self.make, self.columns, self.rows = make, columns, rows

    def __iter__(self) -> Iterator[Any]:
        return (self.make(**dict(zip(self.columns, row, strict=True))) for row in self.rows)


class Executor(Shortcutting):
    def complete_list_value(
        self,
        return_type: Any,
        field_details_list: Any,
        info: Any,
        path: Any,
        result: Any,
        position_context: Any,
    ) -> Any:
        if type(result) is Flat:
            item_type: Any = get_named_type(return_type)
            asked = self.collect_subfields(item_type, field_details_list).grouped_field_set
            names = {alias: fields[0].node.name.value for alias, fields in asked.items()}
            if all(name in result.columns for name in names.values()):
                places = [(alias, result.columns.index(name)) for alias, name in names.items()]
                return [{alias: row[place] for alias, place in places} for row in result.rows]
        return super().complete_list_value(
            return_type, field_details_list, info, path, result, position_context
        )
