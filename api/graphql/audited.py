"""Wraps every mutation, so that each one that needs the admin role leaves an audit entry."""

from datetime import datetime
from enum import Enum
from typing import Any

import strawberry
from pydantic.alias_generators import to_camel
from strawberry.extensions import FieldExtension
from strawberry.extensions.field_extension import AsyncExtensionResolver
from strawberry.types import get_object_definition

from wellworn.core.canonical import Json
from wellworn.graph.operations.admin import audit

# Text is kept only from these arguments. Any other, such as a reason or a bundle, may hold content.
_IDENTIFIER_ARGUMENTS = {
    "id",
    "implId",
    "patternId",
    "namespace",
    "to",
    "peer",
    "publicKey",
    "preset",
    "policy",
}


def _loggable_value(name: str, value: Any) -> Json:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, datetime):
        return value.isoformat()
    if name in _IDENTIFIER_ARGUMENTS or isinstance(value, int | float):
        return value
    if isinstance(value, list) and all(isinstance(item, Enum) for item in value):
        return [item.value for item in value]
    return None


class _Audited(FieldExtension):
    async def resolve_async(
        self, next_: AsyncExtensionResolver, source: Any, info: strawberry.Info, **arguments: Any
    ) -> Any:
        if arguments.get("dry_run"):
            return await next_(source, info, **arguments)
        given = {to_camel(key): value for key, value in arguments.items()}
        kept = {
            key: shown for key, value in given.items() if (shown := _loggable_value(key, value)) is not None
        }
        async with audit.action(info.context.caller, info.field_name, kept):
            return await next_(source, info, **arguments)


def audited(mutations: type) -> type:
    """Add the extension to each field of the mutation type."""
    for field in get_object_definition(mutations, strict=True).fields:
        field.extensions.append(_Audited())
    return mutations
