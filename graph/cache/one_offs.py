"""The one-off templates that a worker holds for one scope, and which of them to let go first."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heapify, heapreplace

from wellworn.core.templates import Situation
from wellworn.graph.nodes.templates import Template, weight_of

_ROWS_WITH_A_TEMPLATE = 7
"""Its pattern, vector and index entries take about as much memory as this many rows."""


class OneOffs:
    def __init__(self) -> None:
        self.weight = 0
        self._by_kind: dict[tuple[str, str], dict[str, tuple[Template, int]]] = {}

    def put(self, template: Template, contexts: Iterable[Situation]) -> None:
        self.remove(template)
        if template.one_off:
            weight = template.weight + sum(map(weight_of, contexts)) + _ROWS_WITH_A_TEMPLATE
            self._by_kind.setdefault((template.node_type, template.layer), {})[template.id] = template, weight
            self.weight += weight

    def remove(self, template: Template) -> None:
        kind = template.node_type, template.layer
        if old := self._by_kind.get(kind, {}).pop(template.id, None):
            self.weight -= old[1]
            if not self._by_kind[kind]:
                del self._by_kind[kind]

    def oldest(self, keep: int) -> Iterator[tuple[Template, int]]:
        """The templates to drop to weigh at most `keep`, each with the number of newer ones of its node type.

        The heaviest node type gives first, so that a busy one does not push out a quiet one.
        """
        kinds = [sorted(held.values(), key=lambda each: -each[0].seq) for held in self._by_kind.values()]
        heaviest = [(-sum(weight for _, weight in held), number) for number, held in enumerate(kinds)]
        heapify(heaviest)
        left = self.weight
        while left > keep:
            total, number = heaviest[0]
            template, weight = kinds[number].pop()
            heapreplace(heaviest, (total + weight, number))
            left -= weight
            yield template, len(kinds[number])


def fair_share(weights: Sequence[int], total: int) -> int:
    """The most that any one may weigh, so that all fit in `total` and the light ones keep what they have."""
    for taken, weight in enumerate(sorted(weights)):
        if weight > (share := total // (len(weights) - taken)):
            return share
        total -= weight
    return total + max(weights, default=0)
