"""A run's files beside the scaffold that its work gets from the project's other runs."""

import asyncio
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from wellworn.core.errors import NotFound
from wellworn.core.evidence.tokens import intent_digest
from wellworn.core.namespace import scope_of
from wellworn.core.scaffold.building import build, merge_files
from wellworn.core.work import File
from wellworn.graph.access import reading
from wellworn.graph.access.caller import Caller
from wellworn.graph.matching.context import MatchContext
from wellworn.graph.matching.merges import merged
from wellworn.graph.matching.own_runs import OwnRuns
from wellworn.graph.matching.scaffold_size import small_enough
from wellworn.graph.nodes.runs import Impl

MOST_LINES = 2_000
"""Of all the files on each side. The time of a comparison can grow with the square of this."""


@dataclass(frozen=True)
class FileDiff:
    path: str
    lines: list[tuple[str | None, str | None]]
    """The scaffold's line and the run's. They are equal where the scaffold had it right."""
    truncated: bool


async def scaffold_diff(caller: Caller, impl_id: str) -> list[FileDiff]:
    """The run's own spec node is left out of the scaffold, which would otherwise be a copy of it."""
    (impl,) = await reading.read(caller, Impl, [impl_id])
    if impl is None:
        raise NotFound("implId: no such run", field="implId")
    run = impl.run()
    if impl.pruned or not run.files:
        return []
    work, scope = run.work, scope_of(impl.namespace)
    tenant_cache = await caller.tenant_cache(impl.tenant)
    templates = await tenant_cache.scope(scope)
    patterns = await tenant_cache.pattern_cache(work.node_type, work.layer, False)
    file_runs = await tenant_cache.examples(scope, work.node_type, work.layer)
    context = MatchContext(caller, work, False, None, tenant_cache, templates, patterns, file_runs)
    spec_node = impl.key or intent_digest(work)
    siblings = [other for other in file_runs.runs.values() if other.spec_node != spec_node]
    others = OwnRuns(context, small_enough(siblings, work))
    if not others.runs:
        return []
    scaffold, _ = build(others.voters, await merged(merge_files, others.voters, file_runs))
    return await asyncio.to_thread(_compare, scaffold, run.files)


def _compare(scaffold: list[File], files: list[File]) -> list[FileDiff]:
    """Files pair by path, and those that remain by their order."""
    by_path, paths = {file.path: file for file in scaffold}, {file.path for file in files}
    spare = (file for file in scaffold if file.path not in paths)
    diffs, room = [], MOST_LINES
    for file in files:
        partner = by_path.get(file.path) or next(spare, None)
        left, right = partner.content.splitlines() if partner else [], file.content.splitlines()
        longest = max(len(left), len(right))
        diffs.append(FileDiff(file.path, _aligned(left[:room], right[:room]), truncated=longest > room))
        room = max(0, room - longest)
    return diffs


def _aligned(left: list[str], right: list[str]) -> list[tuple[str | None, str | None]]:
    blocks = SequenceMatcher(None, left, right).get_opcodes()
    return [pair for _, a, b, c, d in blocks for pair in zip_longest(left[a:b], right[c:d])]
