"""The end of every write: resumable work takes a step, and every state that may have changed is decided."""

from collections.abc import Awaitable, Callable
from typing import Any

from wellworn.graph.evidence.crystallization import settle_templates, unsettle_trusting
from wellworn.graph.evidence.promotion import settle_patterns
from wellworn.graph.evidence.rebuilding import rebuild_pattern, rebuild_template
from wellworn.graph.removal.erasing import Erasure, erasure_page
from wellworn.graph.removal.markers import Recall
from wellworn.graph.removal.pruning import Pruning, pruning_page, review_and_prune
from wellworn.graph.removal.recounting import recall_page
from wellworn.graph.storage.ledgers import Review, Trust
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.rows import Row
from wellworn.graph.storage.templates import Template
from wellworn.graph.storage.upgrade import Upgrade, upgrade_page
from wellworn.graph.storage.write import Write

# In this order: an earlier kind of step may start a later one.
_STEPS: dict[type[Row], Callable[[Write, Any], Awaitable[None]]] = {
    Upgrade: upgrade_page,
    Review: review_and_prune,
    Recall: recall_page,
    Erasure: erasure_page,
    Pruning: pruning_page,
    PatternTemplate: rebuild_pattern,
    Template: rebuild_template,
}


async def settle(write: Write) -> None:
    for kind, step in _STEPS.items():
        for row in [row for row in write.resumed.values() if isinstance(row, kind)]:
            await step(write, row)
    write.resumed.clear()
    for trust in [row for row in write.unsettled.values() if isinstance(row, Trust)]:
        await unsettle_trusting(write, trust)
    for spent in [row for row in write.rows.values() if row.spent]:
        write.delete(spent)
    await settle_patterns(
        write, [row for row in write.unsettled.values() if isinstance(row, PatternTemplate)]
    )
    await settle_templates(write, [row for row in write.unsettled.values() if isinstance(row, Template)])
    write.unsettled.clear()
