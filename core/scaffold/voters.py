"""The accepted runs nearest to a piece of work, by spec, each with the weight of its vote."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from wellworn.core.scaffold import voting
from wellworn.core.scaffold.example import Example
from wellworn.core.scaffold.spec import Spec, names_of
from wellworn.core.work import Work

SHARPNESS = 4.0
MINOR = 0.5
SMOOTH = 1.0
_SAME_NODE = 100.0
_PREFERRED = 30.0


class Voters:
    """Of examples that are equally near, the earlier counts as the nearer. The first `preferred` outvote the rest."""

    def __init__(self, work: Work, examples: Sequence[Example], preferred: int = 0) -> None:
        self.spec = Spec(work)
        weights = _weights(self.spec, [example.spec for example in examples])
        weights[:preferred] = [weight * _PREFERRED for weight in weights[:preferred]]
        self.positions = sorted(range(len(examples)), key=lambda n: -round(weights[n], 6))[
            : voting.MOST_VOTERS
        ]
        """Those of the examples that vote, nearest first."""
        self.examples = [examples[position] for position in self.positions]
        self.weights = [weights[position] for position in self.positions]
        self.specs = [example.spec for example in self.examples]

    @cached_property
    def names(self) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        """The work's names, and those that they replace in each example."""
        ours, *others = names_of([self.spec, *self.specs])
        return ours, [
            tuple(name and old for name, old in zip(ours, theirs, strict=True)) for theirs in others
        ]


def _weights(spec: Spec, others: Sequence[Spec]) -> list[float]:
    counts = Counter(fact for other in others for fact in other.facts)
    # A rare fact says most. One that a single spec has, as it does its entity, or that all have, says nothing.
    worth = {
        fact: math.log(1 + len(others) / count) * (MINOR if "[]" in fact or "=" not in fact else 1.0)
        for fact, count in counts.items()
        if (count < len(others) if fact in spec.facts else count > 1 or fact.endswith("=True"))
    }
    total = sum(worth.get(fact, 0.0) for fact in spec.facts)
    weights = []
    for other in others:
        theirs = other.facts & worth.keys()
        shared = sum(map(worth.__getitem__, theirs & spec.facts))
        either = total + sum(map(worth.__getitem__, theirs)) - shared
        same = spec.key == other.key if spec.key else spec.facts == other.facts
        weights.append(
            math.exp(SHARPNESS * (shared + SMOOTH) / (either + SMOOTH)) * (_SAME_NODE if same else 1)
        )
    return weights
