"""Keeps a worker's memory level when work does not recur.

A one-off is a template that one accepted run gave. The oldest are marked cold, with their contexts, pattern and
wording: they stay in the graph, and no worker caches them. A judged run with the same work or the same pattern
brings them back before it is learned. Nothing that bars an answer is ever cold.
"""

from collections.abc import Collection
from heapq import nsmallest
from itertools import islice

from wellworn.graph.cache.file_runs import MAX_RUNS
from wellworn.graph.cache.patterns import PatternCache
from wellworn.graph.cache.templates import TemplateCache
from wellworn.graph.cache.worker import WorkerCache
from wellworn.graph.learning.pattern_assignment import first_pattern_id, index_members
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.nodes.patterns import PatternTemplate, PromotionState
from wellworn.graph.nodes.policies import Review, review_id
from wellworn.graph.nodes.precedents import Wording
from wellworn.graph.nodes.questions import Question
from wellworn.graph.nodes.templates import Context, Template, scope_part
from wellworn.graph.unit_of_work import PAGE, Write, context_id

_KEPT_SHARE = 0.95
_ROWS_A_PATTERN = 5


async def cool_oldest(write: Write, scope: str, worker: WorkerCache, runs: int) -> None:
    """Mark the scope's oldest one-offs cold if they are over their limit. The write has `runs` new runs."""
    if not (cache := write.tenant_cache.parts.get(scope_part(scope))):
        return
    assert isinstance(cache, TemplateCache)
    limit, most = worker.one_off_limit, 2 * runs + PAGE
    if cache.one_offs.weight <= limit:
        return
    (await write.ensure(Review, review_id(write.tenant))).has_cold = True
    founders, touched = [], set()
    for held, newer in islice(cache.one_offs.oldest(int(limit * _KEPT_SHARE)), most):
        template = write.get_cached(Template, held.id, cache.rows)
        if template is None or not (template.part and template.one_off):
            continue
        template.cold = True
        founders.append(template.founder_id)
        for seen in cache.library.contexts_of(template.id):
            if context := write.get_cached(Context, context_id(seen.id), cache.rows):
                context.cold = True
        patterns = await write.tenant_cache.pattern_cache(template.node_type, template.layer)
        pattern = write.get_cached(PatternTemplate, template.pattern_id, patterns.rows)
        touched.add(patterns)
        # A validated pattern may seed production work, and a scaffold needs those of the newest runs.
        unneeded = (
            pattern and pattern.state is PromotionState.CANDIDATE and (newer >= MAX_RUNS or not pattern.code)
        )
        if pattern and unneeded and pattern.one_off:
            pattern.cold = True
    for patterns in touched:
        _cool_patterns(write, patterns, max(worker.max_rows // _ROWS_A_PATTERN, MAX_RUNS), most)
    for wording in await write.select_by_ids(Wording, "wordings/of_one_run", ids=founders):
        wording.cold = True


def _cool_patterns(write: Write, cache: PatternCache, limit: int, most: int) -> None:
    """Past `limit` patterns of one node type, the oldest one-offs go cold whatever their state."""
    if (excess := len(cache.rows) - limit) > 0:
        one_offs = (row for row in cache.rows.values() if isinstance(row, PatternTemplate) and row.one_off)
        for oldest in nsmallest(min(excess, most), one_offs, key=lambda row: row.seq):
            if (pattern := write.get_cached(PatternTemplate, oldest.id, cache.rows)) and pattern.one_off:
                pattern.cold = True


async def keep_cold(write: Write, template: Template) -> None:
    """After a cold template is rebuilt, mark its new contexts cold too, unless it is no longer a one-off."""
    if template.part:
        template.cold = None
        return
    await write.save_learned()
    library = await write.library(template.scope)
    for seen in library.contexts_of(template.id):
        if context := await write.get(Context, context_id(seen.id)):
            context.cold = True
    library.remove_template(template.id)


async def warm_matching(write: Write, analysis: RunAnalysis) -> None:
    """Bring back the cold templates that have this run's pattern, or that answered this very work."""
    if not write.tenant_cache.has_cold:
        return
    rules = write.policy(analysis.scope).rules
    if (await write.library(analysis.scope)).with_program(
        analysis.training_example(rules).abstracted()[0].key
    ):
        return
    pattern = await write.get(PatternTemplate, first_pattern_id(analysis, rules, write.secret))
    question = await write.get(Question, analysis.answers(rules)[0][0])
    # Any number of templates may share one signature.
    sources = [pattern.id] if pattern and (pattern.one_off or not pattern.code) else []
    if question and question.run_id and len(question.accepted) == 1:
        sources.append(question.run_id)
    if sources:
        await _warm(write, analysis.scope, sources)


async def _warm(write: Write, scope: str, sources: Collection[str]) -> None:
    ids = await write.tx.run("templates/cold", ids=sources, scope=scope)
    await write.fetch(ids)
    library = await write.library(scope)
    for row in map(write.rows.get, ids):
        if not (isinstance(row, Template | Context | PatternTemplate) and row.cold):
            continue
        row.cold = None
        if isinstance(row, Template) and row.part and library.template(row.id) is None:
            library.put_template(row.learned())
        elif isinstance(row, Context) and library.context(row.seen.id) is None:
            library.put_context(row.seen)
        elif isinstance(row, PatternTemplate):
            index_members(write, row)
