"""Splits a run into records (its intent, each step, its outcome) and hashes them at four levels.

- L0: the exact content, with the actor, the thread and all earlier records.
- L1: the structure: the operation, the primitive, the dial zone, and the input and output shapes.
- L2: the primitive and the shapes.
- L3: the shapes alone. The L3 hash of the intent is called the work's boundary.

A shape is field names and JSON types, without values. Records equal at one level are equal at all later ones.

Hashes are BLAKE3 over RFC 8785 JSON. L0 leaves out `verdict`, `followed`, `at` and `pipelineRun`. Dial
zones are cut at 1/3, 1/2 and 2/3. Any list has the shape "list", and an object keyed by numbers or UUIDs
the shape "map". A whole run has the running hash of its records at L1 and L2, and its boundary at L3.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from wellworn.core.canonical import Json, digest
from wellworn.core.work import Primitive, Run, Step, Work

MODEL_DEPENDENCY = "model-id@"
"""The prefix of the dependency that names a request's model."""

# Stored ids depend on these sets. A new field of Work or Run needs no entry in them.
_WORK_ALWAYS_HASHED = {
    *("node_type", "layer", "domain", "key", "text", "input"),
    *("conventions", "dependencies", "produces", "primitive", "dial"),
}
_WORK_ELSEWHERE = {"namespace", "steps"}
_RUN_ALWAYS_HASHED = {"output", "files", "attempts", "constraints", "dependencies"}
_RUN_ELSEWHERE = {"work", "actor", "thread", "steps"}
_RUN_NOT_HASHED = {"verdict", "followed", "at", "pipeline_run", "usage"}

_DIAL_CUTS = (1 / 3, 1 / 2, 2 / 3)
_MAP_KEY = re.compile(r"-?\d+(\.\d+)?|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", list: "list", type(None): "null"}


def is_map(keys: Collection[str]) -> bool:
    """Whether an object's keys are data, not field names."""
    return bool(keys) and all(map(_MAP_KEY.fullmatch, keys))


def dial_zone(dial: float | None) -> int | None:
    return None if dial is None else bisect_right(_DIAL_CUTS, dial)


def shape(value: Json) -> Json:
    """Field names and JSON types, without values."""
    if type(value) is not dict:
        return _TYPES[type(value)]
    return (
        "map"
        if is_map(value)
        else {name: _TYPES.get(type(item)) or shape(item) for name, item in value.items()}
    )


class RecordStructure(NamedTuple):
    """The part of a record that L1 to L3 hash. `takes` and `gives` are its input and output shapes."""

    op: str
    takes: Json
    gives: Json
    primitive: Primitive
    dial: int | None = None

    def hash(self, level: int) -> str:
        fields = {"in": self.takes, "out": self.gives}
        if level <= 2:
            fields["p"] = self.primitive.value
        if level == 1:
            fields |= {"dial": self.dial, "op": self.op}
        return digest(fields, size=32)


@dataclass(frozen=True)
class Record:
    act: str
    clock: int
    l0: str
    effect: RecordStructure


def _intent(work: Work) -> RecordStructure:
    takes = {"text": shape(work.text), "input": shape(work.input)}
    return RecordStructure(work.node_type, takes, work.produces, work.primitive, dial_zone(work.dial))


def _step(step: Step) -> RecordStructure:
    return RecordStructure(step.op, shape(step.args), shape(step.result), step.primitive)


def _hashed_fields(model: Work | Run, always: set[str], left_out: set[str]) -> dict[str, Json]:
    """The fields to hash: those in `always`, and any other not in `left_out` that differs from its default.

    A newly added field thus affects the ids of runs that set it, while stored runs keep their ids.
    """
    others = model.model_fields_set - always - left_out
    fields = model.model_dump(include=always)
    return fields | model.model_dump(mode="json", include=others, exclude_defaults=True) if others else fields


def records(run: Run) -> list[Record]:
    """The intent, one record a step, and the outcome. The last one's L0 covers the whole run."""
    work = run.work
    outcome = RecordStructure(
        "outcome", None, {"output": shape(run.output), "files": bool(run.files)}, Primitive.PUT
    )
    # Hash how many steps came with the work: the same steps, split differently, answer a different request.
    asked = _hashed_fields(work, _WORK_ALWAYS_HASHED, _WORK_ELSEWHERE) | {"given": len(work.steps)}
    # Imported runs once named their model only as the actor, and must keep their ids. The actor is hashed below.
    asked["dependencies"] = [name for name in work.dependencies if name != MODEL_DEPENDENCY + run.actor]
    answered = _hashed_fields(run, _RUN_ALWAYS_HASHED, _RUN_ELSEWHERE | _RUN_NOT_HASHED)
    parts = [
        ("intent", asked, _intent(work)),
        *(("step", step.model_dump(), _step(step)) for step in work.steps + run.steps),
        ("outcome", answered, outcome),
    ]
    shared = {"actor": run.actor, "data_type": work.node_type, "thread": run.thread}
    thread: list[Record] = []
    for clock, (act, body, effect) in enumerate(parts):
        own = {"act": act, "body": body, "clock": clock, "parents": [last.l0 for last in thread[-1:]]}
        thread.append(Record(act, clock, digest(shared | own, size=32), effect))
    return thread


def _links(effects: Iterable[RecordStructure], level: int) -> list[str]:
    links = [""]
    for effect in effects:
        links.append(digest([links[-1], effect.hash(level)], size=32))
    return links[1:]


def chain(effects: Iterable[RecordStructure], level: int) -> str:
    """The running hash of a thread's records at L1 or L2."""
    return _links(effects, level)[-1]


def work_hash(work: Work, level: int) -> str:
    """Hash the work so far: its intent and steps at L1 and L2, and only its intent at L3."""
    if level == 3:
        return _intent(work).hash(3)
    return chain([_intent(work), *map(_step, work.steps)], level)
