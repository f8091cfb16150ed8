"""Brings an org from graph format 1 to 2.

Format 1 took an accepted draft for evidence, so its runs are counted again. It also lacked the examples, the
captions, and the edges and properties that follow from a node's fields.
"""

from functools import partial

from wellworn.core.evidence.verdicts import Standing
from wellworn.core.namespace import scope_of
from wellworn.core.patterns.captions import pattern_caption, template_caption
from wellworn.core.policy import Zone
from wellworn.graph.learning import examples, sums, suspended_evidence
from wellworn.graph.learning.review import review_due
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.learning.standing import add_evaluators, withdraw
from wellworn.graph.nodes import tallies
from wellworn.graph.nodes.patterns import Event, PatternTemplate
from wellworn.graph.nodes.recalls import StagedJob
from wellworn.graph.nodes.rows import Row
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.templates import Context, Template
from wellworn.graph.nodes.trust import Trust
from wellworn.graph.removal.stages import (
    advance,
    advance_cursor,
    defer_rebuilds,
    finish_rebuilds,
    prefetch_sums,
)
from wellworn.graph.unit_of_work import PAGE, Write


class Upgrade(StagedJob):
    """The migration makes one for each org. No worker serves until all are done, and then they are deleted."""

    after: str = ""
    """The id of the last node that the current stage saved."""


async def postpones_review(write: Write) -> bool:
    """Whether a review is due, and must wait: it may prune runs or count them again, by this format's rules."""
    due = review_due(write.tenant_cache, write.today)
    return due and await write.get(Upgrade, f"upgrade:{write.tenant}") is not None


async def upgrade_page(write: Write, upgrade: Upgrade) -> None:
    saving = {
        kind.__name__: partial(_save_again, kind)
        for kind in (PatternTemplate, Template, Context, Event, Trust)
    }
    if await advance(write, upgrade, {**saving, "runs": _runs, "rebuild": finish_rebuilds}):
        write.delete(upgrade)


async def _save_again(kind: type[Row], write: Write, upgrade: Upgrade) -> bool:
    where = {"tenant": write.tenant, "kind": kind.__name__, "after": upgrade.after}
    page = await write.select(kind, "rows/of_kind", limit=PAGE, **where)
    for row in page:
        if isinstance(row, Template):
            row.name = template_caption(row.program)
        write.put(row)
    upgrade.after = page[-1].id if len(page) == PAGE else ""
    return not upgrade.after


async def _runs(write: Write, upgrade: Upgrade) -> bool:
    page = await write.select(Impl, "impls/after", tenant=write.tenant, after=upgrade.cursor, limit=PAGE)
    await prefetch_sums(write, page)
    for impl in page:
        analysis = RunAnalysis(impl.run())
        await _subtract_format_1_counts(write, impl)
        _mark_copies(impl, analysis)
        write.put(impl).describe(analysis.run)
        await add_evaluators(write, impl)
        if impl.founder and (pattern := await write.get(PatternTemplate, impl.pattern_id)):
            pattern.name = pattern_caption(
                pattern.node_type, pattern.code_signature() if pattern.code else analysis.run
            )
        if impl.copied:
            await _link_as_copy(write, impl)
        if impl.unproven and impl.copied_calls >= impl.calls:
            await suspended_evidence.discard(write, impl)
            if impl.admitted is not None:
                await withdraw(write, impl)
        await examples.update_examples(write, impl, analysis)
        await sums.count(write, impl, 1)
    defer_rebuilds(write)
    return advance_cursor(upgrade, page)


async def _subtract_format_1_counts(write: Write, impl: Impl) -> None:
    """Subtract what format 1 counted for the run: the current sums without replays, then the differences."""
    accepted, judged = impl.standing is Standing.ACCEPTED, impl.standing is not Standing.UNJUDGED
    replayed, impl.replayed = impl.replayed, []
    await sums.count(write, impl, -1)
    if replayed and judged and not impl.recalled:
        await sums.trust(write, impl, 1)
    audits = [one for one in replayed if one.audit and judged]
    extra = {
        "modelCalls": -impl.model_calls,
        "matched": bool(impl.seeds),
        "callsAvoided": impl.reused and (accepted or (bool(replayed) and not judged)),
        "audits": len(audits),
        "failedAudits": sum(map(impl.fails, audits)),
    }
    for place, _ in tallies.of_run(impl):
        if place.kind is not tallies.Usage:
            write.tallied[place].add(extra, -1)
    for one in replayed:
        if template := await write.template(scope_of(impl.namespace), one.template):
            template.audits -= one in audits
            template.failed_audits -= one in audits and impl.fails(one)
            template.replays = [entry for entry in template.replays if entry[0] != impl.id]
    # Format 1 showed the caller an audit's answer, so an audit that agreed counts as an ordinary copy.
    impl.replayed = [
        one.model_copy(update={"audit": not one.kept}) for one in replayed if one.audit or one.kept
    ]


def _mark_copies(impl: Impl, analysis: RunAnalysis) -> None:
    """Format 1 noted only whether the ending was copied. Any step that may have been is taken for a copy."""
    offered = bool({Zone.REPLAY, Zone.ADAPT} & set(impl.seeds.values()))
    copied = [call for call in analysis.calls if impl.reused or (offered and not call.complete)]
    impl.copied = [offset for call in copied for offset in call.offsets]
    if impl.pruned and (impl.reused or offered):
        impl.copied = list(range(len(impl.answers) - (not impl.reused))) or impl.copied
    impl.calls = sum(not call.is_empty for call in analysis.calls)
    impl.copied_calls = sum(not call.is_empty for call in copied)
    impl.matched = bool(impl.copied or (impl.seeds and analysis.run.files))


async def _link_as_copy(write: Write, impl: Impl) -> None:
    """Format 1 left out the edge to a template's earliest run where that had also founded the pattern."""
    sources = list(impl.drafted_from)
    for pattern_id in impl.seeds if not sources else ():
        if pattern := await write.get(PatternTemplate, pattern_id):
            sources += filter(None, [*pattern.former_founders, pattern.founder_id])
    write.unlink(impl.id, "DRAFTED_FROM")
    impl.drafted_from = []
    for source_id in dict.fromkeys(sources):
        if (source := await write.get(Impl, source_id)) and source.seq < impl.seq:
            impl.drafted_from = [*impl.drafted_from, source_id]
            write.link(impl.id, "DRAFTED_FROM", source_id, copied=True)
