"""Stops an operation whose answer has grown past its limit."""

from typing import Any

from graphql import located_error
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

from wellworn.core.sizes import Allowance


class Metered(StrawberryGraphQLCoreExecutionContext):
    allowance: Allowance

    def execute_operation(self, serially: bool | None = None) -> Any:
        self.allowance = Allowance()
        return super().execute_operation(serially)

    def complete_leaf_value(self, return_type: Any, result: Any) -> Any:  # type: ignore[override]
        value = StrawberryGraphQLCoreExecutionContext.complete_leaf_value(return_type, result)
        return self.allowance.spend(value)

    def handle_field_error(self, raw_error: Exception, return_type: Any, details: Any, path: Any) -> None:
        if (
            self.allowance.room < 0
        ):  # Not even a nullable field absorbs it, or every later one would fail too.
            raise located_error(raw_error, None, path.as_list())
        super().handle_field_error(raw_error, return_type, details, path)
