"""The four criteria, C1 to C4, that a template must meet to crystallize (become replayable)."""

from dataclasses import dataclass

from wellworn.core.policy import Policy


@dataclass(slots=True)
class Criterion:
    code: str
    name: str
    value: float
    threshold: float
    at_most: bool = False

    @property
    def met(self) -> bool:
        return self.value <= self.threshold if self.at_most else self.value >= self.threshold

    def __str__(self) -> str:
        needs = "at most" if self.at_most else "at least"
        return f"{self.code} {self.name}: {round(self.value, 3):g}, needs {needs} {self.threshold:g}"


def criteria(
    policy: Policy, *, trust: float, observations: int, compression: float, pairs: int, crystallized: bool
) -> list[Criterion]:
    """A template that is already crystallized is held to the lower threshold `trust_floor`."""
    return [
        Criterion("C1", "trust", trust, policy.trust_floor if crystallized else policy.trust),
        Criterion("C2", "observations", observations, policy.observations),
        Criterion("C3", "compression", compression, policy.compression, at_most=True),
        Criterion("C4", "actor and evaluator pairs", pairs, policy.pairs),
    ]
