"""The composite score of one pattern for one work."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from wellworn.core.canonical import Json, digest
from wellworn.core.model import Model
from wellworn.core.namespace import project_of
from wellworn.core.patterns.constraints import Constraint, passes
from wellworn.core.patterns.input_paths import token
from wellworn.core.work import Work

Share = Annotated[float, Field(ge=0, le=1)]
Conventions = dict[str, Json] | None

STATES = ("CANDIDATE", "VALIDATED", "PROMOTED")
# Scores are given to this many places, so that float noise neither breaks a tie nor passes a threshold.
PLACES = 9


class Weights(Model):
    constraints: Share = 0.40
    state: Share = 0.25
    conventions: Share = 0.20
    success: Share = 0.15
    candidate: Share = 0.25
    validated: Share = 0.65
    promoted: Share = 1.0

    def of_state(self, state: str) -> float:
        return (self.candidate, self.validated, self.promoted)[STATES.index(state)]


@dataclass(slots=True)
class SeedCandidate:
    id: str
    state: str
    constraints: Sequence[Constraint]
    conventions: Conventions
    success: float
    observations: int
    only: str | None = None
    """If set, the only project (org/project) that may use this pattern."""


@dataclass(slots=True)
class ScoredCandidate:
    candidate: SeedCandidate
    score: float
    constraint_satisfaction: float
    promotion_state_weight: float
    convention_match_bonus: float
    historical_success_rate: float
    passed: list[bool]
    dropped: str | None
    """Why it cannot be the seed, whatever its score. It quotes none of the pattern's values."""
    trial: bool = False


def score(candidate: SeedCandidate, work: Work, weights: Weights) -> ScoredCandidate:
    passed = [passes(check, work.input) for check in candidate.constraints]
    satisfaction = sum(passed) / len(passed) if passed else 1.0
    state = weights.of_state(candidate.state)
    bonus = convention_agreement(candidate.conventions, work.conventions)
    total = (
        weights.constraints * satisfaction
        + weights.state * state
        + weights.conventions * bonus
        + weights.success * candidate.success
    )
    dropped = exclusion_reason(candidate.conventions, candidate.only, work)
    if satisfaction < 1:
        for check, ok in zip(candidate.constraints, passed, strict=True):
            if check.required and not ok:
                dropped = dropped or f"the required constraint {check.type} on {check.path} fails"
    return ScoredCandidate(
        candidate, round(total, PLACES), satisfaction, state, bonus, candidate.success, passed, dropped
    )


def convention_agreement(ours: Conventions, theirs: Conventions) -> float:
    """The share of keys, of either side, on which both agree."""
    if not ours or not theirs:
        return float(not ours and not theirs)
    shared = ours.keys() & theirs.keys()
    agreed = sum(_same(key, ours[key], theirs[key]) for key in shared)
    return agreed / (len(ours) + len(theirs) - len(shared))


def exclusion_reason(conventions: Conventions, only: str | None, work: Work) -> str | None:
    """Why the pattern cannot be used for this work regardless of its constraints, or None."""
    if only is not None and only != project_of(work.namespace):
        return "another project keeps it to itself"
    ours, theirs = (conventions or {}).get("language"), (work.conventions or {}).get("language")
    if ours is not None and theirs is not None and not _same("language", ours, theirs):
        return "it is in another language"
    return None


def seal_convention(key: str, value: Json) -> Json:
    """A convention's value as a digest, which another tenant can compare but not read."""
    return {"digest": digest([key, value], size=4)}


def _same(key: str, ours: Json, theirs: Json) -> bool:
    if type(ours) is dict:
        return bool(ours == seal_convention(key, theirs))
    if type(ours) is str and ours == theirs:
        return True
    if key == "language":
        return token(ours).lower() == token(theirs).lower()
    return token(ours) == token(theirs)
