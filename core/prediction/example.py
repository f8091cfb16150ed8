"""One model call, as a request and the program that gives its answer."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from wellworn.core.canonical import Json, canonical
from wellworn.core.messages.conversation import USER_STEP
from wellworn.core.model import SlimModel
from wellworn.core.prediction.history import PENDING
from wellworn.core.prediction.request import Request
from wellworn.core.templates.abstraction import abstract
from wellworn.core.templates.nodes import (
    Const,
    Copy,
    Each,
    Facts,
    List,
    Node,
    Number,
    Object,
    Parts,
    Repeat,
    Text,
    merged,
)
from wellworn.core.templates.offer import bounded_outcome
from wellworn.core.templates.paths import Path, Unfillable
from wellworn.core.templates.program import Program
from wellworn.core.templates.spans import Span
from wellworn.core.templates.stages import exact_digest
from wellworn.core.work import Outcome, Run, Step, Work, in_canonical_order

_MOST_FACT_BYTES = 32_000
_PARALLEL = "parallel"
"""The layer of a program whose steps are a set. The predictor has no other use for layers."""
_PROSE_WORDS = 8
_SENTENCE_END = re.compile(r"[.?!](?:\s|$)")

PathChange = Callable[[Path], Path | None]
"""Gives a hole's new path, or None to make its value constant."""


@dataclass(slots=True, kw_only=True)
class Example(SlimModel):
    request: Request
    program: Program
    spans: list[Span] = field(default_factory=list)
    """Where in the text the program's spans lie."""
    answer: str
    """The outcome's `exact_digest`."""
    size: int
    """About how many bytes it holds."""
    has_prose: bool = False
    """Whether the answer is an agent's reply in sentences, which is not searched for spans."""

    @property
    def facts(self) -> Facts:
        return self.request.facts([(self.request.text or "")[start:end] for start, end in self.spans])


def _is_prose(value: Json) -> bool:
    return type(value) is str and value.count(" ") >= _PROSE_WORDS and bool(_SENTENCE_END.search(value))


def _program_of(request: Request, outcome: Outcome, text: str | None) -> tuple[Program, list[Span]]:
    """`abstract` reads steps by position, so the named steps and the derived values are passed as such."""
    derived = [(("derived", name), values) for name, values in request.derived.items()]
    steps = [(("steps", name), step) for name, step in request.steps.items()]
    # Of equal values the first is copied. A value that is still to be used says most about why a call is made.
    pending = [source for source in derived if source[0][1] in PENDING]
    sources = pending + steps + [source for source in derived if source not in pending]
    given = [value if root[0] == "steps" else {"args": None, "result": value} for root, value in sources]
    # Every list is given, since pydantic takes 0.1 ms to make a default one here.
    work = Work.model_construct(
        dependencies=[],
        namespace="",
        node_type="",
        text=text,
        input=request.input,
        steps=[Step.model_construct(op="", **step) for step in given],
    )
    run = Run.model_construct(
        work=work,
        actor="",
        steps=outcome.steps,
        output=outcome.output,
        files=outcome.files,
        followed=[],
        constraints=[],
        dependencies=[],
    )
    facts = {"text": text, "input": request.input, "steps": given}
    facts["steps"] += [{"args": None, "result": None} for _ in outcome.steps]
    program, spans = abstract(run, facts)
    is_set = len(outcome.steps) > 1 and all(step.parallel for step in outcome.steps[:-1])
    # A set of calls is sorted by its values. Sorted by their holes, it is one program for any values.
    actions = sorted(program.actions, key=lambda one: (one.op, repr(one.args))) if is_set else program.actions
    last = len(actions) - 1
    program = Program(
        node_type="",
        layer=_PARALLEL if is_set else "",
        actions=[
            replace(action, waits=place == last and not outcome.complete)
            for place, action in enumerate(actions)
        ],
        output=program.output,
        files=program.files,
    )

    def by_name(path: Path) -> Path:
        if path[0] != "steps":
            return path
        root = sources[int(path[1] or 0)][0]
        return (*root, *path[2 if root[0] == "steps" else 3 :])

    return rewritten(program, by_name, {}) if sources else program, spans


