"""A pattern's constraints: inferred from its first input, widened by later ones, or stated by callers."""

from collections.abc import Iterable, Sequence
from typing import Self

from pydantic import Field

from wellworn.core.canonical import Json
from wellworn.core.inference import infer
from wellworn.core.metadata import ABSENT, Token, find, held, holds_text, number, token
from wellworn.core.model import Model
from wellworn.core.namespace import scope_of
from wellworn.core.work import ConstraintType, StatedConstraint, Work

MOST_STATED = 200
_MISSES_TO_REQUIRE = 2


class Constraint(Model):
    path: str
    type: ConstraintType
    value: Json = None
    required: bool = False
    stated: bool = False
    origin: str | None = None
    """The scope whose literal strings the value holds. Nobody outside it may see the value."""
    misses: int = 0
    """The runs that failed it and then abandoned the seed."""


def passes(constraint: Constraint, input: Json) -> bool:
    found = find(input, constraint.path)
    kind = constraint.type
    if found is ABSENT or kind is ConstraintType.EXISTS:
        return found is not ABSENT
    if kind is ConstraintType.EQUALS:
        return token(found) == token(constraint.value)
    if kind is ConstraintType.CONTAINS:
        return bool(held(found, (token(constraint.value),)))
    amount, bound = number(found), number(constraint.value)
    if amount is None or bound is None:
        return False
    return amount >= bound if kind is ConstraintType.NUMERIC_GTE else amount <= bound


def admits(constraints: "Constraints | Iterable[Constraint]", input: Json) -> bool:
    checks = constraints.checks if isinstance(constraints, Constraints) else constraints
    return all(passes(check, input) for check in checks)


class Constraints(Model):
    """A fold over a pattern's runs. A step returns the same object when it changes nothing."""

    checks: list[Constraint] = Field(default_factory=list)
    founded: bool = False

    def widened(self, work: Work, stated: Sequence[StatedConstraint] = ()) -> Self:
        """After an accepted run that founded or joined the pattern."""
        scope = scope_of(work.namespace)
        if self.founded:
            inferred = _loosened([check for check in self.checks if not check.stated], work.input)
        else:
            inferred = [_new(path, kind, value, scope) for path, kind, value in infer(work)]
        said = _restated([check for check in self.checks if check.stated], stated, scope)
        covered = set(map(_test, said))
        return self._with(said + [check for check in inferred if _test(check) not in covered])

    def abandoned(self, work: Work) -> Self:
        """After an accepted run that the pattern seeded, and that went elsewhere."""
        if not self.founded:
            return self
        return self._with([_missed(check, work.input) for check in self.checks])

    def _with(self, checks: list[Constraint]) -> Self:
        same = len(checks) == len(self.checks) and all(
            a is b for a, b in zip(checks, self.checks, strict=True)
        )
        return self if same and self.founded else type(self)(checks=checks, founded=True)


def _new(path: str, kind: ConstraintType, value: Json, scope: str) -> Constraint:
    value = None if kind is ConstraintType.EXISTS else value
    return Constraint(path=path, type=kind, value=value, origin=scope if holds_text(value) else None)


def _test(check: Constraint) -> tuple[str, ConstraintType, Token]:
    return check.path, check.type, token(check.value)


def _missed(check: Constraint, input: Json) -> Constraint:
    if check.stated or check.required or passes(check, input):
        return check
    misses = check.misses + 1
    return check.model_copy(update={"misses": misses, "required": misses >= _MISSES_TO_REQUIRE})


def _loosened(checks: list[Constraint], input: Json) -> list[Constraint]:
    """Each constraint that the input fails gives way to the next weaker one, which starts optional."""
    kept: dict[tuple[str, ConstraintType, Token], Constraint] = {}
    for check in checks:
        if weaker := check if passes(check, input) else _weaker(check, input):
            kept.setdefault(_test(weaker), weaker)
    return list(kept.values())


def _weaker(check: Constraint, input: Json) -> Constraint | None:
    found = find(input, check.path)
    if found is ABSENT or check.type is ConstraintType.CONTAINS:
        return None
    owner, _, last = check.path.rpartition(".")
    if last == "length" and type(find(input, owner)) is list:
        # Once a list has come both empty and not, its length says nothing.
        return Constraint(path=owner, type=ConstraintType.EXISTS)
    if check.type is not ConstraintType.EQUALS and number(found) is not None:
        return Constraint(path=check.path, type=check.type, value=found)
    return Constraint(path=check.path, type=ConstraintType.EXISTS)


def _restated(checks: list[Constraint], stated: Sequence[StatedConstraint], scope: str) -> list[Constraint]:
    """A statement replaces an earlier one on its subject, so that runs cannot pile up contradictions."""
    said = {_subject(check): check for check in checks}
    for statement in stated:
        new = _new(statement.path, statement.type, statement.value, scope)
        new.stated, new.required = True, statement.required
        old = said.get(_subject(new))
        if old is None or _test(old) != _test(new) or old.required != new.required:
            said[_subject(new)] = new
    return sorted(said.values(), key=lambda check: not check.required)[:MOST_STATED]


def _subject(check: Constraint) -> tuple[object, ...]:
    return _test(check) if check.type is ConstraintType.CONTAINS else (check.path, check.type)
