"""What a caller sends: work, runs and verdicts; and the outcome that it may get back."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.model import ExactJson, Model, Name, Text
from wellworn.core.namespace import Namespace

Moment = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]
Dependencies = Annotated[
    list[Name], Field(max_length=limits.LIST_ITEMS), AfterValidator(lambda names: sorted(set(names)))
]


class Primitive(StrEnum):
    GET = "GET"
    PUT = "PUT"
    CALL = "CALL"
    MAP = "MAP"


class ConstraintType(StrEnum):
    EXISTS = "EXISTS"
    EQUALS = "EQUALS"
    CONTAINS = "CONTAINS"
    NUMERIC_GTE = "NUMERIC_GTE"
    NUMERIC_LTE = "NUMERIC_LTE"


class Step(Model):
    op: Name
    primitive: Primitive = Primitive.CALL
    args: ExactJson = None
    result: ExactJson = None


class File(Model):
    path: Annotated[str, Field(min_length=1, max_length=4096)]
    content: Annotated[str, Field(max_length=limits.FILE_CHARS)]


class Work(Model):
    namespace: Namespace
    node_type: Name
    layer: Name = "default"
    domain: Name | None = None
    key: Text | None = None
    user: Name | None = None
    text: Text | None = None
    input: ExactJson = None
    conventions: ExactJson = None
    dependencies: Dependencies = Field(default_factory=list)
    produces: Name | None = None
    primitive: Primitive = Primitive.CALL
    dial: Annotated[float, Field(ge=0, le=1)] | None = None
    steps: list[Step] = Field(default_factory=list, max_length=limits.STEPS)

    @field_validator("conventions")
    @classmethod
    def _flat(cls, conventions: Json) -> Json:
        if conventions is not None and (
            not isinstance(conventions, dict) or any(isinstance(v, dict | list) for v in conventions.values())
        ):
            raise ValueError('must be a flat object, such as {"language": "python"}')
        return conventions or None


class StatedConstraint(Model):
    path: Name
    type: ConstraintType
    value: ExactJson = None
    required: bool = False

    @model_validator(mode="after")
    def _checkable(self) -> Self:
        if self.path.partition(".")[0] != "metadata":
            raise ValueError("the path must lie under metadata, as in metadata.fields")
        numeric = self.type in (ConstraintType.NUMERIC_GTE, ConstraintType.NUMERIC_LTE)
        if numeric and type(self.value) not in (int, float):
            raise ValueError(f"{self.type} needs a number as its value")
        return self


class Verdict(Model):
    evaluator: Name
    accepted: bool
    conclusive: bool = False
    reason: Text | None = None
    at: Moment | None = None


Tokens = Annotated[int, Field(ge=0, lt=2**31, strict=True)]


class Usage(Model):
    """What the model calls of one run took."""

    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    cost: Annotated[float, Field(ge=0, le=10**6)] = 0.0


class Run(Model):
    work: Work
    actor: Name
    thread: Name | None = None
    pipeline_run: Name | None = None
    followed: list[Text] = Field(default_factory=list, max_length=limits.LIST_ITEMS)
    steps: list[Step] = Field(default_factory=list, max_length=limits.STEPS)
    output: ExactJson = None
    files: list[File] = Field(default_factory=list, max_length=limits.FILES)
    attempts: int = Field(default=1, ge=1, lt=2**31)
    constraints: list[StatedConstraint] = Field(default_factory=list, max_length=limits.CONSTRAINTS)
    dependencies: Dependencies = Field(default_factory=list)
    usage: Usage | None = None
    verdict: Verdict | None = None
    at: Moment | None = None

    @field_validator("files")
    @classmethod
    def _one_file_a_path(cls, files: list[File]) -> list[File]:
        if len({file.path for file in files}) < len(files):
            raise ValueError("two files have the same path")
        return files


class Outcome(Model):
    """What to do next. Its steps have no results; `output` and `files` are set once it is complete."""

    steps: list[Step] = Field(default_factory=list)
    output: Json = None
    files: list[File] = Field(default_factory=list)
    complete: bool = True
