"""The policy's ignored paths (`Rules`), and a piece of work with those paths removed (`WorkFacts`)."""

import re
from collections.abc import Sequence
from functools import cached_property

from pydantic import Field

from wellworn.core.canonical import Json
from wellworn.core.hashing import dial_zone, work_hash
from wellworn.core.lazy import lazy
from wellworn.core.model import Model
from wellworn.core.templates.paths import PathTree, dropped, path_tree
from wellworn.core.work import Step, Work

_IGNORABLE = re.compile(
    r"text|dependencies|(input|conventions)(\.[^.]+)*|steps\.(\*|\d+)\.(args|result)(\.[^.]+)*"
)


def is_ignorable(path: str) -> bool:
    return _IGNORABLE.fullmatch(path) is not None


def ignorable(paths: list[str]) -> list[str]:
    for path in paths:
        if not is_ignorable(path):
            raise ValueError(
                f"{path!r} is not a path into work, such as input.requestId or steps.*.result.time"
            )
    return paths


class Rules(Model):
    ignore: list[str] = Field(default_factory=list)

    @cached_property
    def cut(self) -> PathTree:
        return path_tree(
            tuple(None if part == "*" else part for part in path.split(".")) for path in self.ignore
        )


def facts_of(work: Work, steps: Sequence[Step]) -> dict[str, Json]:
    """Everything in a work that may affect its answer. Holes are paths into this, or into the text's `spans`."""
    return {
        "text": work.text,
        "input": work.input,
        "conventions": work.conventions,
        "dependencies": work.dependencies,
        "nodeType": work.node_type,
        "layer": work.layer,
        "domain": work.domain or work.node_type,
        "produces": work.produces,
        "primitive": work.primitive.value,
        "dial": dial_zone(work.dial),
        "steps": [
            {"op": s.op, "primitive": s.primitive.value, "args": s.args, "result": s.result} for s in steps
        ],
    }


class WorkFacts:
    """A work and its steps, whole (`facts`) and without the ignored paths (`intent`, `steps`)."""

    def __init__(self, work: Work, rules: Rules, more: Sequence[Step] = ()) -> None:
        """`more` are the steps that a run took after those of its work."""
        steps = [*work.steps, *more]
        self.work = work
        self.rules = rules
        self.facts = facts_of(work, steps)
        self.ignored: list[list[Json]] = [[] for _ in range(len(steps) + 1)]
        """The ignored values, by the number of steps after which each is known."""
        intent = self.facts.copy()
        del intent["steps"]
        self.intent: dict[str, Json] = dropped(intent, rules.cut, self.ignored[0])
        self.steps: list[dict[str, Json]] = list(self.facts["steps"])
        for rule, cut in rules.cut.get("steps", {}).items():
            for index, step in enumerate(self.steps):
                if rule in (None, str(index)):
                    self.steps[index] = dropped(step, cut, self.ignored[index + 1])

    @lazy
    def boundary(self) -> str:
        return work_hash(self.work, 3)
