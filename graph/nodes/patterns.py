"""The node of a pattern, and of a change in its state or in that of one of its templates."""

from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Any

from msgspec import field
from pydantic_core import from_json

from wellworn.core.canonical import Json, digest
from wellworn.core.evidence.trust import wilson
from wellworn.core.model import Model
from wellworn.core.patterns.constraints import Constraints, read_constraints
from wellworn.core.signature import Signature
from wellworn.core.work import language_of
from wellworn.graph.nodes.rows import ROW_BYTES, Edges, Packed, Row


class PromotionState(StrEnum):
    CANDIDATE = "CANDIDATE"
    VALIDATED = "VALIDATED"
    PROMOTED = "PROMOTED"
    DEPRECATED = "DEPRECATED"


@lru_cache(maxsize=4096)
def patterns_part(tenant: str, node_type: str, layer: str) -> str:
    return f"shelf:{tenant}:{digest([node_type, layer], size=12)}"


_signature = lru_cache(maxsize=1024)(Signature.model_validate_json)


class SharedSource(Model):
    """Identifies the original of a shared pattern on this instance, to check that its owner still shares it."""

    pattern: str
    node_type: str
    layer: str
    only: str | None
    scope: str | None
    template: str | None
    """The template that was lent, or that qualifies the pattern for sharing. None for a promoted pattern."""
    crystallized: bool
    rebuild_until: int | None
    """For a loan: which rebuild of the template it was taken from."""


class SharingTerms(Model):
    """The state and figures that the owner of a shared pattern reports for it."""

    version: str
    level: str
    state: str
    success: float
    boundary: str | None
    until: float | None = None
    source: SharedSource | None = None


class PatternTemplate(Row):
    name: str
    seq: int
    node_type: str
    layer: str
    conventions: Packed[dict[str, Json]]
    code: bool
    signature: str
    """JSON: a Signature for code, else the shape of the outcome."""
    surface: str
    constraints: Annotated[Packed[Constraints], read_constraints] = field(default_factory=Constraints)
    founded_at: float
    founder_id: str | None = None
    former_founders: list[str] = field(default_factory=list)
    pruned_constraints: Packed[Constraints | None] = None
    """The combined constraints of its pruned runs.

    A rebuild starts from these, as it cannot read those runs.
    """

    state: PromotionState = PromotionState.CANDIDATE
    deprecated_for: str | None = None
    barred_by: list[str] = field(default_factory=list)
    """The ids of the active recalls that target this pattern directly."""
    set_aside: int = 0
    """The number of its runs that are suspended by a recall, and return if that is undone."""
    closed: str | None = None
    """Why it accepts no more evidence. Later runs with the same structure create a new pattern."""

    predicted: bool = False
    """Whether it stands for an answer that was replayed under a budget, and that no accepted run gave."""
    only: str | None = None
    """The one project to which it is shown and offered."""
    muted: list[str] = field(default_factory=list)
    """Projects that opted out of sharing after they joined it.

    Their runs count in its figures, but do not affect its signature or constraints.
    """

    origin_id: str | None = None
    """Set on a copy of what another tenant or a peer shares. A copy seeds runs, and none joins it."""
    terms: Packed[SharingTerms | None] = None
    withdrawn: str | None = None
    """Why a copy is no longer shared. The node is kept only for lineage."""

    observations: int = 0
    uses: int = 0
    successes: int = 0
    abandoned: int = 0
    support: Packed[dict[str, int]] = field(default_factory=dict)
    """Counts of accepted runs, keyed by the project and the digest of the public surface, joined by a space.
    """

    rebuilt_to: int = 0
    rebuild_until: int = 0
    cold: bool | None = None
    """Whether it is left out of memory while it is a one-off; see `cold_storage`."""

    @property
    def one_off(self) -> bool:
        """Whether it rests on one run, and has never been used."""
        touched = self.uses or self.barred_by or self.set_aside or self.closed
        return self.observations == 1 and self.state is not PromotionState.DEPRECATED and not touched

    @property
    def cache_name(self) -> str:
        return patterns_part(self.tenant, self.node_type, self.layer)

    @property
    def part(self) -> str | None:
        return None if self.cold and self.one_off else self.cache_name

    @property
    def weight(self) -> int:
        return 1 + len(self.signature) // ROW_BYTES

    @property
    def projects(self) -> list[str]:
        return sorted({key.partition(" ")[0] for key in self.support})

    @property
    def success(self) -> float:
        if self.uses:
            return self.successes / self.uses
        return self.terms.success if self.terms else 0.5

    @property
    def live(self) -> bool:
        return self.state is not PromotionState.DEPRECATED and self.closed is None and not self.withdrawn

    @property
    def usable(self) -> bool:
        """Whether it has something to offer, whatever its state."""
        return bool(self.observations or self.terms) and self.closed is None and not self.withdrawn

    def bounds(self) -> tuple[float, float]:
        """The lower and upper bounds on its success rate, which promotion and supersession compare.

        A pattern without a signature is abandoned by every run that needs a different answer. Its upper bound
        ignores those uses, or one answer would supersede another just by being needed more often.
        """
        fair_uses = self.uses if self.code else self.uses - self.abandoned
        return wilson(self.successes, self.uses)[0], wilson(self.successes, fair_uses)[1]

    def code_signature(self) -> Signature:
        return _signature(self.signature)

    def describe(self) -> Json:
        return self.code_signature().describe() if self.code else from_json(self.signature)

    def derived(self) -> dict[str, Any]:
        lower, upper = self.bounds()
        all_recalled = (
            "all of its evidence was recalled" if self.set_aside and not self.observations else None
        )
        return {
            "recalledFor": f"recalled by {self.barred_by[0]}" if self.barred_by else all_recalled,
            "usable": self.usable,
            "language": language_of(self.conventions),
            "conventionList": [f"{name}={value}" for name, value in sorted(self.conventions.items())],
            "successRate": self.success,
            "lower": lower,
            "upper": upper,
            "projects": self.projects,
            "unmodifiedProjects": sum(key.endswith(f" {self.surface}") for key in self.support),
            # Patterns with the same `field` compete for the same work.
            "field": digest([self.cache_name, self.conventions, self.only, self.origin_id and self.id]),
            "vouched": self.terms and self.terms.state,
            "version": self.terms and self.terms.version,
            "sharedUntil": self.terms and self.terms.until,
        }


class Event(Row):
    """A change of state. Cypher writes it, in the query that makes the change."""

    seq: int
    at: float
    namespace: str | None = None
    pattern_id: str
    template_id: str | None = None
    was: str
    state: str
    reason: str
    figure_names: list[str]
    figure_values: list[float]

    def edges(self) -> Edges:
        return {"EVENT_OF": {self.pattern_id: {}, self.template_id: {}}}
