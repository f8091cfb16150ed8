"""What a write added to the analytics' sums is applied once, for all its runs."""

from collections import defaultdict
from itertools import islice

from wellworn.graph.evidence.sums import bumped
from wellworn.graph.reports.tallies import Addition, PipelineTally, Place, Total, census, id_of, levels
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.templates import Template
from wellworn.graph.storage.write import Write

_SUMS_READ_AHEAD = 16


async def apply_tallies(write: Write) -> None:
    """Those of the runs that were counted since the last call."""
    additions: dict[Place, Addition] = defaultdict(Addition)
    for place, own in write.tallied.items():
        for level in levels(place):
            additions[level].add(own.counts, at=own.first_at)
    if additions:
        write.view.last_sums = list(map(id_of, islice(additions, _SUMS_READ_AHEAD)))
    write.tallied.clear()
    await _apply(write, additions)


async def apply_census(write: Write) -> None:
    """The last step of a write, once every state is decided."""
    additions: dict[Place, Addition] = defaultdict(Addition)
    for before, after in write.versions((PatternTemplate, Template)):
        was, now = census(before), census(after)
        for namespace, name in was ^ now:
            additions[Place(Total, namespace)].add({name: 1 if (namespace, name) in now else -1})
    await _apply(write, additions)


async def _apply(write: Write, additions: dict[Place, Addition]) -> None:
    changed = {place: addition for place, addition in additions.items() if any(addition.counts.values())}
    await write.fetch(map(id_of, changed))
    for place, addition in changed.items():
        row = await write.ensure(place.kind, id_of(place), namespace=place.namespace, **dict(place.fields))
        row.counts = bumped(row.counts, addition.counts, 1)
        if isinstance(row, PipelineTally):
            row.first_at = min(row.first_at, addition.first_at)
        if row.spent:
            write.delete(row)
