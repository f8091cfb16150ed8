"""Forces an audit (a model call in place of a replay) after too many unchecked replays."""

from collections import OrderedDict

MOST_UNAUDITED = 500
_MOST_COUNTED = 100_000


class UnauditedReplays:
    """Counts this worker's replays of each template or measurement since its last completed audit."""

    def __init__(self) -> None:
        self._counts: OrderedDict[str, tuple[int, int]] = OrderedDict()

    def audit_rate(self, source: str, last_audit: int, rate: float) -> float:
        """Return `rate`, or 1 if an audit is overdue. A changed `last_audit` resets the count."""
        return 1.0 if rate and self._since(source, last_audit) >= MOST_UNAUDITED else rate

    def count(self, source: str, last_audit: int) -> None:
        self._counts[source] = last_audit, self._since(source, last_audit) + 1
        self._counts.move_to_end(source)
        if len(self._counts) > _MOST_COUNTED:
            self._counts.popitem(last=False)

    def _since(self, source: str, last_audit: int) -> int:
        counted_from, count = self._counts.get(source, (last_audit, 0))
        return count if counted_from == last_audit else 0
