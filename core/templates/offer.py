"""Templates, and offers: a template filled in for one piece of work."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from wellworn.core.canonical import Json, canonical
from wellworn.core.model import SlimModel
from wellworn.core.templates.filled_size import check_fill
from wellworn.core.templates.guard import Guard
from wellworn.core.templates.nodes import Facts, Node
from wellworn.core.templates.paths import Unfillable, at
from wellworn.core.templates.program import Program, known_after
from wellworn.core.templates.situation import Situation
from wellworn.core.work import Outcome


@dataclass(slots=True, kw_only=True)
class Template(SlimModel):
    id: str
    program: Program
    guard: Guard

    @property
    def merit(self) -> tuple[float, int, str]:
        """A sort key that puts the template with the best success rate first."""
        return -self.guard.success, -self.guard.observations, self.id


def values_at(program: Program, facts: Facts, position: int) -> list[Json]:
    """The values of the holes that are known after `position` steps. Raises Unfillable."""
    return [
        at(facts, path) for path in program.holes[: bisect_right(program.holes, position, key=known_after)]
    ]


def follows(program: Program, facts: Facts, position: int) -> bool:
    """Whether the steps taken are those that the program gives, and its echoes hold. Raises Unfillable."""
    if not (position or program.echoes):
        return True
    taken = zip(program.actions, facts["steps"][program.given : position], strict=False)
    pairs = [(action.args, step["args"]) for action, step in taken]
    pairs += [
        (node, at(facts, path)) for path, node in program.echoes if known_after(tuple(path)) <= position
    ]
    check_fill((node for node, _ in pairs), facts)
    return all(canonical(node.fill(facts)) == canonical(value) for node, value in pairs)


def nodes_of(program: Program, position: int = 0, *, whole: bool = False) -> Iterator[Node]:
    """The nodes of the outcome that follows `position` steps or, if `whole`, of all remaining outcomes."""
    for action in islice(program.actions, max(position - program.given, 0), None):
        yield action.args
        if action.waits and not whole:
            return
    yield program.output
    yield from chain.from_iterable(program.files)


def bounded_outcome(program: Program, facts: Facts, position: int) -> Outcome:
    """Raises Unfillable, also if the outcome would be too large."""
    check_fill(nodes_of(program, position), facts)
    return program.outcome(facts, position)


@dataclass(slots=True)
class Offer:
    template: Template
    context: Situation
    facts: Facts
    outcome: Outcome


def offer_of(template: Template, context: Situation, facts: Facts) -> Offer | None:
    """None if the work cannot fill the template."""
    try:
        if follows(template.program, facts, context.position):
            return Offer(template, context, facts, bounded_outcome(template.program, facts, context.position))
    except Unfillable:
        pass
    return None
