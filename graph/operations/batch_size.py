"""What a batch holds in memory until it is written, which can be many times its own size."""

from collections.abc import Sequence

from wellworn.core import limits
from wellworn.core.canonical import canonical
from wellworn.core.errors import TooLarge
from wellworn.core.sizes import Allowance
from wellworn.core.templates import Rules
from wellworn.core.templates.filled_size import count_nodes
from wellworn.core.templates.offer import nodes_of
from wellworn.core.templates.stages import waits
from wellworn.core.work import Run
from wellworn.graph.learning.examples import MOST_CALLS
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.operations.scoring import ScoredRun

_EXAMPLE_BYTES = 2_000
_KEPT_INPUT_BYTES = 32_000
_NODE_BYTES = 75
_SMALL_RUN_CHARS = 2_000


def _check(size: int, runs_before: int) -> None:
    """A single run is never refused."""
    if runs_before and size > limits.BATCH_LEARNED_BYTES:
        raise TooLarge(
            f"runs: their model calls take more than {limits.BATCH_LEARNED_BYTES >> 20} MB to learn from. "
            f"Send at most {runs_before:,} such runs in a batch.",
            field="runs",
        )


class BatchSize:
    """Each model call is learned with its own copy of the input, and each copied value becomes a node."""

    def __init__(self, runs: Sequence[Run]) -> None:
        """Refuses at once a batch whose threads alone are too much."""
        self._runs = self._bytes = expected = 0
        self._withheld = Allowance()
        for number, run in enumerate(runs):
            if calls := min(sum(map(waits, run.steps)), MOST_CALLS):
                expected += calls * (_EXAMPLE_BYTES + min(len(canonical(run.work.input)), _KEPT_INPUT_BYTES))
                _check(expected, number)

    def add(self, analysis: RunAnalysis, rules: Rules, scored: ScoredRun, chars: int) -> None:
        """Count a run once it is scored. Withheld answers past what a reply could hold are dropped."""
        examples = [row.content for row in scored.examples if row.content]
        self._bytes += sum(_EXAMPLE_BYTES + example.size for example in examples)
        if chars > _SMALL_RUN_CHARS:
            programs = [example.program for example in examples]
            if len(analysis.calls) > MOST_CALLS:
                programs = [analysis.training_example(rules).abstracted()[0]]
            self._bytes += _NODE_BYTES * sum(count_nodes(nodes_of(one, whole=True)) for one in programs)
        _check(self._bytes, self._runs)
        self._runs += 1
        try:
            for withheld in scored.withheld:
                self._withheld.spend_on(withheld.outcome)
        except TooLarge:
            scored.withheld.clear()
