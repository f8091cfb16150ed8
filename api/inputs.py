"""The input types. Their values reach a resolver as dicts, which the models in `core` check."""

from datetime import datetime
from typing import Any

import strawberry
from strawberry import ID, field

from wellworn.api.scalars import JSON
from wellworn.core.work import ConstraintType, Primitive


def _empty(description: str | None = None) -> Any:
    return field(default_factory=list, description=description)


@strawberry.input
class StepInput:
    op: str
    primitive: Primitive = Primitive.CALL
    args: JSON | None = None
    result: JSON | None = None


@strawberry.input
class WorkInput:
    namespace: str
    node_type: str
    layer: str = "default"
    domain: str | None = field(default=None, description="The scope of trust; the node type when absent.")
    key: str | None = field(
        default=None, description="The spec node's id in the caller's own graph. Never matched on."
    )
    user: str | None = field(
        default=None, description="The end user. An answer reaches another only once three users have had it."
    )
    text: str | None = None
    input: JSON | None = field(default=None, description="The spec node's metadata, or the call's arguments.")
    conventions: JSON | None = field(
        default=None, description="Tech stack and naming conventions, as a flat object."
    )
    dependencies: list[str] = _empty(
        "What the answer rests on, each as name@version: a schema, a prompt. Guarded."
    )
    produces: str | None = field(default=None, description="A name for the kind of outcome wanted.")
    primitive: Primitive = Primitive.CALL
    dial: float | None = field(
        default=None, description="The latitude that the caller declares, from 0 to 1."
    )
    steps: list[StepInput] = _empty("The steps taken so far, when matching in the middle of a thread.")


@strawberry.input
class ConstraintInput:
    path: str
    type: ConstraintType
    value: JSON | None = None
    required: bool = False


@strawberry.input
class FileInput:
    path: str
    content: str


@strawberry.input
class VerdictInput:
    evaluator: str
    accepted: bool
    conclusive: bool = field(
        default=False, description="Whatever this check accepts is right, so a draft that passes is evidence."
    )
    reason: str | None = None
    at: datetime | None = None


@strawberry.input(description="What the model calls of one run took.")
class UsageInput:
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = field(default=0.0, description="In one currency of your choice.")


@strawberry.input
class RunInput:
    work: WorkInput
    actor: str
    thread: str | None = field(
        default=None, description="Tells two runs with the same content apart. Without it they are one run."
    )
    pipeline_run: str | None = field(
        default=None, description="The pipeline run that this belongs to, for the match rate per run."
    )
    followed: list[ID] = _empty("The ids of the decisions, outcomes and scaffolds that this run used.")
    steps: list[StepInput] = _empty("The steps after work.steps.")
    output: JSON | None = None
    files: list[FileInput] = _empty()
    attempts: int = 1
    constraints: list[ConstraintInput] = _empty()
    dependencies: list[str] = _empty(
        "What produced it, each as name@version: a model, a package. For lineage only."
    )
    usage: UsageInput | None = None
    verdict: VerdictInput | None = None
    at: datetime | None = None
