"""Reviews: recomputing pattern and template states after a policy change, or for each day's decay of trust."""

from wellworn.core.evidence.verdicts import Standing
from wellworn.core.namespace import ROOT
from wellworn.graph.cache.tenant import TenantCache
from wellworn.graph.learning import sums
from wellworn.graph.learning.opt_out import update_ownership
from wellworn.graph.learning.rebuilding import start_rebuild
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.policies import Review, review_id
from wellworn.graph.nodes.rows import END
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.templates import Template
from wellworn.graph.unit_of_work import PAGE, Write

_NEW_DAY = ["crystallized"]
_NEW_POLICY = ["patterns", "templates"]
_NEW_IGNORED_PATHS = ["questions", "guards", "patterns"]


def review_due(tenant_cache: TenantCache, today: int) -> bool:
    review = tenant_cache.resident(Review, review_id(tenant_cache.tenant))
    return review is not None and (review.stamp != tenant_cache.policies.stamp or review.day < today)


def learned_under_policy(tenant_cache: TenantCache) -> bool:
    """False while the tenant's evidence is being reprocessed because the policy's ignored paths changed."""
    review = tenant_cache.resident(Review, review_id(tenant_cache.tenant))
    return review is not None and review.ignore_stamp == tenant_cache.policies.ignore_stamp


async def review_if_due(write: Write) -> bool:
    policies = write.policies
    if write.tenant == ROOT:
        return False
    if write.tenant_cache.resident(Review, review_id(write.tenant)) is None:
        stamps = {"stamp": policies.stamp, "ignore_stamp": policies.ignore_stamp}
        await write.ensure(Review, review_id(write.tenant), day=write.today, **stamps)
    if not review_due(write.tenant_cache, write.today):
        return False
    review = await write.ensure(Review, review_id(write.tenant))
    if review.ignore_stamp != policies.ignore_stamp:
        review.stages, review.ignore_stamp = _NEW_IGNORED_PATHS, None
    elif (
        review.stamp != policies.stamp
        or review.stages
        or any(policy.expiry_days for policy in policies.all())
    ):
        review.stages = _NEW_POLICY
    else:
        review.stages = _NEW_DAY
    review.stamp, review.day, review.before = policies.stamp, write.today, END
    write.resume(review)
    return True


async def review_page(write: Write, review: Review) -> None:
    while review.stages:
        page = await _review(write, review.stages[0], review.before)
        if len(page) == PAGE:
            review.before = page[-1]
            return
        review.stages, review.before = review.stages[1:], END
    review.pending = None
    if review.stamp == write.policies.stamp:
        review.ignore_stamp = write.policies.ignore_stamp


async def _review(write: Write, stage: str, before: int) -> list[int]:
    """Process one page of a stage, and return the `seq` of each of its rows."""
    where = {"tenant": write.tenant, "before": before, "limit": PAGE}
    if stage == "questions":
        impls = await write.select_by_ids(Impl, "impls/within", subtree=write.tenant, **where)
        for impl in impls:
            await _recompute_questions(write, impl)
        return [impl.seq for impl in impls]
    if stage == "patterns":
        unfiltered = dict.fromkeys(["nodeType", "layer", "state", "project", "search", "keyProject", "now"])
        patterns = await write.select(PatternTemplate, "patterns/list", **unfiltered, **where)
        for pattern in patterns:
            if update_ownership(write, pattern):
                start_rebuild(write, pattern)
        return [write.mark_for_transition(pattern).seq for pattern in patterns]
    templates = await write.select(Template, "templates/review", all=stage != "crystallized", **where)
    for template in templates if stage == "guards" else ():
        start_rebuild(write, template)
    return [write.mark_for_transition(template).seq for template in templates]


async def _recompute_questions(write: Write, impl: Impl) -> None:
    if impl.pruned:
        # A pruned run's Question cannot be recomputed, so its rejected answer might no longer be barred.
        # Retire the templates that gave that answer instead.
        gave = [*impl.refuted, *(replay.template for replay in impl.replayed)]
        for template_id in gave if impl.standing is Standing.REJECTED else ():
            if template := await write.get(Template, template_id):
                write.mark_for_transition(
                    template
                ).ended = "ignored paths changed, and a run that refuted it was pruned"
    elif impl.answers:
        analysis = RunAnalysis(impl.run())
        await sums.questions(write, impl, -1)
        impl.answers = analysis.answers(write.policy(analysis.scope).rules)
        await sums.questions(write, impl, 1)
