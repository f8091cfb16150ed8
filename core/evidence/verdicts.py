"""Combines a run's verdicts into its standing: accepted, rejected or unjudged."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from wellworn.core.work import Verdict


class Standing(StrEnum):
    UNJUDGED = "UNJUDGED"
    ACCEPTED = "ACCEPTED"
    REJECTED = "REJECTED"


def counting(verdicts: Iterable[Verdict], actor: str) -> list[Verdict]:
    """The verdicts that count: each evaluator's latest, excluding the actor's verdicts on its own run."""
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
    """Whether a verdict is a resent duplicate. Storing it again could override a newer verdict.

    A verdict with a time is a duplicate if an equal one is stored. One without a time is compared with all of
    its evaluator's verdicts when it is resent with its run, and otherwise only with the latest.
    """
    if verdict.at is not None:
        return verdict in stored
    own = [old for old in stored if old.evaluator == verdict.evaluator]
    if with_run:
        return any((old.accepted, old.conclusive) == (verdict.accepted, verdict.conclusive) for old in own)
    return own[-1:] == [verdict]
