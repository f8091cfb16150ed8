"""Statistics of the values seen at each path, used to judge a value that no example had."""

from collections import Counter, defaultdict
from math import log2

from wellworn.core.generalization.spec import IndexedSpec, Test, generic_path
from wellworn.core.templates.paths import Path

DISTINCT = 3
"""The number of distinct users, or values at a path, needed to conclude that an answer is independent of them."""
_MOST_CATEGORIES = 24
_LEAST_RARE = 6


class ObservedValues:
    def __init__(self, specs: list[IndexedSpec]) -> None:
        self.seen: dict[Path, Counter[str]] = defaultdict(Counter)
        """For each value's `repr`, how often it occurred."""
        self.ranges: dict[Path, tuple[float, float]] = {}
        for spec in specs:
            for source, value in spec.scalars.items():
                self.seen[path := generic_path(source)][repr(value)] += 1
                if type(value) in (int, float):
                    least, most = self.ranges.get(path, (value, value))
                    self.ranges[path] = min(least, value), max(most, value)
        self.seen = dict(self.seen)

    def is_category(self, path: Path) -> bool:
        """Whether a few values recur there, as with types."""
        seen = self.seen[path]
        return len(seen) <= _MOST_CATEGORIES and seen.total() >= 1.5 * len(seen)

    def is_closed(self, path: Path) -> bool:
        """Whether the path is a category whose values have mostly recurred, so that new ones are unlikely."""
        seen = self.seen[path]
        return self.is_category(path) and 4 * sum(count == 1 for count in seen.values()) <= len(seen)

    def is_open(self, path: Path) -> bool:
        """Whether new values are usual there, as with names."""
        seen = self.seen[path]
        return len(seen) > _MOST_CATEGORIES or sum(count == 1 for count in seen.values()) >= max(
            _LEAST_RARE, len(seen) / 2
        )

    def cost(self, test: Test) -> float | None:
        """How much a test adds to a program's length. None for one that would only memorize an example."""
        cost = 1.0 + 0.1 * bool(test.over) + 0.2 * (test.over == "all") + 0.6 * bool(test.flag)
        if test.kind in ("first", "last", "has several items"):
            return cost + 0.2
        if test.kind in ("is longer than", "has more items than"):
            return None if test.over else cost + 0.4
        if test.kind != "is":
            return cost + 0.02 * (test.kind != "is not empty")
        seen = self.seen[test.path]
        if len(seen) > _MOST_CATEGORIES and (seen[test.value] < DISTINCT or test.flag):
            return None
        return cost + log2(max(len(seen) / 2, 1)) / 8 + 0.7 * (len(seen) > _MOST_CATEGORIES)
