"""Applies a write's changes to the analytics sums, once for all of its runs."""

from collections import defaultdict
from itertools import islice

from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.tallies import (
    Addition,
    PipelineTally,
    SumKey,
    Total,
    add_counts,
    id_of,
    levels,
    state_counts,
)
from wellworn.graph.nodes.templates import Template
from wellworn.graph.unit_of_work import Write

_SUMS_READ_AHEAD = 16


async def apply_tallies(write: Write) -> None:
    """Update the sums for the runs that were counted since the last call."""
    additions: dict[SumKey, Addition] = defaultdict(Addition)
    for sum_key, own in write.tallied.items():
        for level in levels(sum_key):
            additions[level].add(own.counts, at=own.first_at)
    if additions:
        write.tenant_cache.last_sums = list(map(id_of, islice(additions, _SUMS_READ_AHEAD)))
    write.tallied.clear()
    await _apply(write, additions)


async def apply_state_counts(write: Write) -> None:
    """Update the counts of patterns and templates by state. Call it last, once every state is decided."""
    additions: dict[SumKey, Addition] = defaultdict(Addition)
    for before, after in write.versions((PatternTemplate, Template)):
        was, now = state_counts(before), state_counts(after)
        for namespace, name in was ^ now:
            additions[SumKey(Total, namespace)].add({name: 1 if (namespace, name) in now else -1})
    await _apply(write, additions)


async def _apply(write: Write, additions: dict[SumKey, Addition]) -> None:
    changed = {sum_key: addition for sum_key, addition in additions.items() if any(addition.counts.values())}
    await write.fetch(map(id_of, changed))
    for sum_key, addition in changed.items():
        row = await write.ensure(
            sum_key.kind, id_of(sum_key), namespace=sum_key.namespace, **dict(sum_key.fields)
        )
        row.counts = add_counts(row.counts, addition.counts, 1)
        if isinstance(row, PipelineTally):
            row.first_at = min(row.first_at, addition.first_at)
        if row.is_empty:
            write.delete(row)
