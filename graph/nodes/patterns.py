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
from wellworn.graph.nodes.rows import Edges, Packed, Row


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
    """Where to look, on this instance, to tell whether a giver still offers what it shared."""

    pattern: str
    node_type: str
    layer: str
    only: str | None
    scope: str | None
    template: str | None
    """The template that was lent, or that proves the pattern. With none, the pattern is promoted."""
    crystallized: bool
    rebuild_until: int | None
    """For a loan: which rebuild of the template it was taken from."""


class SharingTerms(Model):
    """What the owner of a copied pattern says of it."""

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
    """The fold over its runs that have lost their content, from which a rebuild begins."""

    state: PromotionState = PromotionState.CANDIDATE
    deprecated_for: str | None = None
    barred_by: list[str] = field(default_factory=list)
    """The recalls in force of this very pattern."""
    set_aside: int = 0
    """Recalled runs that keep a place in it."""
    closed: str | None = None
    """Why it takes no more evidence: later runs of its structure found a new pattern."""

    predicted: bool = False
    """Whether it stands for an answer that was replayed under a budget, and that no accepted run gave."""
    only: str | None = None
    """The one project to which it is shown and offered."""
    muted: list[str] = field(default_factory=list)
    """Projects that opted out after they joined it. Their runs count, and no longer shape it."""

    origin_id: str | None = None
    """Set on a copy of what another tenant or a peer shares. A copy seeds runs, and none joins it."""
    terms: Packed[SharingTerms | None] = None
    withdrawn: str | None = None
    """Why a copy is no longer shared. Only its place in the lineage is kept."""

    observations: int = 0
    uses: int = 0
    successes: int = 0
    abandoned: int = 0
    support: Packed[dict[str, int]] = field(default_factory=dict)
    """Accepted runs by "project surface"."""

    rebuilt_to: int = 0
    rebuild_until: int = 0

    @property
    def part(self) -> str:
        return patterns_part(self.tenant, self.node_type, self.layer)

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
        """The bounds on its success that promotion and supersession compare.

        Without a signature a seed says little, and is left by every run that needs another answer.
        That must not let one answer supersede another, so there the upper bound leaves such uses out.
        """
        fair_uses = self.uses if self.code else self.uses - self.abandoned
        return wilson(self.successes, self.uses)[0], wilson(self.successes, fair_uses)[1]

    def code_signature(self) -> Signature:
        return _signature(self.signature)

    def describe(self) -> Json:
        return self.code_signature().describe() if self.code else from_json(self.signature)

    def derived(self) -> dict[str, Any]:
        lower, upper = self.bounds()
        bereft = "all of its evidence was recalled" if self.set_aside and not self.observations else None
        return {
            "recalledFor": f"recalled by {self.barred_by[0]}" if self.barred_by else bereft,
            "usable": self.usable,
            "language": language_of(self.conventions),
            "conventionList": [f"{name}={value}" for name, value in sorted(self.conventions.items())],
            "successRate": self.success,
            "lower": lower,
            "upper": upper,
            "projects": self.projects,
            "unmodifiedProjects": sum(key.endswith(f" {self.surface}") for key in self.support),
            # Patterns in one field compete for the same work.
            "field": digest([self.part, self.conventions, self.only, self.origin_id and self.id]),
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
