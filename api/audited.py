"""Every mutation passes through here, so that none that needs the admin role can leave no trail."""

from collections.abc import Callable
from datetime import datetime
from enum import Enum
from inspect import isawaitable
from typing import Any

from graphql import GraphQLObjectType
from pydantic.alias_generators import to_camel

from wellworn.core.canonical import Json
from wellworn.graph.admin import audit

# Text is kept only from these arguments. Any other, such as a reason or a bundle, may hold content.
_NAMING = {"id", "implId", "patternId", "namespace", "to", "peer", "publicKey", "preset", "policy"}


def _kept(name: str, value: Any) -> Json:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, datetime):
        return value.isoformat()
    if name in _NAMING or isinstance(value, int | float):
        return value
    if isinstance(value, list) and all(isinstance(item, Enum) for item in value):
        return [item.value for item in value]
    return None


def _audited(name: str, resolve: Callable[..., Any]) -> Callable[..., Any]:
    async def resolver(source: Any, info: Any, /, **arguments: Any) -> Any:
        async def run() -> Any:
            result = resolve(source, info, **arguments)
            return await result if isawaitable(result) else result

        if arguments.get("dry_run"):
            return await run()
        given = {to_camel(key): value for key, value in arguments.items()}
        kept = {key: shown for key, value in given.items() if (shown := _kept(key, value)) is not None}
        async with audit.action(info.context.caller, name, kept):
            return await run()

    return resolver


def audit_all(mutations: GraphQLObjectType | None) -> None:
    for name, field in mutations.fields.items() if mutations else ():
        field.resolve = _audited(name, field.resolve)
