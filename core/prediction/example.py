"""One model call, as a request and the program that gives its answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from wellworn.core.canonical import Json, canonical
from wellworn.core.model import Slim
from wellworn.core.prediction.request import Request
from wellworn.core.templates.abstraction import abstract
from wellworn.core.templates.nodes import Facts, Node, Parts, fill, fill_text
from wellworn.core.templates.paths import Unfillable
from wellworn.core.templates.program import Program
from wellworn.core.templates.spans import Span
from wellworn.core.templates.stages import exact_digest
from wellworn.core.work import Outcome, Run, Step, Work

_MOST_FACT_BYTES = 32_000

PathChange = Callable[[list[Json]], list[Json] | None]
"""Gives a hole's new path, or None to make its value constant."""


@dataclass(slots=True, kw_only=True)
class Example(Slim):
    request: Request
    program: Program
    spans: list[Span] = field(default_factory=list)
    """Where in the text the program's spans lie."""
    answer: str
    """The outcome's `exact_digest`."""
    size: int
    """About how many bytes it holds."""

    @property
    def facts(self) -> Facts:
        return self.request.facts([(self.request.text or "")[start:end] for start, end in self.spans])


def example_of(request: Request, outcome: Outcome) -> Example:
    steps = [Step.model_construct(op=name, **step) for name, step in request.steps.items()]
    work = Work.model_construct(
        namespace="", node_type="", text=request.text, input=request.input, steps=steps
    )
    run = Run.model_construct(
        work=work, actor="", steps=outcome.steps, output=outcome.output, files=outcome.files
    )
    facts = {"text": request.text, "input": request.input, "steps": list(request.steps.values())}
    facts["steps"] += [{"args": None, "result": None} for _ in outcome.steps]
    program, spans = abstract(run, facts)
    names, last = list(request.steps), len(program.actions) - 1
    program = Program(
        node_type="",
        layer="",
        actions=[
            replace(action, waits=place == last and not outcome.complete)
            for place, action in enumerate(program.actions)
        ],
        output=program.output,
        files=program.files,
    )
    if names:
        program = rewritten(
            program, lambda path: ["steps", names[path[1]], *path[2:]] if path[0] == "steps" else path, {}
        )
    size = len(canonical([request.input, request.steps]))
    if size > _MOST_FACT_BYTES:
        request, size = replace(request, input=None, steps={}), 0
    size += program.size + len(request.text or "") + len(request.background) + 100 * len(request.fields)
    return Example(request=request, program=program, spans=spans, answer=exact_digest(outcome), size=size)


def outcome_from(program: Program, facts: Facts) -> Outcome | None:
    try:
        return program.outcome(facts, 0)
    except Unfillable:
        return None


def explains(program: Program, example: Example) -> bool:
    """Whether a program without spans gives an example's answer."""
    outcome = None if program.roles else outcome_from(program, example.request.facts([]))
    return outcome is not None and exact_digest(outcome) == example.answer


def leaves_of(program: Program) -> Iterator[Node]:
    """Its nodes other than objects, lists and repeats."""
    waiting = [*(action.args for action in program.actions), program.output]
    waiting += [node for file in program.files for node in file]
    for node in waiting:
        if node[0] == "object":
            waiting += [node[1][key] for key in sorted(node[1])]
        elif node[0] in ("list", "each"):
            waiting += node[1] if node[0] == "list" else [node[2]]
        else:
            yield node


def with_constants(example: Example, numbers: set[int]) -> Example:
    """The example with these spans of its text taken as constant, not as copied."""
    kept = [number for number in range(len(example.spans)) if number not in numbers]

    def change(path: list[Json]) -> list[Json] | None:
        if path[0] != "spans":
            return path
        return None if path[1] in numbers else ["spans", kept.index(path[1])]

    program = rewritten(example.program, change, example.facts)
    return replace(example, program=program, spans=[example.spans[number] for number in kept])


def rewritten(program: Program, change: PathChange, facts: Facts) -> Program:
    def node(old: Node) -> Node:
        kind, body = old[0], old[1]
        if kind == "const":
            return old
        if kind in ("copy", "number"):
            return [kind, path] if (path := change(body)) else ["const", fill(old, facts)]
        if kind == "each":
            return [kind, change(body), node(old[2])]
        if kind == "text":
            new = [kind, parts(body)]
            constant = all(type(part) is str for part in new[1])
        else:
            children = list(map(node, body.values() if kind == "object" else body))
            new = [kind, dict(zip(body, children, strict=True)) if kind == "object" else children]
            constant = all(child[0] == "const" for child in children)
        return ["const", fill(new, facts)] if constant else new

    def parts(old: Parts) -> Parts:
        new: Parts = []
        for part in old:
            if type(part) is not str and part[0] == "each":
                part = ["each", change(part[1]), parts(part[2]), parts(part[3])]
            elif type(part) is not str:
                part = ["copy", path, part[2]] if (path := change(part[1])) else fill_text([part], facts)
            if type(part) is str and new and type(new[-1]) is str:
                new[-1] += part
            else:
                new.append(part)
        return new

    return replace(
        program,
        actions=[replace(action, args=node(action.args)) for action in program.actions],
        output=node(program.output),
        files=[(node(path), node(content)) for path, content in program.files],
    )
