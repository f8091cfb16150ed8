"""Builds a decision's scaffold: files merged from the project's nearest accepted runs."""

from dataclasses import dataclass

from wellworn.core import templates
from wellworn.core.evidence import tokens
from wellworn.core.scaffold.building import build, merge_files
from wellworn.core.work import File, Outcome
from wellworn.graph.matching.decision import Decision
from wellworn.graph.matching.merges import merged


@dataclass(frozen=True)
class Scaffold:
    id: str
    files: list[File]
    sources: list[str]
    """The ids of the runs that gave it a line, nearest first."""


async def scaffold_of(decision: Decision) -> Scaffold | None:
    context = decision.context
    if decision.audit or not context.examples.runs or not (own := context.own).runs:
        return None
    files, used = build(own.voters, await merged(merge_files, own.voters, context.examples))
    sources = [own.nearest[voter].id for voter in used]
    claim = tokens.Claim(
        decision.zone,
        pattern=own.patterns[sources[0]].id,
        position=len(context.work.steps),
        answer=templates.answer_digest(context.work, Outcome(files=files), context.policy.rules),
        sources=tuple(sources),
    )
    return Scaffold(decision.sign_scaffold(claim), files, sources)
