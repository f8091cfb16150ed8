"""The caller's check of a result."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from wellworn.core import limits
from wellworn.core.errors import BadInput
from wellworn.identity.annotations import signature_of

_COMPLAINT_CHARS = 20_000


def _unwrap_partial(function: Any) -> Any:
    return _unwrap_partial(function.func) if isinstance(function, partial) else function


def name_of(function: Any) -> str:
    inner = _unwrap_partial(function)
    name: str = getattr(inner, "__qualname__", type(inner).__qualname__)
    return name.rpartition("<locals>.")[2][: limits.NAME_CHARS // 2]


def is_async(function: Any) -> bool:
    inner = _unwrap_partial(function)
    return inspect.iscoroutinefunction(inner) or inspect.iscoroutinefunction(type(inner).__call__)


def checked_same(same: Callable[[Any, Any], bool] | None) -> Callable[[Any, Any], bool] | None:
    if same is not None and (not callable(same) or is_async(same)):
        raise BadInput(
            "same: must be a plain function of two answers. It runs on a background thread.", field="same"
        )
    return same


def is_same(same: Callable[[Any, Any], bool], withheld: Any, own: Any) -> bool:
    answer = same(withheld, own)
    if not _is_bool(answer):
        raise TypeError(f"it returned a {type(answer).__name__}, not True or False")
    return bool(answer)


def _is_bool(value: object) -> bool:
    return type(value).__name__ in ("bool", "bool_")


class Verifier:
    """It takes the result, and then either those of the call's arguments that it names, or all of them."""

    def __init__(self, check: Callable[..., Any], signature: inspect.Signature) -> None:
        self._check = check
        try:
            self._signature: inspect.Signature | None = signature_of(check)
        except ValueError:  # Some built-ins have none.
            self._signature = None
        rest = list(self._signature.parameters.values())[1:] if self._signature else []
        wanted = [parameter for parameter in rest if parameter.kind is not parameter.VAR_KEYWORD]
        given = {name for name, parameter in signature.parameters.items() if _is_named(parameter)}
        by_name = all(_is_named(p) and (p.name in given or p.default is not p.empty) for p in wanted)
        names = given if len(wanted) < len(rest) else given.intersection(p.name for p in wanted)
        self._names = names if by_name else None

    async def complaint(self, value: Any, call: inspect.BoundArguments, *, is_async_call: bool) -> str | None:
        args = call.args if self._names is None else ()
        kwargs = call.kwargs if self._names is None else {name: call.arguments[name] for name in self._names}
        self._require_fit(value, *args, **kwargs)
        try:
            answer = self._check(value, *args, **kwargs)
            if is_async_call and inspect.isawaitable(answer):
                answer = await answer
        except Exception as error:
            answer = f"{type(error).__name__}: {error}".removesuffix(": ")
        if isinstance(answer, str) and answer:
            return answer[:_COMPLAINT_CHARS].encode(errors="replace").decode()
        # No guess is safe: None is `re.match` failing but `assert` passing, and 1 is an exit status.
        if not _is_bool(answer):
            raise BadInput(
                f"verify: {name_of(self._check)} returned {'an empty' if answer == '' else 'a'} "
                f"{type(answer).__name__}. Return True to accept; to refuse, False or a complaint as text.",
                field="verify",
            )
        return None if answer else f"{name_of(self._check)} returned False."

    def _require_fit(self, /, *args: Any, **kwargs: Any) -> None:
        """Check the verifier's parameters first, so that a TypeError is not mistaken for a complaint."""
        try:
            if self._signature:
                self._signature.bind(*args, **kwargs)
        except TypeError as error:
            raise BadInput(
                f"verify: {name_of(self._check)} must take the result, then any of the function's "
                f"parameters by name: {error}",
                field="verify",
            ) from None


def _is_named(parameter: inspect.Parameter) -> bool:
    return parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
