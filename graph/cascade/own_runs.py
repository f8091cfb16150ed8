"""The project's accepted runs with files that may be offered for one piece of work."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from wellworn.core.lazy import lazy
from wellworn.core.policy import Zone
from wellworn.core.scaffold.spec import Spec
from wellworn.core.scaffold.switches import Switches
from wellworn.core.scaffold.voters import Voters
from wellworn.core.score import barrier
from wellworn.graph.memory.held_run import HeldRun
from wellworn.graph.storage.patterns import PatternTemplate

if TYPE_CHECKING:
    from wellworn.graph.cascade.inquiry import Inquiry


class OwnRuns:
    def __init__(self, inquiry: "Inquiry", held: Iterable[HeldRun]) -> None:
        self.work = inquiry.work
        self.runs: list[HeldRun] = []
        """The newest of each spec node, newest first."""
        self.patterns: dict[str, PatternTemplate] = {}
        """By run id."""
        tenant, seen = inquiry.view.policies.of(inquiry.view.tenant), set()
        for run in held if Zone.ADAPT in inquiry.policy.zones else ():
            if run.spec_node in seen or not inquiry.caller.sees(run.namespace):
                continue
            if run.example.work.user not in (None, self.work.user):  # It may hold that user's data.
                continue
            if barrier(run.example.work.conventions, None, self.work):
                continue
            seen.add(run.spec_node)
            pattern = inquiry.shelf.pattern(run.pattern_id or "")
            if pattern is None or not pattern.live or inquiry.recalled(pattern.id, run.seq):
                continue
            # An imported run is dated in the past, and ages from when it became evidence.
            since = max(run.at, pattern.founded_at)
            if not (
                inquiry.policy.expired(since, inquiry.now) or tenant.expired(pattern.founded_at, inquiry.now)
            ):
                self.runs.append(run)
                self.patterns[run.id] = pattern

    @lazy
    def voters(self) -> Voters:
        return Voters(self.work, [run.example for run in self.runs])

    @lazy
    def switches(self) -> Switches:
        return Switches(Spec(self.work), [run.example for run in self.runs])

    @lazy
    def nearest(self) -> list[HeldRun]:
        """The runs that vote, nearest first."""
        return [self.runs[position] for position in self.voters.positions]
