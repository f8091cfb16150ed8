"""Stops an operation whose answer has grown past its limit."""

from typing import Any

from graphql import located_error
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

from wellworn.api.context import Context
from wellworn.core.sizes import Allowance


class Answering(Allowance):
    """One answer in the making. With the request's `context`, it serves resolvers as their `info`."""

    __slots__ = ("context",)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context


class Metered(StrawberryGraphQLCoreExecutionContext):
    answering: Answering

    def execute_operation(self, serially: bool | None = None) -> Any:
        self.answering = Answering(self.context_value)
        return super().execute_operation(serially)

    def complete_leaf_value(self, return_type: Any, result: Any) -> Any:  # type: ignore[override]
        value = StrawberryGraphQLCoreExecutionContext.complete_leaf_value(return_type, result)
        return self.answering.spend(value)

    def handle_field_error(self, raw_error: Exception, return_type: Any, details: Any, path: Any) -> None:
        if (
            self.answering.room < 0
        ):  # Not even a nullable field absorbs it, or every later one would fail too.
            raise located_error(raw_error, None, path.as_list())
        super().handle_field_error(raw_error, return_type, details, path)
