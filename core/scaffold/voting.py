"""Estimates the probability that new code contains a member or line, from the nearest runs that contain it."""

import math
from collections import defaultdict
from collections.abc import Sequence, Set

from wellworn.core.scaffold.spec import SpecFeatures

MOST_VOTERS = 24
"""Three bytes of a bit mask: `Vote.weight` looks up one sum for each."""
_DISCOUNT = 0.7
"""The share of its weight that the nearest run containing a member loses."""
_FLAG_PRIOR, _LISTED_PRIOR, _DETAIL_PRIOR = 0.3, 0.09, 0.03
"""The odds that a flag, an item of a list, or an item's attribute decides any one member."""
_MOST_FLAGS = 24
# One over the probability that a given k of n runs hold something, if any rate is as likely as any other.
_SURPRISE = [[(n + 1) * math.comb(n, k) for k in range(n + 1)] for n in range(2 * MOST_VOTERS + 1)]


def _regularity(contents: Sequence[Set[str]]) -> float:
    """The share of the nearest runs' contents that also occurs in another run."""
    shares = []
    for position, own in enumerate(contents[:4]):
        alone = set(own).difference(*contents[:position], *contents[position + 1 :])
        shares.append(1 - len(alone) / max(len(own), 1))
    return sum(shares) / len(shares)


def _closeness(contents: Sequence[Set[str]]) -> float:
    """How much more the nearest runs have in common with their closest sibling than with the average one."""
    margins = []
    for position, own in enumerate(contents[:4] if len(contents) > 1 else ()):
        others = (*contents[:position], *contents[position + 1 :])
        overlaps = [2 * len(own & other) / (len(own) + len(other) or 1) for other in others]
        margins.append(max(overlaps) - sum(overlaps) / len(overlaps))
    return sum(margins) / max(len(margins), 1)


def _subset_sums(weights: Sequence[float]) -> list[float]:
    """The total weight of each subset, by its bit mask."""
    sums = [0.0]
    for weight in weights:
        sums += [total + weight for total in sums]
    return sums


class Vote:
    """A set of runs is a bit mask, in which bit 0 is the nearest."""

    def __init__(
        self,
        spec: SpecFeatures,
        voters: Sequence[SpecFeatures],
        weights: Sequence[float],
        contents: Sequence[Set[str]],
    ) -> None:
        """`contents` holds the lines, or the declarations, of each run."""
        self.regularity = _regularity(contents)
        # If files come in close pairs, favour the nearest run. If all differ equally, favour the majority.
        sharpness = 0.45 + 3.5 * _closeness(contents)
        self._weights = weights = [math.pow(weight / weights[0], sharpness) for weight in weights]
        self._sums = [_subset_sums(weights[first : first + 8]) for first in range(0, MOST_VOTERS, 8)]
        self._chances: dict[tuple[int, int], float] = {}
        self._flags = _flags(spec, voters)
        # The more alike the siblings are, the likelier it is that a flag, not chance, explains a difference.
        self._exact = self.regularity**3
        self._few = len(voters) <= 2
        self._discount = _DISCOUNT * (1 - (weights[0] / sum(weights)) ** 2)

    def weight(self, runs: int) -> float:
        low, middle, high = self._sums
        return low[runs & 255] + middle[runs >> 8 & 255] + high[runs >> 16]

    def presence(self, holders: int, among: int) -> float:
        """Like `chance`, for a whole member. With only two voters there is no majority, so the nearer decides."""
        return float(bool(holders & among & -among)) if self._few else self.chance(holders, among)

    def chance(self, holders: int, among: int) -> float:
        """The probability that new code contains what the `holders` contain, of the runs in `among`.

        It is their weighted share, averaged with the estimate from each flag that may explain which runs they
        are.
        """
        if (known := self._chances.get((holders, among))) is not None:
            return known
        total, odds = self._share(holders, among), 1.0
        runs, held = among.bit_count(), holders.bit_count()
        # Among irregular files, it is no surprise that one or two have something of their own.
        surprise = _SURPRISE[runs][held] * self.regularity ** (12 / held**2)
        for alike, prior in self._flags if held < runs else ():
            alike &= among
            if 0 < (some := alike.bit_count()) < runs:
                unexplained = prior * surprise
                with_it = (alike & holders).bit_count()
                support = unexplained / (_SURPRISE[some][with_it] * _SURPRISE[runs - some][held - with_it])
                if support > 0.2:
                    total += support * self._share(holders & alike, alike)
                    odds += support
                if holders in (alike, among ^ alike):
                    total += unexplained * self._exact * (holders == alike)
                    odds += unexplained * self._exact
        self._chances[holders, among] = total / odds
        return total / odds

    def _share(self, holders: int, among: int) -> float:
        """The holders' weighted share. The nearest is discounted, since much of any one file is unique to it."""
        if not holders:
            return 0.0
        discount = self._discount * self._weights[(holders & -holders).bit_length() - 1]
        return (self.weight(holders) - discount) / (self.weight(among) - discount / 2)


def _flags(spec: SpecFeatures, voters: Sequence[SpecFeatures]) -> list[tuple[int, float]]:
    """For each flag, the runs that agree with the work on it, and the prior odds that it decides a member."""
    everyone, holders = (1 << len(voters)) - 1, defaultdict[str, int](int)
    for position, voter in enumerate(voters):
        for fact in voter.facts:
            holders[fact] |= 1 << position
    priors: dict[int, float] = {}
    for fact, runs in holders.items():
        # A value that only one run has, such as its entity, explains nothing about other work.
        if ("=" in fact or "[]" in fact) and (
            runs.bit_count() > 1 or fact in spec.facts or fact.endswith("=True")
        ):
            alike = runs if fact in spec.facts else everyone ^ runs
            is_flag = fact in voters[runs.bit_length() - 1].flags
            prior = (_LISTED_PRIOR if "[]" in fact else _FLAG_PRIOR) if is_flag else _DETAIL_PRIOR
            priors[alike] = max(priors.get(alike, 0.0), prior)
    telling = [(alike, prior) for alike, prior in priors.items() if 0 < alike < everyone]
    return sorted(telling, key=lambda flag: (-flag[1], flag[0]))[:_MOST_FLAGS]
