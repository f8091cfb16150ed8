"""The pydantic base classes: camel-case JSON names, strict JSON values, and errors that name their field."""

import math
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticCustomError

from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, TooLarge

_PAST_A_LIMIT = {"too_long", "string_too_long", "too_deep"}
_TOO_MANY_DIGITS = 10**limits.INTEGER_DIGITS


class Model(BaseModel):
    # Errors may be logged, so they must not quote the caller's input.
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, extra="forbid", hide_input_in_errors=True
    )

    @classmethod
    def parse(cls, data: object, field: str = "") -> Self:
        """Validate a caller's data. `field` is its path in the request, for error messages."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            for part in first["loc"]:
                field += (
                    f"[{part}]"
                    if isinstance(part, int)
                    else f".{part if first['type'] == 'extra_forbidden' else to_camel(part)}"
                )
            field = field.lstrip(".")
            cause = first["msg"].removeprefix("Value error, ")
            kind = TooLarge if first["type"] in _PAST_A_LIMIT else BadInput
            raise kind(f"{field}: {cause}" if field else cause, field=field or None) from None


READS_FORMAT_1: ConfigDict = Model.model_config | {"extra": "ignore"}
"""Ignores unknown fields, which nodes stored in format 1 and bundles from older peers still have."""


class SlimModel:
    """The base of dataclasses that are cached in large numbers. A pydantic model takes five times the memory.

    Instances are validated when read from JSON, but not when constructed directly.
    """

    __slots__ = ()
    __pydantic_config__ = Model.model_config


def exact_json(value: Json, depth: int = 0) -> Json:
    """Refuse what JSON cannot hold exactly."""
    kind = type(value)
    if kind is str:
        if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError:
                raise ValueError("holds a lone surrogate, which is not Unicode text") from None
    elif kind is dict or kind is list:
        if depth >= limits.JSON_DEPTH:
            raise PydanticCustomError("too_deep", "nests deeper than {most}", {"most": limits.JSON_DEPTH})
        for key in value if kind is dict else ():
            if type(key) is not str:
                raise ValueError("has a key that is not a string")
            if not key.isascii():
                exact_json(key)
        for item in value.values() if kind is dict else value:
            if not (type(item) is str and item.isascii()):  # Most are, and a call costs more than the test.
                exact_json(item, depth + 1)
    elif kind is float:
        if not math.isfinite(value):
            raise ValueError("holds NaN or an infinity, which JSON cannot; send it as a string")
    elif kind is int:
        if abs(value) >= _TOO_MANY_DIGITS:
            raise PydanticCustomError(
                "too_long", "holds an integer of more than {most} digits", {"most": limits.INTEGER_DIGITS}
            )
    elif not (value is None or kind is bool):
        raise ValueError(f"holds a {kind.__name__}, which is not JSON")
    return value


ExactJson = Annotated[Json, AfterValidator(exact_json)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=limits.NAME_CHARS)]
Text = Annotated[str, StringConstraints(max_length=limits.TEXT_CHARS)]
