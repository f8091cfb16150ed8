"""Drops old content and old one-off patterns, a page at a time. Counts, lineage and rejections are kept."""

from typing import Any

from wellworn.core.evidence.trust import DAY
from wellworn.core.patterns.constraints import Constraints
from wellworn.graph.database.connection import Database, Transaction
from wellworn.graph.learning import sums
from wellworn.graph.learning.opt_out import private_project
from wellworn.graph.learning.rebuilding import start_rebuild
from wellworn.graph.learning.review import review_page
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.policies import Review
from wellworn.graph.nodes.questions import Question
from wellworn.graph.nodes.recalls import StagedJob
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.templates import Template
from wellworn.graph.removal import clearing
from wellworn.graph.removal.erasure_stages import delete_patterns
from wellworn.graph.removal.stages import advance, prefetch_sums
from wellworn.graph.unit_of_work import PAGE, Write


class Pruning(StagedJob):
    """A pruning job.

    A tenant has one for its policy, and one for each namespace that was pruned on request.
    """

    namespace: str
    by_policy: bool = False
    content_days: float | None = None
    pattern_days: float | None = None
    """With `by_policy`, the shortest ages of any namespace.

    Each run is then checked against its own policy.
    """
    impl_count: int = 0
    pattern_count: int = 0


def begin(write: Write, pruning: Pruning) -> Pruning:
    pruning.stages = ["runs"]
    write.resume(write.put(pruning))
    return pruning


async def review_and_prune(write: Write, review: Review) -> None:
    """Do one page of a review. When the review ends, start pruning if any policy asks for it."""
    await review_page(write, review)
    policies = write.policies.all()
    content = min(filter(None, (policy.prune_content_days for policy in policies)), default=None)
    patterns = min(filter(None, (policy.prune_pattern_days for policy in policies)), default=None)
    if not review.pending and (content or patterns):
        org = write.tenant
        own = Pruning(id=f"pruning:{org}", tenant=org, namespace=org, by_policy=True)
        begin(write, own.copy(content_days=content, pattern_days=patterns))


async def prunable(
    db: Database | Transaction, pruning: Pruning, now: float, limit: int, *, with_ids: bool
) -> Any:
    return await db.run(
        "erasure/prunable",
        tenant=pruning.tenant,
        namespace=pruning.namespace,
        after=pruning.cursor,
        contentBefore=_before(pruning.content_days, now),
        patternsBefore=_before(pruning.pattern_days, now),
        limit=limit,
        withIds=with_ids,
    )


def _before(days: float | None, now: float) -> float:
    return float("-inf") if days is None else now - days * DAY


async def _runs(write: Write, pruning: Pruning) -> bool:
    await write.flush()
    *_, found = await prunable(write.tx, pruning, write.now, PAGE, with_ids=True)
    await write.fetch(impl_id for impl_id, _ in found)
    page = [(impl, one_off) for impl_id, one_off in found if (impl := await write.get(Impl, impl_id))]
    await prefetch_sums(write, (impl for impl, _ in page))
    dropped = []
    for impl, one_off in page:
        pruning.cursor = impl.seq
        content_days, pattern_days = pruning.content_days, pruning.pattern_days
        if pruning.by_policy:
            policy = write.policy(impl.namespace)
            content_days, pattern_days = policy.prune_content_days, policy.prune_pattern_days
        drops = one_off and impl.at < _before(pattern_days, write.now)
        if not (drops or impl.at < _before(content_days, write.now)) or await _disputed(write, impl):
            continue
        await sums.count(write, impl, -1)
        if not impl.pruned:
            await _drop_content(write, impl)
            pruning.impl_count += 1
        if drops and (pattern := await write.get(PatternTemplate, impl.pattern_id)):
            if template := await write.get(Template, impl.template_id):
                start_rebuild(write, template)
            impl.pattern_id = impl.template_id = impl.pruned_into = None
            impl.founder = False
            dropped.append(pattern)
        await sums.count(write, impl, 1)
    await delete_patterns(write, dropped)
    pruning.pattern_count += len(dropped)
    return len(found) < PAGE


async def _disputed(write: Write, impl: Impl) -> bool:
    """Whether the run's work has a rejected or conflicting answer.

    Such runs are not pruned, since they must be reread if the ignored paths change.
    """
    questions = [await write.get(Question, question_id) for question_id, _ in impl.answers]
    return any(question and question.disputed for question in questions)


async def _drop_content(write: Write, impl: Impl) -> None:
    run = impl.run()
    only = private_project(write, impl.namespace)
    if (pattern := await write.get(PatternTemplate, impl.pattern_id)) and pattern.only == only:
        base = pattern.pruned_constraints or Constraints()
        pattern.pruned_constraints, impl.pruned_into = base.widened(run.work, run.constraints), pattern.id
    if (
        (seed := await write.get(PatternTemplate, impl.abandoned_id))
        and seed.pruned_constraints
        and seed.only == only
    ):
        seed.pruned_constraints = seed.pruned_constraints.abandoned(run.work)
    await clearing.drop_content(write, impl, run, keep_paths=True)


async def pruning_page(write: Write, pruning: Pruning) -> None:
    await advance(write, pruning, {"runs": _runs})
