"""Trust: the lower Wilson bound of the acceptance rate, with older verdicts weighted less."""

from functools import lru_cache
from math import sqrt

DAY = 86_400
_Z = 1.959963984540054

# (day, accepted, judged). Undecayed daily counts stay exact if a verdict is removed or the half-life changes.
Days = tuple[tuple[int, int, int], ...]


def day_of(moment: float) -> int:
    return int(moment // DAY)


def wilson(successes: float, total: float) -> tuple[float, float]:
    """The 95% interval of a success rate."""
    if total <= 0:
        return 0.0, 1.0
    centre = successes + _Z**2 / 2
    spread = _Z * sqrt(max(0.0, successes * (total - successes)) / total + _Z**2 / 4)
    lower, upper = (centre - spread) / (total + _Z**2), (centre + spread) / (total + _Z**2)
    return (lower if successes > 0 else 0.0), (upper if successes < total else 1.0)


def with_verdict_counted(days: Days, day: int, accepted: bool, sign: int) -> Days:
    """`days` with one verdict added (sign 1) or taken back (sign -1)."""
    _, good, judged = next((entry for entry in reversed(days) if entry[0] == day), (day, 0, 0))
    others = [entry for entry in days if entry[0] != day]
    if judged + sign:
        others.append((day, good + sign * accepted, judged + sign))
    return tuple(sorted(others))


@lru_cache(maxsize=4096)
def trust(days: Days, today: int, half_life: float) -> float:
    accepted = judged = 0.0
    for day, good, total in days:
        weight = 0.5 ** (max(0, today - day) / half_life)
        accepted += good * weight
        judged += total * weight
    return wilson(accepted, judged)[0]
