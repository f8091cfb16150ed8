"""C1 to C4: what a template needs to crystallize, each as a figure against its threshold."""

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
    """Once crystallized, trust only has to stay above its floor."""
    return [
        Criterion("C1", "trust", trust, policy.trust_floor if crystallized else policy.trust),
        Criterion("C2", "observations", observations, policy.observations),
        Criterion("C3", "compression", compression, policy.compression, at_most=True),
        Criterion("C4", "actor and evaluator pairs", pairs, policy.pairs),
    ]
