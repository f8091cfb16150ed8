"""The end of every write: do one page of each resumed job, then recompute every state that may have changed."""

from collections.abc import Awaitable, Callable
from typing import Any

from wellworn.graph.learning.crystallization import apply_template_transitions, recheck_templates_of_actor
from wellworn.graph.learning.promotion import apply_pattern_transitions
from wellworn.graph.learning.rebuilding import rebuild_pattern, rebuild_template
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.policies import Review
from wellworn.graph.nodes.recalls import Recall
from wellworn.graph.nodes.rows import Row
from wellworn.graph.nodes.templates import Template
from wellworn.graph.nodes.trust import Trust
from wellworn.graph.pipeline.upgrade import Upgrade, upgrade_page
from wellworn.graph.removal.erasure_stages import Erasure, erasure_page
from wellworn.graph.removal.pruning_stages import Pruning, pruning_page, review_and_prune
from wellworn.graph.removal.recall_stages import recall_page
from wellworn.graph.unit_of_work import Write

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


async def apply_transitions(write: Write) -> None:
    for kind, step in _STEPS.items():
        for row in [row for row in write.resumed.values() if isinstance(row, kind)]:
            await step(write, row)
    write.resumed.clear()
    for trust in [row for row in write.awaiting_transition.values() if isinstance(row, Trust)]:
        await recheck_templates_of_actor(write, trust)
    for empty in [row for row in write.rows.values() if row.is_empty]:
        write.delete(empty)
    await apply_pattern_transitions(
        write, [row for row in write.awaiting_transition.values() if isinstance(row, PatternTemplate)]
    )
    await apply_template_transitions(
        write, [row for row in write.awaiting_transition.values() if isinstance(row, Template)]
    )
    write.awaiting_transition.clear()