def example_of(request: Request, outcome: Outcome) -> Example:
    # A reply shares many words with the user's turn by chance, so only its identifiers count as copies.
    replies = [step.args for step in outcome.steps if step.op == USER_STEP]
    is_reply = any(map(_is_prose, [*replies, outcome.output] if request.steps else replies))
    program, spans = _program_of(request, outcome, None if is_reply else request.text)
    size = len(canonical([request.input, request.steps, request.derived]))
    if size > _MOST_FACT_BYTES:
        request, size = replace(request, input=None, steps={}, derived={}), 0
    size += program.size + len(request.text or "") + len(request.background) + 100 * len(request.fields)
    return Example(
        request=request,
        program=program,
        spans=spans,
        answer=exact_digest(outcome),
        size=size,
        has_prose=is_reply,
    )


def outcome_from(program: Program, facts: Facts) -> Outcome | None:
    try:
        outcome = bounded_outcome(program, facts, 0)
    except Unfillable:
        return None
    if program.layer == _PARALLEL:
        for step in outcome.steps[:-1]:
            step.parallel = True
        outcome.steps = in_canonical_order(outcome.steps)
    return outcome


def explains(program: Program, example: Example) -> bool:
    """Whether a program without spans gives an example's answer."""
    outcome = None if program.roles else outcome_from(program, example.request.facts([]))
    return outcome is not None and exact_digest(outcome) == example.answer


def leaves_of(program: Program) -> Iterator[Node]:
    """Its nodes other than objects and lists."""
    waiting = [*(action.args for action in program.actions), program.output]
    waiting += [node for file in program.files for node in file]
    for node in waiting:
        if isinstance(node, Object):
            waiting += [node.fields[key] for key in sorted(node.fields)]
        elif isinstance(node, List):
            waiting += node.items
        else:
            yield node


def with_constants(example: Example, numbers: set[int]) -> Example:
    """The example with these of its spans as constant text."""
    kept = [number for number in range(len(example.spans)) if number not in numbers]
    paths: dict[Path, Path] = {("spans", old): ("spans", new) for new, old in enumerate(kept)}
    program = rewritten(
        example.program, lambda path: paths.get(path) if path[0] == "spans" else path, example.facts
    )
    return replace(example, program=program, spans=[example.spans[number] for number in kept])


def rewritten(program: Program, change: PathChange, facts: Facts) -> Program:
    def node(old: Node) -> Node:
        match old:
            case Copy() | Number():
                return type(old)(path) if (path := change(old.path)) else Const(old.fill(facts))
            case Each():
                return Each(change(old.path) or old.path, node(old.body))
            case Text():
                new = Text(parts(old.parts))
                return new if any(new.copies()) else Const(new.fill(facts))
            case Object():
                return folded(Object({key: node(child) for key, child in old.fields.items()}))
            case List():
                return folded(List(list(map(node, old.items))))
        return old

    def folded(new: Object | List) -> Node:
        children = new.fields.values() if isinstance(new, Object) else new.items
        return Const(new.fill(facts)) if all(isinstance(child, Const) for child in children) else new

    def parts(old: Parts) -> Parts:
        new: Parts = []
        for part in old:
            if isinstance(part, Repeat):
                part = Repeat(change(part.path) or part.path, parts(part.body), parts(part.between))
            elif not isinstance(part, str):
                part = type(part)(path, part.form) if (path := change(part.path)) else part.fill(facts)
            new.append(part)
        return merged(new)

    return replace(
        program,
        actions=[replace(action, args=node(action.args)) for action in program.actions],
        output=node(program.output),
        files=[(node(path), node(content)) for path, content in program.files],
    )
