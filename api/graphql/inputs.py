"""The GraphQL input types, derived from the models in `core.work`.

A value reaches its resolver as the dict that the client sent, for the model to check as it checks plain JSON.
"""

from datetime import datetime
from enum import Enum
from functools import cache
from types import GenericAlias, NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Union, get_args, get_origin

import strawberry
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from strawberry.types import get_object_definition

from wellworn.api.graphql.scalars import JSON
from wellworn.core.work import Run, Token, Verdict, Work


@cache
def _input_type(model: type[BaseModel]) -> type:
    fields = model.model_fields
    namespace = {name: _field(field) for name, field in fields.items()}
    namespace["__annotations__"] = {name: _field_type(field) for name, field in fields.items()}
    name = f"{model.model_config.get('title', model.__name__)}Input"
    declared: type = strawberry.input(type(name, (), namespace), description=model.__doc__)
    get_object_definition(declared, strict=True).from_input = lambda _, value, __: value
    return declared


def _field(field: FieldInfo) -> Any:
    if field.is_required():
        return strawberry.field(description=field.description)
    default = field.get_default(call_default_factory=True)
    return strawberry.field(default_factory=lambda: default, description=field.description)


def _field_type(field: FieldInfo) -> Any:
    kind = _graphql_type(field.annotation)
    return kind | None if field.default is None else kind


def _graphql_type(annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation == Token:
        return strawberry.ID
    if origin is Annotated:
        return _graphql_type(arguments[0])
    if origin in (Union, UnionType):
        (present,) = (argument for argument in arguments if argument is not NoneType)
        return _graphql_type(present)
    if origin is list:
        return GenericAlias(list, _graphql_type(arguments[0]))
    if annotation is Any:
        return JSON
    if issubclass(annotation, BaseModel):
        return _input_type(annotation)
    assert issubclass(annotation, str | int | float | datetime | Enum)
    return annotation


if TYPE_CHECKING:
    WorkInput = dict[str, Any]
    RunInput = dict[str, Any]
    VerdictInput = dict[str, Any]
else:
    WorkInput, RunInput, VerdictInput = map(_input_type, (Work, Run, Verdict))
