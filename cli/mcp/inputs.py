"""The tools' arguments, described for a model."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from wellworn.core.work import File, Step


class Work(BaseModel):
    """What is wanted. Describe work of one kind in the same way each time."""

    model_config = ConfigDict(extra="forbid")

    node_type: str = Field(description="The kind of work, as a short stable name: api_route, sql, migration.")
    namespace: str | None = Field(None, description="org/project[/env]. Leave it out to use the default.")
    user: str | None = Field(None, description="The end user, if the result may hold their personal data.")
    text: str | None = Field(None, description="The request in words.")
    input: Any = Field(None, description='The values that the result depends on: {"entity": "Invoice"}.')
    layer: str = Field("default", description="The layer of the architecture, if patterns differ by it.")
    conventions: dict[str, Any] | None = Field(None, description='The stack, flat: {"language": "python"}.')
    dependencies: list[str] = Field([], description="What the answer rests on, each as name@version.")
    steps: list[Step] = Field([], description="Tool calls made so far, with their results, in mid-thread.")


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


class Verdict(BaseModel):
    """The result of a check that really ran."""

    model_config = ConfigDict(extra="forbid")

    evaluator: str = Field(
        description="What checked it: pytest, tsc, a reviewer. Your own word counts for nothing."
    )
    accepted: bool
    conclusive: bool = Field(False, description="Only if whatever this check accepts is right.")
    reason: str | None = Field(None, description="The checker's complaint, if it failed.")


class Usage(BaseModel):
    """What the model calls of this work took."""

    model_config = ConfigDict(extra="forbid")

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
