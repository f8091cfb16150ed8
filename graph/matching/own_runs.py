"""The project's accepted runs with files that may be offered for one piece of work."""

import asyncio
from collections.abc import Iterable
from typing import TYPE_CHECKING

from wellworn.core.lazy import lazy
from wellworn.core.patterns.score import exclusion_reason
from wellworn.core.policy import Zone
from wellworn.core.scaffold.switches import Switches
from wellworn.core.scaffold.voters import Voters
from wellworn.graph.cache.cached_run import CachedRun
from wellworn.graph.nodes.patterns import PatternTemplate

if TYPE_CHECKING:
    from wellworn.graph.matching.context import MatchContext


class OwnRuns:
    def __init__(self, context: "MatchContext", held: Iterable[CachedRun]) -> None:
        self.work = context.work
        self.runs: list[CachedRun] = []
        """The newest of each spec node, newest first."""
        self.patterns: dict[str, PatternTemplate] = {}
        """By run id."""
        self._switches: Switches | None = None
        tenant, seen = context.tenant_cache.policies.of(context.tenant_cache.tenant), set()
        for run in held if Zone.ADAPT in context.policy.zones else ():
            if run.spec_node in seen or not context.caller.sees(run.namespace):
                continue
            if run.example.work.user not in (None, self.work.user):  # It may hold that user's data.
                continue
            if exclusion_reason(run.example.work.conventions, None, self.work):
                continue
            seen.add(run.spec_node)
            pattern = context.pattern_cache.pattern(run.pattern_id or "")
            if pattern is None or not pattern.live or context.recalled(pattern.id, run.seq):
                continue
            # An imported run is dated in the past, and ages from when it became evidence.
            since = max(run.at, pattern.founded_at)
            if not (
                context.policy.expired(since, context.now) or tenant.expired(pattern.founded_at, context.now)
            ):
                self.runs.append(run)
                self.patterns[run.id] = pattern

    @lazy
    def voters(self) -> Voters:
        return Voters(self.work, [run.example for run in self.runs])

    async def switches(self) -> Switches:
        if self._switches is None:
            spec, examples = self.voters.spec, [run.example for run in self.runs]
            if spec.switches and not all(example.has_words for example in examples):
                self._switches = await asyncio.to_thread(Switches, spec, examples)  # It reads every file.
            else:
                self._switches = Switches(spec, examples)
        return self._switches

    @lazy
    def nearest(self) -> list[CachedRun]:
        """The runs that vote, nearest first."""
        return [self.runs[position] for position in self.voters.positions]
