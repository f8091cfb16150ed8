"""Ways to declare a field: straight from the object that a type wraps, or by a method."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeVar

import strawberry

F = TypeVar("F")


def of(path: str, description: str | None = None) -> Any:
    """A field read from an attribute path of the type's own, such as `row.node_type`."""
    get = attrgetter(path)

    def resolve(root):  # type: ignore[no-untyped-def]  # Unannotated, so that the field's own type stands.
        return get(root)

    return strawberry.field(resolver=resolve, description=description)


def resolver(**options: Any) -> Callable[[F], F]:
    """`strawberry.field` as a decorator with options, typed: Strawberry's own gives Any."""
    decorator: Callable[[F], F] = strawberry.field(**options)
    return decorator
