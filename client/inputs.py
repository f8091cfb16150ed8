"""What a caller sends. These classes only carry values: the server checks them.

They repeat the fields of `core.work`, for type checkers and so that the SDK starts without pydantic.
A test fails if the two differ.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from functools import cache
from typing import Any, Literal, cast, get_args

Json = Any
Primitive = Literal["GET", "PUT", "CALL", "MAP"]


@cache
def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


class Input:
    def to_json(self) -> dict[str, Json]:
        """The fields that are set, under their GraphQL names."""
        return dict(as_json(self))


@dataclass
class Step(Input):
    op: str
    args: Json = None
    result: Json = None
    primitive: Primitive = "CALL"
    parallel: bool | None = None
    """True if the model asked for the next step in the same call."""


@dataclass
class File(Input):
    path: str
    content: str


@dataclass
class Constraint(Input):
    path: str
    type: Literal["EXISTS", "EQUALS", "CONTAINS", "NUMERIC_GTE", "NUMERIC_LTE"]
    value: Json = None
    required: bool = False


@dataclass
class Verdict(Input):
    evaluator: str
    accepted: bool
    reason: str | None = None
    at: datetime | None = None
    conclusive: bool | None = None
    """True states that whatever this check accepts is right, so that a draft which passes it is evidence."""


@dataclass
class Usage(Input):
    """What the model calls of one run took."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0


@dataclass
class Work(Input):
    namespace: str
    node_type: str
    _: KW_ONLY
    text: str | None = None
    input: Json = None
    user: str | None = None
    layer: str | None = None
    domain: str | None = None
    key: str | None = None
    conventions: Mapping[str, Json] | None = None
    dependencies: Sequence[str] | None = None
    produces: str | None = None
    primitive: Primitive | None = None
    dial: float | None = None
    steps: Sequence[Step] | None = None


WorkLike = Work | Mapping[str, Json]
VerdictLike = Verdict | Mapping[str, Json]


@dataclass
class Run(Input):
    work: WorkLike
    actor: str
    _: KW_ONLY
    output: Json = None
    files: Sequence[File] | Mapping[str, str] | None = None
    """A list of files, or their contents by path."""
    steps: Sequence[Step] | None = None
    verdict: VerdictLike | None = None
    followed: Sequence[str] | None = None
    thread: str | None = None
    pipeline_run: str | None = None
    attempts: int | None = None
    constraints: Sequence[Constraint] | None = None
    dependencies: Sequence[str] | None = None
    usage: Usage | Mapping[str, Json] | None = None
    at: datetime | None = None


RunLike = Run | Mapping[str, Json]


def _needs_conversion(hint: Any) -> bool:
    return hint is datetime or hint in Input.__subclasses__() or any(map(_needs_conversion, get_args(hint)))


_CONVERTED_FIELDS = frozenset(
    camel(field.name)
    for kind in Input.__subclasses__()
    for field in dataclasses.fields(cast(Any, kind))
    if _needs_conversion(field.type)
)
"""The fields that hold another input or a time. All others are sent as they are."""


def as_json(given: Any) -> Any:
    """An input, or a dict of its shape, as a dict. Anything else is left for the server to refuse."""
    if isinstance(given, Input):
        fields = {camel(name): value for name, value in vars(given).items() if value is not None}
    elif isinstance(given, Mapping):
        fields = dict(given)
    else:
        return given
    for name in _CONVERTED_FIELDS.intersection(fields):
        value = fields[name]
        if isinstance(value, datetime):
            fields[name] = value.isoformat()
        elif isinstance(value, list | tuple):
            fields[name] = [as_json(item) for item in value]
        elif name == "files" and isinstance(value, Mapping):
            fields[name] = [{"path": path, "content": content} for path, content in value.items()]
        else:
            fields[name] = as_json(value)
    return fields
