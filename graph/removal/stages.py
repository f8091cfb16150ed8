"""What recall, erasure and pruning share: they work through stages, a bounded page in each write."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TypeVar

from wellworn.graph.nodes import tallies
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.recalls import StagedJob
from wellworn.graph.nodes.runs import Impl, evaluator_id
from wellworn.graph.nodes.templates import Template
from wellworn.graph.unit_of_work import PAGE, Write

S = TypeVar("S", bound=StagedJob)
Stage = Callable[[Write, S], Awaitable[bool]]
"""Does one page, and returns whether the stage is complete."""

_MAX_INLINE_REBUILD_RUNS = 10


async def advance(write: Write, row: S, stages: Mapping[str, Stage[S]]) -> bool:
    """Run stages until one has more pages to do. Return True once all are complete."""
    while row.stages:
        if not await stages[row.stages[0]](write, row):
            return False
        row.stages, row.cursor = row.stages[1:], 0
    row.pending = None
    return True


def advance_cursor(row: StagedJob, page: list[Impl]) -> bool:
    """Move the cursor past a page of runs, and say whether it was the last."""
    row.cursor = page[-1].seq if page else row.cursor
    return len(page) < PAGE


async def prefetch_sums(write: Write, impls: Iterable[Impl]) -> None:
    """Fetch the sums that these runs count in, in one round trip."""
    await write.fetch(
        row_id
        for impl in impls
        for row_id in (
            *tallies.ids_to_read(impl),
            *(question for question, _ in impl.answers),
            *impl.examples,
            *(evaluator_id(impl.tenant, verdict.evaluator) for verdict in impl.verdicts),
            *(impl.pattern_id, impl.seed_id, impl.template_id, impl.boundary_id, impl.wording_id),
            *((impl.place.pattern_id, impl.place.template_id) if impl.place else ()),
        )
    )


def defer_rebuilds(write: Write) -> None:
    """Postpone long rebuilds, which every page would restart. They stay pending until `finish_rebuilds`."""
    for row in list(write.resumed.values()):
        if isinstance(row, PatternTemplate | Template) and row.observations > _MAX_INLINE_REBUILD_RUNS:
            del write.resumed[row.id]


async def finish_rebuilds(write: Write, _: StagedJob) -> bool:
    """The stage that ends when no pattern or template of the tenant waits to be rebuilt."""
    await write.flush()
    waiting, budget = await write.tx.run("recall/rebuilding", tenant=write.tenant, limit=PAGE // 4), 2 * PAGE
    await write.fetch(row_id for row_id, _ in waiting)
    for row_id, observations in waiting:
        if budget > 0:
            write.resume(write.rows[row_id])
        budget -= min(observations, PAGE)
    return not waiting
