"""The nodes of a template, of the situations in which it was seen, and of failed audits."""

from enum import StrEnum
from functools import lru_cache
from typing import Any

from msgspec import field

from wellworn.core import templates
from wellworn.core.evidence.trust import Days, wilson
from wellworn.graph.nodes.rows import ROW_BYTES, Edges, Packed, Row, derived_id


class TemplateState(StrEnum):
    LEARNING = "LEARNING"
    CRYSTALLIZED = "CRYSTALLIZED"
    RETIRED = "RETIRED"


def scope_part(scope: str) -> str:
    return f"scope:{scope}"


class Template(Row):
    name: str
    seq: int
    scope: str
    origin: str
    """The namespace of its earliest run. A key that can read that run may be shown the template."""
    founder_id: str | None = None
    pattern_id: str
    node_type: str
    layer: str
    program: Packed[templates.Program]
    guard: Packed[templates.Guard]
    founded_at: float

    state: TemplateState = TemplateState.LEARNING
    outdone_by: str | None = None
    ended: str | None = None
    """A reason to retire it, other than its age or rejected replays."""
    set_aside: int = 0
    """The number of its runs that are suspended by a recall.

    With no other runs, it is stored but not used.
    """

    observations: int = 0
    contributors: Packed[dict[str, int]] = field(default_factory=dict)
    """Accepted runs by the id of their actor's Trust."""
    pairs: Packed[dict[str, int]] = field(default_factory=dict)
    verdicts: Packed[Days] = ()
    copied: Packed[dict[str, int]] = field(default_factory=dict)
    """By step, how many of its observations only copied that step."""
    replays: Packed[list[tuple[str, bool]]] = field(default_factory=list)
    """Its latest judged replays: the run, and whether it was accepted."""
    audits: int = 0
    failed_audits: int = 0
    confirmed_at: int = 0
    """The `seq` of the latest independent run that agreed with it."""
    rejections: Packed[dict[str, int]] = field(default_factory=dict)
    """Runs after `confirmed_at` that were rejected for its answer.

    While there are any, it gives no drafts.
    """
    contradictions: Packed[dict[str, int]] = field(default_factory=dict)
    """Runs after `confirmed_at` that failed its audits.

    While there are any, it gives no drafts or replays.
    """
    rebuilt_to: int = 0
    rebuild_until: int = 0
    cold: bool | None = None
    """Whether it is left out of memory while it is a one-off; see `cold_storage`."""

    @property
    def one_off(self) -> bool:
        """Whether it rests on one run, and nothing has been said or done about it since."""
        touched = self.rejections or self.contradictions or self.replays or self.set_aside or self.pending
        return self.observations == 1 and self.state is TemplateState.LEARNING and not touched

    @property
    def weight(self) -> int:
        return 1 + 2 * self.guard.described // max(self.guard.observations, 1) // ROW_BYTES

    @property
    def part(self) -> str | None:
        dormant = self.set_aside and not self.observations and not self.pending
        if self.cold and self.one_off:
            return None
        return None if dormant or self.state is TemplateState.RETIRED else scope_part(self.scope)

    @property
    def trust_id(self) -> str | None:
        return max(sorted(self.contributors), key=self.contributors.__getitem__, default=None)

    @property
    def wrong_replay_bound(self) -> float:
        return wilson(self.failed_audits, self.audits)[1]

    def learned(self) -> templates.Template:
        return templates.Template(id=self.id, program=self.program, guard=self.guard)

    def derived(self) -> dict[str, Any]:
        return {"trustId": self.trust_id}

    def edges(self) -> Edges:
        return {"TEMPLATE_OF": {self.pattern_id: {}}}


class FailedAudits(Row):
    """The latest failed audits of one node type's strict replays, as run id to `seq`.

    A failed audit suggests that other answers are stale too, so no older answer replays until a run gives it
    again.
    """

    scope: str
    runs: Packed[dict[str, int]] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return not self.runs

    @property
    def part(self) -> str:
        return scope_part(self.scope)


@lru_cache(maxsize=4096)
def failed_audits_id(scope: str, node_type: str) -> str:
    return derived_id("audits", scope, node_type)


def weight_of(seen: templates.Situation) -> int:
    return 1 + (sum(len(str(part)) for part in seen.wording or ()) + 150 * len(seen.details)) // ROW_BYTES


class Context(Row):
    """One situation in which a template was seen."""

    scope: str
    template_id: str
    seen: Packed[templates.Situation]
    cold: bool | None = None
    """Whether it is left out of memory while it is a one-off; see `cold_storage`."""

    @property
    def part(self) -> str | None:
        return None if self.cold else scope_part(self.scope)

    @property
    def weight(self) -> int:
        return weight_of(self.seen)

    def edges(self) -> Edges:
        return {"CONTEXT_OF": {self.template_id: {}}}
