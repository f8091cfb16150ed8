"""Applies active recalls to runs and verdicts that arrive after the recall began."""

from wellworn.core.errors import Conflict
from wellworn.core.evidence.verdicts import Standing, counting, standing_of
from wellworn.core.namespace import within
from wellworn.core.work import Run, Verdict
from wellworn.graph.learning.holds import active_markers
from wellworn.graph.nodes.recalls import Marker, Recall, Target
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.unit_of_work import Write


async def apply_active_recalls(write: Write, impl: Impl, run: Run) -> None:
    """Recall a new run if its actor or a dependency is recalled, or if an offer that it used was recalled
    since.
    """
    if (markers := active_markers(write)) is None:
        return
    for hold in markers.holds:
        if hold.erasing and within(impl.namespace, hold.namespace):
            raise Conflict(
                f"{hold.namespace} is being erased. Record again once `eraseNamespace` has answered."
            )
    named = {Target.ACTOR: [impl.actor], Target.DEPENDENCY: [*run.dependencies, *run.work.dependencies]}
    in_namespace = [marker for marker in markers.recalls if within(impl.namespace, marker.namespace)]
    recalled_since = {marker.id for marker in in_namespace if impl.seeds and impl.decided < marker.revision}
    if recalled_since:
        await write.flush()
        recalled_since &= set(await write.tx.run("recall/reaching", ids=[*impl.seeds, *impl.drafted_from]))
    for marker in in_namespace:
        if marker.id in recalled_since or (
            marker.subject in named.get(marker.target, ()) and within(impl.namespace, marker.origin)
        ):
            impl.recalls = [*impl.recalls, marker.id]
            await _link_recall(write, marker, impl, listed=True)


def _evaluator_recalls(write: Write, impl: Impl) -> list[Marker]:
    markers, evaluators = active_markers(write), {verdict.evaluator for verdict in impl.verdicts}
    return [
        marker
        for marker in (markers.recalls if markers else ())
        if marker.target is Target.EVALUATOR
        and marker.subject in evaluators
        and within(impl.namespace, marker.origin)
    ]


def _valid(impl: Impl, voiding: list[Marker]) -> list[Verdict]:
    void = {marker.subject for marker in voiding}
    return [verdict for verdict in counting(impl.verdicts, impl.actor) if verdict.evaluator not in void]


async def valid_verdicts(write: Write, impl: Impl) -> list[Verdict]:
    """Return the verdicts that count.

    A recall that voids one is linked to the run, so that an undo finds the run.
    """
    voiding = _evaluator_recalls(write, impl)
    valid = _valid(impl, voiding)
    for marker in voiding:
        if marker.id not in impl.reached_by:
            passed_unchecked = not valid and standing_of(_valid(impl, [])) is Standing.ACCEPTED
            await _link_recall(write, marker, impl, listed=passed_unchecked)
    return valid


def stays_accepted(write: Write, impl: Impl) -> bool:
    """Whether an accepted run will still be accepted once the recalls in progress have recounted it."""
    return not impl.recalls and bool(_valid(impl, _evaluator_recalls(write, impl)))


async def _link_recall(write: Write, marker: Marker, impl: Impl, *, listed: bool) -> None:
    impl.reached_by = [*impl.reached_by, marker.id]
    write.link(marker.id, "RECALLED", impl.id, recall=marker.id, seq=impl.seq, listed=listed)
    if listed and (recall := await write.get(Recall, marker.id)):
        recall.impl_count += 1
