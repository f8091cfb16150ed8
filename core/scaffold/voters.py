"""The accepted runs nearest to a piece of work, by spec, each with the weight of its vote."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from wellworn.core.lazy import lazy
from wellworn.core.scaffold.sibling import Sibling
from wellworn.core.scaffold.spec import SpecFeatures, names_of
from wellworn.core.scaffold.voting import MOST_VOTERS
from wellworn.core.work import Work

_BY_FACTS, _BY_NAMES = 3.0, 5.0
"""The log of the weight gained by a run that shares all the work's facts, or all the words of its names."""
_NEUTRAL_FACTS = 3.0
"""Smoothing, so that a single shared fact does not count as a complete match."""
_SAME_NODE = 100.0


class Voters:
    """Ties go to the earlier example. `shares` multiply the examples' weights."""

    def __init__(self, work: Work, examples: Sequence[Sibling], shares: Sequence[float] = ()) -> None:
        self.spec = SpecFeatures(work)
        weights = _weights(self.spec, [example.spec for example in examples])
        if shares:
            weights = [weight * share for weight, share in zip(weights, shares, strict=True)]
        self.positions = sorted(range(len(examples)), key=lambda n: -round(weights[n], 6))[:MOST_VOTERS]
        """The indexes of the examples that vote, nearest first."""
        self.examples = [examples[position] for position in self.positions]
        self.weights = [weights[position] for position in self.positions]
        self.specs = [example.spec for example in self.examples]

    @lazy
    def names(self) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        """The work's names, and those that they replace in each example."""
        ours, *others = names_of([self.spec, *self.specs])
        return ours, [
            tuple(name and old for name, old in zip(ours, theirs, strict=True)) for theirs in others
        ]

    @lazy
    def cache_key(self) -> Hashable:
        """Equal for two works only if they differ in nothing but their names, and so get the same merged files."""
        known = (self.spec.facts & spec.facts for spec in self.specs)
        lists = tuple((path, tuple(items)) for path, items in self.spec.lists.items())
        return tuple(zip(self.examples, self.weights, self.names[1], known, strict=True)), lists


def _weights(spec: SpecFeatures, others: Sequence[SpecFeatures]) -> list[float]:
    counts = Counter(fact for other in others for fact in other.facts)
    # Rare facts weigh most. One unique to a spec (such as its entity), or common to all, is ignored.
    worth = {
        fact: math.log(1 + len(others) / count) * (0.5 if "[]" in fact or "=" not in fact else 1.0)
        for fact, count in counts.items()
        if (count < len(others) if fact in spec.facts else count > 1 or fact.endswith("=True"))
    }
    rarity = {
        word: math.log((1 + len(others)) / (counts[word] + (word in spec.words)))
        for word in spec.words.union(*(other.words for other in others))
    }
    by_facts = _overlaps(spec.facts, (other.facts for other in others), worth, _NEUTRAL_FACTS)
    by_names = _overlaps(spec.words, (other.words for other in others), rarity, 0.0)
    return [
        math.exp(_BY_FACTS * facts + _BY_NAMES * names)
        * (_SAME_NODE if (spec.key == other.key if spec.key else spec.facts == other.facts) else 1)
        for other, facts, names in zip(others, by_facts, by_names, strict=True)
    ]


def _overlaps(
    ours: frozenset[str], others: Iterable[frozenset[str]], worth: dict[str, float], neutral: float
) -> Iterator[float]:
    """The weighted Jaccard index of each set with ours."""
    total = math.fsum(worth.get(each, 0.0) for each in ours) + neutral
    for other in others:
        theirs = other & worth.keys()
        shared = math.fsum(map(worth.__getitem__, theirs & ours))
        yield (shared + neutral) / (total + math.fsum(map(worth.__getitem__, theirs)) - shared or 1)
