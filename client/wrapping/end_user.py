"""Finds the end user of a decorated call."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from wellworn.core.errors import BadInput
from wellworn.identity.annotations import signature_of

UserOption = str | ContextVar[Any] | Callable[..., object]


class EndUser:
    """From a parameter's name, a ContextVar, or a function that takes any of the call's parameters by name."""

    def __init__(self, option: UserOption, signature: inspect.Signature) -> None:
        self._option = option
        if isinstance(option, str):
            self._names = [option]
        elif isinstance(option, ContextVar):
            self._names = []
        elif callable(option):
            parameters = signature_of(option).parameters.values()
            named = (p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
            self._names = [p.name for p in named if p.name in signature.parameters or p.default is p.empty]
        else:
            raise BadInput("user: must be a parameter's name, a ContextVar or a function", field="user")
        for name in self._names:
            if name not in signature.parameters:
                raise BadInput(f"user: the decorated function has no parameter {name}", field="user")

    def of(self, call: inspect.BoundArguments) -> str | None:
        option, given = self._option, {name: call.arguments[name] for name in self._names}
        if isinstance(option, str):
            user = given[option]
        elif isinstance(option, ContextVar):
            try:
                user = option.get()
            except LookupError:
                user = None
        else:
            user = option(**given)
        if not isinstance(user, str | int | UUID | None):
            raise BadInput(
                f"user: gave a {type(user).__name__}. Give a function that returns the user's id as text or a number.",
                field="user",
            )
        return None if user is None else str(user)
