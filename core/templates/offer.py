"""A template held against one piece of work."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from wellworn.core.canonical import Json, canonical, digest
from wellworn.core.lazy import lazy
from wellworn.core.model import Slim
from wellworn.core.templates import profile
from wellworn.core.templates.context import Context
from wellworn.core.templates.guard import Guard, Hole, mark_of
from wellworn.core.templates.nodes import Facts
from wellworn.core.templates.paths import Path, Unfillable, at, named
from wellworn.core.templates.program import Program, known_after
from wellworn.core.templates.rules import Rules
from wellworn.core.work import Outcome


@dataclass(slots=True, kw_only=True)
class Template(Slim):
    id: str
    program: Program
    guard: Guard

    @property
    def merit(self) -> tuple[float, int, str]:
        """Sorts the template that has been right most often first."""
        guard = self.guard
        return (
            -(guard.observations + 1) / (guard.observations + guard.misses + 2),
            -guard.observations,
            self.id,
        )


def values_at(program: Program, facts: Facts, position: int) -> list[Json]:
    """The values of the holes that are known after `position` steps. Raises Unfillable."""
    return [
        at(facts, path) for path in program.holes[: bisect_right(program.holes, position, key=known_after)]
    ]


def extended(binding: str, index: int, value: Json) -> str:
    """A running digest of hole values."""
    return digest([binding, index, value], size=8)


def follows(program: Program, facts: Facts, position: int) -> bool:
    """Whether the steps taken are those that the program gives, and its echoes hold. Raises Unfillable."""
    if not (position or program.echoes):
        return True
    taken = zip(program.actions, facts["steps"][program.given : position], strict=False)
    pairs = [(action.args, step["args"]) for action, step in taken]
    pairs += [
        (node, at(facts, path)) for path, node in program.echoes if known_after(tuple(path)) <= position
    ]
    return all(canonical(node.fill(facts)) == canonical(value) for node, value in pairs)


class Offer:
    """Raises Unfillable if the work cannot fill the template."""

    def __init__(
        self,
        template: Template,
        context: Context,
        facts: Facts,
        rules: Rules,
        unseen: Callable[[], list[str]] | None = None,
    ) -> None:
        self.template = template
        self.context = context
        self.facts = facts
        self.values = values_at(template.program, facts, context.position)
        self.outcome: Outcome = template.program.outcome(facts, context.position)
        self.unseen = unseen
        """For a guess: says what sets the work apart from the context."""
        self._rules = rules

    @lazy
    def admitted(self) -> bool:
        """Whether the evidence covers this work."""
        return self.unseen is None and next(self._objections(), None) is None

    @property
    def lacking(self) -> list[str]:
        return [*(self.unseen() if self.unseen else ()), *self._objections(explain=True)]

    @property
    def moves_a_still_hole(self) -> bool:
        guard = self.template.guard
        return any(
            guard.is_still(n) and mark_of(value) not in guard.holes[n].values
            for n, value in enumerate(self.values)
        )

    def _objections(self, *, explain: bool = False) -> Iterator[str]:
        guard, paths = self.template.guard, self.template.program.holes
        closed = guard.closed(self._rules)[: len(self.values)]
        whole = partial = ""
        for index, value in enumerate(self.values) if any(closed) else ():
            whole = extended(whole, index, value)
            partial = extended(partial, index, value) if closed[index] else partial
        if whole and whole in self.context.bindings:
            return
        if partial and partial not in self.context.closed_bindings:
            new = [
                n
                for n, value in enumerate(self.values)
                if closed[n] and mark_of(value) not in guard.holes[n].values
            ]
            for index in new[:5] if explain else ():
                yield (
                    f"The hole {named(paths[index])} takes only values seen before, until {guard.needed(self._rules)} "
                    f"new ones in a row are predicted rightly; so far {guard.holes[index].streak} were."
                )
            if not (explain and (new or self.unseen)):
                yield "These values have not been seen together."
        for index, (path, hole, value) in enumerate(zip(paths, guard.holes, self.values, strict=False)):
            if not (explain and closed[index]) and (trait := self._strange(index, path, hole, value)):
                yield f"The value of {named(path)} is unlike those seen, in its {trait}."

    def _strange(self, index: int, path: Path, hole: Hole, value: Json) -> str | None:
        # An ignored counter or clock that the outcome echoes always lies past the range seen.
        ignored = self._rules.ignores(path)
        bounds, amount = self.context.amounts.get(index), profile.amount_of(value)
        if bounds and amount is not None and not (ignored or bounds[0] <= amount <= bounds[1]):
            return "range"
        return profile.outside(hole.traits, value, any_amount=ignored)


def offer_of(
    template: Template,
    context: Context,
    facts: Facts,
    rules: Rules,
    unseen: Callable[[], list[str]] | None = None,
) -> Offer | None:
    try:
        if unseen is None and not follows(template.program, facts, context.position):
            return None
        return Offer(template, context, facts, rules, unseen)
    except Unfillable:
        return None
