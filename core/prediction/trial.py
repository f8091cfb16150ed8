"""One out-of-sample test: what was predicted for a model call, and whether the model agreed."""

from collections.abc import Collection
from dataclasses import dataclass, field

from wellworn.core.model import SlimModel
from wellworn.core.policy import ANY_OPERATION
from wellworn.core.prediction.prediction import Prediction
from wellworn.core.work import Primitive

MOST_TRIALS = 5_000
_READS = (Primitive.GET, Primitive.MAP)


@dataclass(slots=True, kw_only=True)
class Trial(SlimModel):
    features: list[float]
    """Of the first prediction; empty if there was none."""
    confidence: float
    agreed: bool
    weight: float = 1.0
    """How many calls it stands for: 1, or for an audit, 1 over the audit rate."""
    eligible: bool
    """Whether a high enough confidence would have let the first prediction replay."""
    audit: bool = False
    later: list[tuple[list[float], bool]] = field(default_factory=list)
    """The features of each later prediction, and whether it agreed."""
    effects: list[str] = field(default_factory=list)
    """The first prediction's tools that replay only where the policy lists them."""

    def is_allowed(self, listed: Collection[str]) -> bool:
        """`listed` is the policy's `replayOperations`."""
        return ANY_OPERATION in listed or all(op in listed for op in self.effects)


def trial_of(
    predictions: list[Prediction], confidences: list[float], agreed: list[bool], *, weight: float, audit: bool
) -> Trial:
    if not predictions:
        return Trial(features=[], confidence=0.0, agreed=False, weight=weight, eligible=False, audit=audit)
    first = predictions[0]
    return Trial(
        features=first.features,
        confidence=confidences[0],
        agreed=agreed[0],
        weight=weight,
        eligible=not (first.obstacles or first.private),
        audit=audit,
        later=[(later.features, same) for later, same in zip(predictions[1:3], agreed[1:], strict=False)],
        effects=sorted({step.op for step in first.outcome.steps if step.primitive not in _READS}),
    )
