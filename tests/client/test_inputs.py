"""The SDK's input classes repeat the fields of `core.work`. These tests fail when the two differ."""

import dataclasses
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import pytest

from wellworn import inputs
from wellworn.core import work

MODELS = {"Constraint": work.StatedConstraint}


def model_of(kind):
    return MODELS.get(kind.__name__) or getattr(work, kind.__name__)


def json_type(hint):
    """A form in which the two declarations of a type are equal. A mapping is only another way to write a value."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return json_type(arguments[0])
    if origin in (Union, UnionType):
        main = [each for each in arguments if each is not NoneType and get_origin(each) is not Mapping]
        return json_type(*main) if main else Any
    if origin in (list, Sequence):
        return [json_type(arguments[0])]
    if origin is Literal:
        return set(arguments)
    if issubclass(hint, Enum):
        return {member.value for member in hint}
    return model_of(hint) if issubclass(hint, inputs.Input) else hint


@pytest.mark.parametrize("kind", inputs.Input.__subclasses__())
def test_an_input_has_the_fields_types_and_defaults_of_its_model(kind):
    ours, theirs = dataclasses.fields(kind), model_of(kind).model_fields
    assert {field.name: (json_type(field.type), field.default is dataclasses.MISSING) for field in ours} == {
        name: (json_type(field.annotation), field.is_required()) for name, field in theirs.items()
    }
    sent = {field.name: field.default for field in ours if field.default not in (None, dataclasses.MISSING)}
    assert sent == {name: theirs[name].default for name in sent}


def test_nested_inputs_and_times_are_converted_and_the_callers_data_is_not():
    at, data = datetime(2026, 1, 2, tzinfo=UTC), {"files": {"a": "b"}}
    run = inputs.Run(
        {"namespace": "a/b", "nodeType": "t", "input": data, "steps": [inputs.Step("look")]},
        "model",
        files={"a.py": "x"},
        constraints=[inputs.Constraint("metadata.a", "EXISTS")],
        verdict=inputs.Verdict("tests", True, at=at),
        usage=inputs.Usage(1, 2),
    )
    parsed = work.Run.parse(run.to_json())
    assert (parsed.work.input, parsed.work.steps[0].op, parsed.files[0].path) == (data, "look", "a.py")
    assert (parsed.constraints[0].path, parsed.usage.output_tokens) == ("metadata.a", 2)
    assert run.to_json()["verdict"]["at"] == at.isoformat()
