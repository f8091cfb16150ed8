"""The tools' arguments: the fields of `core.work`, described for a model."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from wellworn.core import work
from wellworn.core.work import File, Step


def _fields_of(model: type[BaseModel], omit: Collection[str] = (), **descriptions: str) -> Any:
    """A base class with the model's fields, types and defaults, under their Python names."""
    fields: dict[str, Any] = {}
    for name, field in model.model_fields.items():
        if name not in omit:
            default = ... if field.is_required() else field.get_default(call_default_factory=True)
            described = Field(default, description=descriptions.pop(name, field.description))
            fields[name] = (field.annotation, described)
    assert not descriptions, f"{model.__name__} has no fields {list(descriptions)}"
    return create_model(model.__name__, __config__=ConfigDict(extra="forbid"), **fields)


_WorkFields = _fields_of(
    work.Work,
    omit={"domain", "key", "produces", "primitive", "dial"},
    node_type="The kind of work, as a short stable name: api_route, sql, migration.",
    user="The end user, if the result may hold their personal data.",
    text="The request in words.",
    input='The values that the result depends on: {"entity": "Invoice"}.',
    layer="The layer of the architecture, if patterns differ by it.",
    dependencies="What the answer rests on, each as name@version.",
    steps="Tool calls made so far, with their results, in mid-thread.",
)
_VerdictFields = _fields_of(
    work.Verdict,
    omit={"at"},
    evaluator="What checked it: pytest, tsc, a reviewer. Your own word counts for nothing.",
    conclusive="Only if whatever this check accepts is right.",
    reason="The checker's complaint, if it failed.",
)
_UsageFields = _fields_of(work.Usage)


class Work(_WorkFields):  # type: ignore[misc, valid-type]
    """What is wanted. Describe work of one kind in the same way each time."""

    namespace: str | None = Field(None, description="org/project[/env]. Leave it out to use the default.")
    conventions: dict[str, Any] | None = Field(None, description='The stack, flat: {"language": "python"}.')


# An object, because the MCP library turns a top-level argument that is a string of JSON into that JSON.
class Result(BaseModel):
    """What the work came to."""

    model_config = ConfigDict(extra="forbid")

    output: Any = Field(None, description="The result as text or JSON, unless it is files.")
    files: list[File] = Field([], description="The files written, each in full.")
    paths: list[str] = Field(
        [], description="Files written, by path from the root, in place of their content."
    )
    steps: list[Step] = Field([], description="The tool calls after those of the work.")


class Verdict(_VerdictFields):  # type: ignore[misc, valid-type]
    """The result of a check that really ran."""


class Usage(_UsageFields):  # type: ignore[misc, valid-type]
    """What the model calls of this work took."""
