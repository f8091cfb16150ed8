"""Strawberry extensions that stop an operation whose answer has grown past its limit.

Only text and JSON are counted. The cost limit bounds the number of other values.
"""

from collections.abc import Iterator
from typing import Any

from strawberry.extensions import FieldExtension, SchemaExtension
from strawberry.extensions.field_extension import AsyncExtensionResolver, SyncExtensionResolver
from strawberry.types.base import StrawberryContainer, StrawberryOptional
from strawberry.types.field import StrawberryField

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.scalars import JSON
from wellworn.core.sizes import Allowance

SHORT = {"short": True}
"""The metadata of a text field that is too short to be worth counting, in a list of thousands."""


class AnswerLimit(SchemaExtension):
    def on_execute(self) -> Iterator[None]:
        yield
        self.execution_context.context.allowance.check()

    def on_stream_result(self, result: object) -> Iterator[None]:
        """Each event of a subscription is an answer of its own."""
        self.execution_context.context.allowance = Allowance()
        yield


class _Counted(FieldExtension):
    def __init__(self, *, nullable: bool) -> None:
        self._nullable = nullable

    def _is_skipped(self, allowance: Allowance) -> bool:
        """Past the limit, null is cheaper than an error for each field that is still to come."""
        if not self._nullable:
            allowance.check()
        return allowance.room < 0

    def resolve(self, next_: SyncExtensionResolver, source: Any, info: Info, **arguments: Any) -> Any:
        allowance = info.context.allowance
        return None if self._is_skipped(allowance) else allowance.spend(next_(source, info, **arguments))

    async def resolve_async(
        self, next_: AsyncExtensionResolver, source: Any, info: Info, **arguments: Any
    ) -> Any:
        allowance = info.context.allowance
        return (
            None if self._is_skipped(allowance) else allowance.spend(await next_(source, info, **arguments))
        )


def count_if_large(field: StrawberryField) -> None:
    """Add the extension to an output field that holds text or JSON."""
    kind: object = field.type
    while isinstance(kind, StrawberryContainer):
        kind = kind.of_type
    counted = any(isinstance(extension, _Counted) for extension in field.extensions)
    if kind in (str, JSON) and field.metadata != SHORT and not counted:
        field.extensions.append(_Counted(nullable=isinstance(field.type, StrawberryOptional)))
