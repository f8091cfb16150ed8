"""Builds a decision's scaffold: files merged from the project's nearest accepted runs."""

import asyncio
from dataclasses import dataclass

from wellworn.core import templates
from wellworn.core.evidence import tokens
from wellworn.core.scaffold.building import build, is_quick
from wellworn.core.work import File, Outcome
from wellworn.graph.matching.decision import Decision


@dataclass(frozen=True)
class Scaffold:
    id: str
    files: list[File]
    sources: list[str]
    """The ids of the runs that gave it a line, nearest first."""


def is_slow_to_build(decision: Decision) -> bool:
    """Whether building the scaffold would block the event loop, as when a run has yet to be parsed."""
    return _has_scaffold(decision) and not is_quick(decision.context.own.voters)


async def scaffold_of(decision: Decision) -> Scaffold | None:
    return (
        await asyncio.to_thread(_build_scaffold, decision)
        if is_slow_to_build(decision)
        else _build_scaffold(decision)
    )


def _has_scaffold(decision: Decision) -> bool:
    return not decision.audit and bool(decision.context.own.runs)


def _build_scaffold(decision: Decision) -> Scaffold | None:
    if not _has_scaffold(decision):
        return None
    context, own = decision.context, decision.context.own
    files, used = build(own.voters, context.examples.merged)
    sources = [own.nearest[voter].id for voter in used]
    claim = tokens.Claim(
        decision.zone,
        pattern=own.patterns[sources[0]].id,
        position=len(context.work.steps),
        answer=templates.answer_digest(context.work, Outcome(files=files), context.policy.rules),
        sources=tuple(sources),
    )
    return Scaffold(decision.sign_scaffold(claim), files, sources)
