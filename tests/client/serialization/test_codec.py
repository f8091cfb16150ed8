import json
from collections import OrderedDict
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field, PrivateAttr, RootModel, field_validator

from wellworn.core.canonical import canonical
from wellworn.core.model import exact_json
from wellworn.serialization.codec import Codec, Unrepresentable


class Size(Enum):
    LARGE = 3


class Point(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Line:
    start: Point
    size: Size


@dataclass
class Price:
    cents: int

    def __post_init__(self):
        self.cents *= 100


class Order(BaseModel, extra="allow"):
    count: int = Field(gt=0, alias="Count")
    note: str = "none"
    anything: Any = None
    _seen: int = PrivateAttr(0)

    @field_validator("note")
    @classmethod
    def marked(cls, note):
        return f"!{note}"


def through_json(value, codec=None):
    codec = codec or Codec()
    return codec.decode(json.loads(json.dumps(exact_json(codec.encode(value)))))


@pytest.mark.parametrize(
    "value",
    [
        (1, [2.0, (-0.0,)], {3}),
        {1: "a", (2, 3): frozenset("b")},
        {"$type": "tuple", "value": []},
        [float("inf"), 2**70, b"\xff", 1j, Decimal("1.10"), UUID(int=1), Path("a/b")],
        [date(2020, 1, 2), timedelta(-1, 5), datetime(2020, 1, 2), datetime(2020, 1, 2, tzinfo=UTC)],
        datetime(2020, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris")),
        Line(Point(1.0, 2.5), Size.LARGE),
        Price(3),
        Order(Count=2, note="x", anything=(Price(1),), extra=1),
        RootModel[list[int]]([1]),
    ],
    ids=repr,
)
def test_a_value_comes_back_with_its_types(value):
    back = through_json(value)
    assert (back, repr(back)) == (value, repr(value))


def test_a_model_keeps_what_was_unset_and_what_is_private():
    order = Order(Count=2)
    order._seen = 5
    back = through_json(order)
    assert (back.model_dump(exclude_unset=True), back._seen) == ({"count": 2}, 5)


atoms = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.dates()
values = st.recursive(
    atoms, lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(atoms, inner), max_leaves=8
)


@given(values)
def test_any_value_comes_back(value):
    assert repr(through_json(value)) == repr(value)


def test_values_that_python_tells_apart_hash_apart():
    alike = [1, 1.0, True, "1", (1,), [1], {1}, Decimal(1), {1: 1}, {"1": 1}]
    assert len({canonical(Codec().encode(value)) for value in alike}) == len(alike)


@pytest.mark.parametrize("value", [object(), [len], OrderedDict(), iter([]), "\ud800", {"a": 10**5000}])
def test_what_would_not_come_back_is_refused(value):
    with pytest.raises(Unrepresentable):
        Codec().encode(value)


@pytest.mark.parametrize("name", [f"{__name__}.Price", "pathlib.Path", "os.system"])
def test_a_stored_name_is_never_imported(name):
    with pytest.raises(Unrepresentable):
        Codec().decode({"$type": name, "value": {"cents": 1}})


def test_a_draft_of_a_model_must_pass_the_models_rules():
    codec = Codec()
    data = codec.encode(Order(Count=2))
    assert codec.decode(data, validate=True) == Order(Count=2)
    data["value"]["count"] = -1
    with pytest.raises(Unrepresentable):
        codec.decode(data, validate=True)
