"""A pattern's constraints: inferred from its first input, widened by later ones, or stated by callers.

A required constraint becomes optional again when a run that fails it joins. One that was widened away
comes back, optional, while at least two and more than a third of the runs that fail it have abandoned the
seed. So one odd run does not make a pattern take the work of a narrower one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from operator import not_
from sys import intern
from typing import Annotated, Self, TypeVar

from msgspec import Raw, Struct
from msgspec.json import Decoder
from pydantic import Field, TypeAdapter

from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.model import SlimModel
from wellworn.core.namespace import project_of, scope_of
from wellworn.core.patterns.inference import infer, unlikely_constraints, weaker
from wellworn.core.patterns.input_paths import (
    ABSENT,
    Token,
    contained_tokens,
    find,
    holds_text,
    number,
    token,
)
from wellworn.core.work import ConstraintType, StatedConstraint, Work

# Inferred, stated and contradicted constraints together must fit the ranking's one-byte counters.
MOST_CONTRADICTED = 23
_MISSES_TO_ACTIVATE = 2
# A miss outweighs a join: an active constraint prevents further misses, while joins keep being counted.
_JOINS_A_MISS = 2
# An inactive constraint is dropped once its joins exceed the limit for reactivation by this many.
_JOINS_TO_FORGET = 16
UNKNOWN_PROJECT = "?"
"""Stands for the projects of runs that were stored before projects were tracked."""

T = TypeVar("T")
Sparse = Annotated[T, Field(exclude_if=not_)]


@dataclass(slots=True)
class Constraint(SlimModel):
    path: str
    type: ConstraintType
    value: Json = None
    required: Sparse[bool] = False
    stated: Sparse[bool] = False
    origin: Sparse[str | None] = None
    """The scope whose strings or numbers the value holds. Nobody outside it may see the value."""
    misses: Sparse[int] = 0
    """How many runs failed this constraint and then abandoned the seed. Evidence for the constraint."""
    joins: Sparse[int] = 0
    """How many runs failed this constraint but still joined the pattern. Evidence against it."""


def passes(constraint: Constraint, input: Json) -> bool:
    found = find(input, constraint.path)
    kind = constraint.type
    if found is ABSENT or kind is ConstraintType.EXISTS:
        return found is not ABSENT
    if kind is ConstraintType.EQUALS:
        return token(found) == token(constraint.value)
    if kind is ConstraintType.CONTAINS:
        return bool(contained_tokens(found, (token(constraint.value),)))
    amount, bound = number(found), number(constraint.value)
    if amount is None or bound is None:
        return False
    return amount >= bound if kind is ConstraintType.NUMERIC_GTE else amount <= bound


def admits(constraints: "Constraints | Iterable[Constraint]", input: Json) -> bool:
    checks = constraints.checks if isinstance(constraints, Constraints) else constraints
    return all(passes(check, input) for check in checks)


@dataclass(slots=True, kw_only=True)
class Constraints(SlimModel):
    """A pattern's constraints, updated run by run. An update returns the same object if nothing changes."""

    checks: list[Constraint] = field(default_factory=list)
    aside: list[Constraint] = field(default_factory=list)
    """Inferred constraints that a joining run failed. They are inactive until enough misses reactivate them."""
    founded: bool = False
    projects: tuple[str, ...] = ()

    @property
    def sources(self) -> tuple[str, ...]:
        """The projects whose runs contributed. Every constraint's path came from one of them."""
        return self.projects or ((UNKNOWN_PROJECT,) if self.founded else ())

    def widened(self, work: Work, stated: Sequence[StatedConstraint] = ()) -> Self:
        """The constraints after an accepted run founded or joined the pattern."""
        scope = scope_of(work.namespace)
        if self.founded:
            inferred = _loosened([check for check in self.checks + self.aside if not check.stated], work)
        else:
            guesses = infer(work)
            inferred = [_new(*guess, scope) for guess in guesses]
            inferred += [
                _counted(_new(*guess, scope), joins=1) for guess in unlikely_constraints(guesses, work.input)
            ]
        said = _restated([check for check in self.checks if check.stated], stated, scope)
        covered = set(map(_test, said))
        widened = self._with(said + [check for check in inferred if _test(check) not in covered])
        project = project_of(work.namespace)
        return widened if project in self.projects else replace(widened, projects=(*self.sources, project))

    def abandoned(self, work: Work) -> Self:
        """The constraints after an accepted run was seeded by this pattern but ended up in another."""
        known = self.checks + self.aside
        failed = [check for check in known if not check.stated and not passes(check, work.input)]
        # Count the miss against constraints that no joining run has failed or, if there are none, against the rest.
        suspects = [check for check in failed if not check.joins] or failed
        blamed = {id(check) for check in suspects if not check.required}
        if not blamed:
            return self
        return self._with([_counted(check, misses=1) if id(check) in blamed else check for check in known])

    def _with(self, known: list[Constraint]) -> Self:
        if self.founded and list(map(id, known)) == list(map(id, self.checks + self.aside)):
            return self
        contradicted = [check for check in known if check.joins][:MOST_CONTRADICTED]
        return type(self)(
            checks=[check for check in known if not check.joins]
            + list(filter(_predicts_misses, contradicted)),
            aside=[check for check in contradicted if not _predicts_misses(check)],
            founded=True,
            projects=self.projects,
        )


