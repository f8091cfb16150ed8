"""Stops an operation whose answer has grown past its limit."""

from typing import Any

from graphql import located_error
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

from wellworn.core.sizes import Allowance


class Weighed(list[Any]):
    """A JSON list that its resolver has held to the limit, item by item."""


class Metered(StrawberryGraphQLCoreExecutionContext):
    _allowance: Allowance

    def execute_operation(self, serially: bool | None = None) -> Any:
        self._allowance = Allowance()
        return super().execute_operation(serially)

    def complete_leaf_value(self, return_type: Any, result: Any) -> Any:  # type: ignore[override]
        value = StrawberryGraphQLCoreExecutionContext.complete_leaf_value(return_type, result)
        return value if type(value) is Weighed else self._allowance.spend(value)

    def handle_field_error(self, raw_error: Exception, return_type: Any, details: Any, path: Any) -> None:
        if (
            self._allowance.room < 0
        ):  # Not even a nullable field absorbs it, or every later one would fail too.
            raise located_error(raw_error, None, path.as_list())
        super().handle_field_error(raw_error, return_type, details, path)
