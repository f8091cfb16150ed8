"""A new policy, or a new day's decay, changes states without new evidence. A review decides them again."""

from wellworn.core.namespace import ROOT
from wellworn.core.verdicts import Standing
from wellworn.graph.evidence import sums
from wellworn.graph.evidence.privacy import reconsider
from wellworn.graph.evidence.rebuilding import start_rebuild
from wellworn.graph.evidence.study import Study
from wellworn.graph.memory.view import View
from wellworn.graph.storage.ledgers import Review, review_id
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.rows import END
from wellworn.graph.storage.runs import Impl
from wellworn.graph.storage.templates import Template
from wellworn.graph.storage.write import PAGE, Write

_NEW_DAY = ["crystallized"]
_NEW_POLICY = ["patterns", "templates"]
_NEW_IGNORED_PATHS = ["questions", "guards", "patterns"]


def review_due(view: View, today: int) -> bool:
    review = view.resident(Review, review_id(view.tenant))
    return review is not None and (review.stamp != view.policies.stamp or review.day < today)


def learned_under_policy(view: View) -> bool:
    """False while the tenant's evidence is being read again under other ignored paths."""
    review = view.resident(Review, review_id(view.tenant))
    return review is not None and review.ignore_stamp == view.policies.ignore_stamp


async def review_if_due(write: Write) -> bool:
    policies = write.policies
    if write.tenant == ROOT:
        return False
    if write.view.resident(Review, review_id(write.tenant)) is None:
        stamps = {"stamp": policies.stamp, "ignore_stamp": policies.ignore_stamp}
        await write.ensure(Review, review_id(write.tenant), day=write.today, **stamps)
    if not review_due(write.view, write.today):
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
    """Deal with one page of a stage, and return the `seq` of each of its rows."""
    where = {"tenant": write.tenant, "before": before, "limit": PAGE}
    if stage == "questions":
        impls = await write.listed(Impl, "impls/within", subtree=write.tenant, **where)
        for impl in impls:
            await _ask_again(write, impl)
        return [impl.seq for impl in impls]
    if stage == "patterns":
        unfiltered = dict.fromkeys(["nodeType", "layer", "state", "project", "search", "seer", "now"])
        patterns = await write.select(PatternTemplate, "patterns/list", **unfiltered, **where)
        for pattern in patterns:
            if reconsider(write, pattern):
                start_rebuild(write, pattern)
        return [write.unsettle(pattern).seq for pattern in patterns]
    templates = await write.select(Template, "templates/review", all=stage != "crystallized", **where)
    for template in templates if stage == "guards" else ():
        start_rebuild(write, template)
    return [write.unsettle(template).seq for template in templates]


async def _ask_again(write: Write, impl: Impl) -> None:
    if impl.pruned:
        # Its work cannot be read again, so the bar on a rejected answer could miss. What gave it is retired.
        gave = [*impl.refuted, *(replay.template for replay in impl.replayed)]
        for template_id in gave if impl.standing is Standing.REJECTED else ():
            if template := await write.get(Template, template_id):
                write.unsettle(template).ended = "ignored paths changed, and a run that refuted it was pruned"
    elif impl.answers:
        study = Study(impl.run())
        await sums.questions(write, impl, -1)
        impl.answers = study.answers(write.policy(study.scope).rules)
        await sums.questions(write, impl, 1)