def _new(path: str, kind: ConstraintType, value: Json, scope: str, *, stated: bool = False) -> Constraint:
    value = None if kind is ConstraintType.EXISTS else value
    # An inferred bound is one run's own number, such as a salary. 0 and 1 say only whether a list is empty.
    private = holds_text(value) or (not stated and value not in (None, 0, 1))
    return Constraint(path=path, type=kind, value=value, stated=stated, origin=scope if private else None)


def _test(check: Constraint) -> tuple[str, ConstraintType, Token]:
    return check.path, check.type, token(check.value)


def _predicts_misses(check: Constraint) -> bool:
    """Whether work that fails it has abandoned the seed at least twice, and often enough."""
    return check.misses >= _MISSES_TO_ACTIVATE and check.joins < _JOINS_A_MISS * check.misses


def _counted(check: Constraint, *, joins: int = 0, misses: int = 0) -> Constraint:
    joins, misses = check.joins + joins, check.misses + misses
    return replace(check, joins=joins, misses=misses, required=misses >= _MISSES_TO_ACTIVATE and not joins)


def _loosened(known: list[Constraint], work: Work) -> list[Constraint]:
    """Deactivate each constraint that the input fails, and add the next weaker one in its place."""
    verdicts = [(check, passes(check, work.input)) for check in known]
    firm = {check.path for check, passed in verdicts if passed and not check.joins}
    kept: list[Constraint] = []
    for check, passed in verdicts:
        if passed:
            kept.append(check)
        elif check.joins:
            if check.joins < _JOINS_A_MISS * check.misses + _JOINS_TO_FORGET:
                kept.append(_counted(check, joins=1))
        else:
            if guess := weaker(check.path, check.type, work, firm):
                kept.append(_new(*guess, scope_of(work.namespace)))
            # A numeric bound is just moved. Any other constraint has its misses reset, so that this run passes.
            if not guess or guess[:2] != (check.path, check.type):
                kept.append(_counted(check, joins=1, misses=-check.misses))
    return list({_test(check): check for check in kept}.values())


def _restated(checks: list[Constraint], stated: Sequence[StatedConstraint], scope: str) -> list[Constraint]:
    """A stated constraint replaces an earlier one of the same path and type, so contradictions cannot build up."""
    said = {_subject(check): check for check in checks}
    for statement in stated:
        new = _new(statement.path, statement.type, statement.value, scope, stated=True)
        new = replace(new, required=statement.required)
        old = said.get(_subject(new))
        if old is None or _test(old) != _test(new) or old.required != new.required:
            said[_subject(new)] = new
    return sorted(said.values(), key=lambda check: not check.required)[: limits.CONSTRAINTS]


def _subject(check: Constraint) -> tuple[object, ...]:
    return _test(check) if check.type is ConstraintType.CONTAINS else (check.path, check.type)


class _RawConstraints(Struct):
    checks: tuple[Raw, ...] = ()
    aside: tuple[Raw, ...] = ()
    founded: bool = False
    projects: tuple[str, ...] = ()


_split = Decoder(_RawConstraints).decode
_read_one = lru_cache(maxsize=4096)(TypeAdapter(Constraint).validator.validate_json)


def read_constraints(stored: str) -> Constraints:
    """Parse stored constraints. Equal ones share one object, since many patterns repeat the same tests."""
    unread = _split(stored)
    return Constraints(
        checks=list(map(_read_one, map(bytes, unread.checks))),
        aside=list(map(_read_one, map(bytes, unread.aside))),
        founded=unread.founded,
        projects=tuple(map(intern, unread.projects)),
    )
