"""Work and runs as a user gives them: in a JSON file, as options, or as options laid over a file."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from cyclopts import Parameter

from wellworn.cli.inputs.files import naming_faults, opened
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, WellwornError
from wellworn.core.logs import Problem, json_stream
from wellworn.core.model import Model
from wellworn.core.work import Run, Usage, Verdict, Work

T = TypeVar("T")
Object = dict[str, Json]
Free = Parameter(allow_leading_hyphen=True)
"""For text that may start with a hyphen, as SQL comments and signed ids do."""


@Parameter(name="*", group="Work")
@dataclass(frozen=True, kw_only=True)
class WorkOptions:
    namespace: str | None = None
    """org/project[/env[/job]]"""
    node_type: str | None = None
    """The kind of work."""
    layer: str | None = None
    """Its layer."""
    user: str | None = None
    """The end user, if the answer may hold their personal data."""
    text: Annotated[str | None, Free] = None
    """The request's words."""
    input: str | None = None
    """Its input, as JSON."""
    conventions: str | None = None
    """Its conventions, as a flat JSON object."""
    depends_on: list[str] | None = None
    """What the answer rests on, as name@version. May be repeated."""

    def over(self, work: Json) -> Json:
        given = _options_named_as_fields(self, Work) | {
            "input": parsed(self.input, "--input"),
            "conventions": parsed(self.conventions, "--conventions"),
            "dependencies": self.depends_on,
        }
        return _laid_over(work, given)


@Parameter(name="*", group="Run")
@dataclass(frozen=True, kw_only=True)
class RunOptions:
    actor: str | None = None
    """The model or agent that did the work."""
    output: Annotated[str | None, Free] = None
    """The output, as text."""
    output_json: str | None = None
    """The output, as JSON."""
    attach: list[Path] | None = None
    """A generated file, stored under the path given. May be repeated."""
    followed: Annotated[list[str] | None, Free] = None
    """The id of a decision, scaffold, draft or replay that the run used. May be repeated."""
    thread: str | None = None
    """Tells this run from another with the same content."""
    verdict: Literal["accept", "reject"] | None = None
    """Without one, the run is no evidence until it is judged."""
    evaluator: str | None = None
    """Who gave the verdict. An actor's verdict on itself counts for nothing."""
    conclusive: bool = False
    """State that whatever the verdict's check accepts is right. Only then is a copied draft evidence."""
    input_tokens: int | None = None
    """The tokens that the run's model calls read."""
    output_tokens: int | None = None
    """The tokens that they wrote."""
    cost: float | None = None
    """What they cost, in one currency of your choice."""

    def over(self, run: Object, work: WorkOptions) -> Object:
        if self.output is not None and self.output_json is not None:
            raise BadInput("Give --output or --output-json, not both.", field="output")
        verdict = _options_named_as_fields(self, Verdict) | {
            "accepted": self.verdict and self.verdict == "accept",
            "conclusive": self.conclusive or None,
        }
        usage = _options_named_as_fields(self, Usage)
        given = _options_named_as_fields(self, Run) | {
            "work": work.over(run.get("work", {})),
            "output": parsed(self.output_json, "--output-json") if self.output is None else self.output,
            "files": list(map(_attached, self.attach or [])) or None,
            "usage": _laid_over(run.get("usage") or {}, usage) or None,
            "verdict": _laid_over(run.get("verdict") or {}, verdict) or None,
        }
        laid: Object = _laid_over(run, given)
        return laid


def _options_named_as_fields(options: WorkOptions | RunOptions, model: type[Model]) -> Object:
    """The options that have the name of one of the model's fields, under that field's JSON name."""
    fields = model.model_fields
    return {fields[name].alias or name: value for name, value in vars(options).items() if name in fields}


def _laid_over(fields: Json, given: Object) -> Json:
    if not isinstance(fields, dict):
        return fields
    return fields | {name: value for name, value in given.items() if value is not None}


def _attached(path: Path) -> Object:
    with naming_faults(path):
        return {"path": path.as_posix(), "content": path.read_text(encoding="utf-8-sig")}


def as_sent(checked: Work | Run) -> Object:
    return checked.model_dump(mode="json", by_alias=True)


def parsed(text: str | None, option: str) -> Json:
    try:
        return None if text is None else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{option} is not valid JSON: {error}", field=option) from None


def each_in(path: Path | None, encoding: str, build: Callable[[Object], T]) -> list[T]:
    """What `build` makes of each object in a JSON file; or, with no file, of an empty one."""
    if path is None:
        return [build({})]
    built = []
    with naming_faults(path), opened(path, encoding, None) as source:
        for record in json_stream.records(source):
            try:
                if isinstance(record, Problem):
                    raise BadInput(record.message)
                if not isinstance(record.value, dict):
                    raise BadInput("is not a JSON object")
                built.append(build(record.value))
            except WellwornError as error:
                raise type(error)(f"{path}, {record.where}: {error}", field=error.field) from None
    if not built:
        raise BadInput(f"{path}: holds no JSON object")
    return built
