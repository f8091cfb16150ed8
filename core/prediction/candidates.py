"""A predicted outcome."""

from dataclasses import dataclass

from wellworn.core.templates.program import Program
from wellworn.core.work import Outcome


@dataclass(slots=True, kw_only=True)
class Prediction:
    outcome: Outcome
    program: Program
    sources: list[str]
    """Ids of examples that have this program: the nearest first, the earliest last."""
    features: list[float]
    obstacles: list[str]
    """Why it may not replay under any budget."""
    private: bool
    """Only other users, fewer than three, have had its constant text. It may not be shown."""
