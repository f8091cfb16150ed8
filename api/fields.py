"""Ways to declare a field: straight from the object that a type wraps, or by a method, which may defer."""

from collections.abc import Awaitable, Callable, Generator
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


class Later:
    """What a resolver that seldom has to wait returns when it does. The rest of the time its field is plain."""

    def __init__(self, resolve: Callable[[], Awaitable[Any]]) -> None:
        self._resolve = resolve

    def __await__(self) -> Generator[Any, None, Any]:
        return self._resolve().__await__()
