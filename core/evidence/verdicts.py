"""Which of a run's verdicts count, and what they add up to."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from wellworn.core.work import Verdict


class Standing(StrEnum):
    UNJUDGED = "UNJUDGED"
    ACCEPTED = "ACCEPTED"
    REJECTED = "REJECTED"


def counting(verdicts: Iterable[Verdict], actor: str) -> list[Verdict]:
    """Each evaluator's last verdict to arrive, the actor's own aside."""
    latest = {verdict.evaluator: verdict for verdict in verdicts}
    own = actor.strip().casefold()
    return [verdict for name, verdict in latest.items() if name.strip().casefold() != own]


def standing_of(counted: Sequence[Verdict]) -> Standing:
    if not counted:
        return Standing.UNJUDGED
    return Standing.ACCEPTED if all(verdict.accepted for verdict in counted) else Standing.REJECTED


def is_conclusive(counted: Sequence[Verdict]) -> bool:
    return standing_of(counted) is Standing.ACCEPTED and any(verdict.conclusive for verdict in counted)


def is_repeat(verdict: Verdict, stored: Sequence[Verdict], *, with_run: bool) -> bool:
    """Whether a verdict is a retry, which must not bring back one that was since replaced.

    A dated verdict is known by its date. An undated one is a change of mind when it comes alone,
    and a retry when it comes with its run again.
    """
    if verdict.at is not None:
        return verdict in stored
    own = [old for old in stored if old.evaluator == verdict.evaluator]
    if with_run:
        return any((old.accepted, old.conclusive) == (verdict.accepted, verdict.conclusive) for old in own)
    return own[-1:] == [verdict]
