"""What a caller sends: work, runs and verdicts; and the outcome that it may get back."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from wellworn.core import limits
from wellworn.core.canonical import Json, canonical
from wellworn.core.model import ExactJson, Model, Name, Text
from wellworn.core.namespace import Namespace

Moment = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]
Token = Annotated[Text, "the signed id of a decision, an outcome or a scaffold"]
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
    parallel: bool = Field(
        default=False,
        exclude_if=lambda parallel: not parallel,
        description="The model asked for the next step in the same call. Such steps are a set, kept in sorted order.",
    )


def in_canonical_order(steps: list[Step]) -> list[Step]:
    """Sort each set of parallel steps, so that the order in which the model listed them makes no difference."""
    ordered: list[Step] = []
    for end, step in enumerate(steps, 1):
        if step.parallel:
            continue
        if len(together := steps[len(ordered) : end]) > 1:
            together.sort(key=lambda each: (each.op, canonical(each.args)))
            together = [each.model_copy(update={"parallel": each is not together[-1]}) for each in together]
        ordered += together
    return ordered + steps[len(ordered) :]


Steps = Annotated[list[Step], Field(max_length=limits.STEPS), AfterValidator(in_canonical_order)]


class File(Model):
    path: Annotated[str, Field(min_length=1, max_length=4096)]
    content: Annotated[str, Field(max_length=limits.FILE_CHARS)]


class Work(Model):
    namespace: Namespace
    node_type: Name
    layer: Name = "default"
    domain: Name | None = Field(default=None, description="The scope of trust; the node type when absent.")
    key: Text | None = Field(
        default=None, description="The spec node's id in the caller's own graph. Never matched on."
    )
    user: Name | None = Field(
        default=None, description="The end user. An answer reaches another only once three users have had it."
    )
    text: Text | None = None
    input: ExactJson = Field(default=None, description="The spec node's metadata, or the call's arguments.")
    conventions: ExactJson = Field(
        default=None, description="Tech stack and naming conventions, as a flat object."
    )
    dependencies: Dependencies = Field(
        default_factory=list,
        description="What the answer rests on, each as name@version: a schema, a prompt. Guarded.",
    )
    produces: Name | None = Field(default=None, description="A name for the kind of outcome wanted.")
    primitive: Primitive = Primitive.CALL
    dial: Annotated[float, Field(ge=0, le=1)] | None = Field(
        default=None, description="The latitude that the caller declares, from 0 to 1."
    )
    steps: Steps = Field(
        default_factory=list,
        description="The steps taken so far, when matching in the middle of a thread.",
    )

    @field_validator("conventions")
    @classmethod
    def _flat(cls, conventions: Json) -> Json:
        if conventions is not None and (
            not isinstance(conventions, dict) or any(isinstance(v, dict | list) for v in conventions.values())
        ):
            raise ValueError('must be a flat object, such as {"language": "python"}')
        return conventions or None


class StatedConstraint(Model, title="Constraint"):
    """A test on the work's input, for the pattern that the run founds or joins.

    Paths: `metadata.db.kind` is a nested field, `metadata.fields.length` a list's size,
    `metadata.fields.0.name` one item, `metadata.fields.type` every item's type, and
    `metadata.query|header` two lists joined. A backslash escapes a dot, a bar or itself.

    EXISTS passes on null too. EQUALS compares JSON, so 1, "1" and true differ. CONTAINS looks for a list's
    item, an object's key or part of a string. NUMERIC_GTE and NUMERIC_LTE compare as doubles.

    A later constraint with the same path and type replaces an earlier one, except that CONTAINS adds one
    for each value. A pattern keeps 200, the required ones first.
    """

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
    conclusive: bool = Field(
        default=False, description="Whatever this check accepts is right, so a draft that passes is evidence."
    )
    reason: Text | None = None
    at: Moment | None = None


Tokens = Annotated[int, Field(ge=0, lt=2**31, strict=True)]


class Usage(Model):
    """What the model calls of one run took."""

    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    cost: float = Field(default=0.0, ge=0, le=10**6, description="In one currency of your choice.")


class Run(Model):
    work: Work
    actor: Name
    thread: Name | None = Field(
        default=None, description="Tells two runs with the same content apart. Without it they are one run."
    )
    pipeline_run: Name | None = Field(
        default=None, description="The pipeline run that this belongs to, for the match rate per run."
    )
    followed: list[Token] = Field(
        default_factory=list,
        max_length=limits.LIST_ITEMS,
        description="The ids of the decisions, outcomes and scaffolds that this run used.",
    )
    steps: Steps = Field(default_factory=list, description="The steps after work.steps.")
    output: ExactJson = None
    files: list[File] = Field(default_factory=list, max_length=limits.FILES)
    attempts: int = Field(default=1, ge=1, lt=2**31)
    constraints: list[StatedConstraint] = Field(default_factory=list, max_length=limits.CONSTRAINTS)
    dependencies: Dependencies = Field(
        default_factory=list,
        description="What produced it, each as name@version: a model, a package. For lineage only.",
    )
    usage: Usage | None = None
    verdict: Verdict | None = None
    at: Moment | None = None

    @field_validator("steps")
    @classmethod
    def _last_is_not_parallel(cls, steps: list[Step]) -> list[Step]:
        if steps and steps[-1].parallel:
            raise ValueError("the last step is parallel to none; set parallel on all but the last of a set")
        return steps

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


def language_of(conventions: Json) -> str | None:
    language = (conventions or {}).get("language")
    return None if language is None else str(language).lower()
