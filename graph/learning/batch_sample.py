"""Which runs of a large batch the predictor can do without.

Every run is still stored, and is evidence for its template, its pattern and strict replay.
"""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest

from wellworn.core import prediction
from wellworn.core.templates import Rules
from wellworn.core.work import Run, Work
from wellworn.graph.cache.measurement import MeasurementCache
from wellworn.graph.cache.tenant import TenantCache
from wellworn.graph.learning.examples import request_for

_SAMPLE = 100
_NEWEST = 500


def _kind(work: Work) -> tuple[str, str, str]:
    return work.namespace, work.node_type, work.layer


def _is_settled(measurement: MeasurementCache) -> bool:
    """Whether it is full, and its newest examples were all predicted or none was."""
    rows = list(filter(None, map(measurement.example, measurement.rows)))
    newest = nlargest(_NEWEST, rows, key=lambda row: row.seq)
    agreed = {bool(row.trial and row.trial.agreed and not row.rejected) for row in newest}
    return len(rows) >= prediction.MOST_EXAMPLES and len(agreed) == 1


class BatchSample:
    """Where each new example would only replace one like it, the last runs of a node type stand for the rest."""

    def __init__(self, runs: Sequence[Run], secret: bytes) -> None:
        self._left = Counter(_kind(run.work) for run in runs)
        self._secret = secret
        self._settled: dict[str, bool] = {}

    async def includes(self, run: Run, tenant_cache: TenantCache, rules: Rules) -> bool:
        """Call it for each run in turn. Audits, rejections and threads of steps are always included."""
        if not self._left:
            return True
        self._left[_kind(run.work)] -= 1
        rejected = run.verdict is not None and not run.verdict.accepted
        if self._left[_kind(run.work)] < _SAMPLE or rejected or run.followed or run.steps:
            return True
        _, measurement_id = request_for(run.work, rules, self._secret)
        if measurement_id not in self._settled:
            self._settled[measurement_id] = _is_settled(await tenant_cache.measurement(measurement_id))
        return not self._settled[measurement_id]
