"""The nodes that people meet in the graph: runs, patterns, templates and what they point to."""

from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Any

from msgspec import field
from pydantic_core import from_json

from wellworn.core import templates
from wellworn.core.canonical import Json, digest
from wellworn.core.constraints import Constraints, read_constraints
from wellworn.core.model import Model
from wellworn.core.policy import Zone
from wellworn.core.signature import Signature
from wellworn.core.trust import Days, wilson
from wellworn.core.verdicts import Standing
from wellworn.core.work import Run, Verdict
from wellworn.graph.storage.rows import Packed, Row


class PromotionState(StrEnum):
    CANDIDATE = "CANDIDATE"
    VALIDATED = "VALIDATED"
    PROMOTED = "PROMOTED"
    DEPRECATED = "DEPRECATED"


class TemplateState(StrEnum):
    LEARNING = "LEARNING"
    CRYSTALLIZED = "CRYSTALLIZED"
    RETIRED = "RETIRED"


@lru_cache(maxsize=4096)
def shelf_part(tenant: str, node_type: str, layer: str) -> str:
    return f"shelf:{tenant}:{digest([node_type, layer], size=12)}"


def scope_part(scope: str) -> str:
    return f"scope:{scope}"


class Replayed(Model):
    """A run's use of a template's replay, or of an audit in its place."""

    template: str
    audit: bool
    kept: bool
    """Whether the run's outcome is what the template gave."""


class KeptPlace(Model):
    """What an accepted run was evidence for, until a recall took it out."""

    since: int
    admitted: int | None
    pattern_id: str | None
    abandoned_id: str | None
    template_id: str | None
    surface: str | None
    delta: float | None


class Impl(Row):
    """A stored run. The fields from `standing` on say what it adds to the running sums."""

    name: str
    seq: int
    namespace: str
    node_type: str
    domain: str
    key: str | None = None
    thread: str | None = None
    actor: str
    pipeline_run: str | None = None
    attempts: int
    at: float
    content: str
    """The run as JSON, without its verdict and the ids that it followed."""
    verdicts: Packed[list[Verdict]] = field(default_factory=list)
    notes: Packed[list[tuple[str, str]]] = field(default_factory=list)
    """Each file that gave no signature, with the reason."""
    zone: Zone | None = None
    seeds: Packed[dict[str, Zone]] = field(default_factory=dict)
    """Every pattern that it was seeded, drafted or replayed from."""
    seed_id: str | None = None
    """The one of them of which it is a use."""
    reused: bool = False
    """Whether its outcome is a draft or a replay, unchanged."""
    replayed: Packed[list[Replayed]] = field(default_factory=list)
    decided: int = 0
    """The tenant's revision at the earliest decision that it followed."""
    drafted_from: list[str] = field(default_factory=list)
    """The earliest runs of the templates that it followed, where they are not their patterns' founders."""
    reached_by: list[str] = field(default_factory=list)
    """The recalls in force that bear on it or on one of its verdicts."""
    recalls: list[str] = field(default_factory=list)
    """Those of them that stop it being evidence."""
    place: Packed[KeptPlace | None] = None
    pruned: bool = False
    """Whether `content` is only an outline: no text, input, steps, output or file contents."""
    pruned_into: str | None = None
    """The pattern whose `pruned_constraints` stand for it."""

    standing: Standing = Standing.UNJUDGED
    recalled: bool = False
    evaluators: list[str] = field(default_factory=list)
    day: int = 0
    admitted: int | None = None
    """Its place in the order of acceptance."""
    pattern_id: str | None = None
    abandoned_id: str | None = None
    template_id: str | None = None
    founder: bool = False
    surface: str | None = None
    delta: float | None = None
    refuted: list[str] = field(default_factory=list)
    answers: Packed[list[tuple[str, str]]] = field(default_factory=list)
    """For each point of its thread, the id of the Question and the digest of its answer."""
    boundary_id: str | None = None
    wording_id: str | None = None

    def run(self) -> Run:
        return Run.model_validate_json(self.content)


_signature = lru_cache(maxsize=1024)(Signature.model_validate_json)


class Source(Model):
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


class Terms(Model):
    """What the owner of a copied pattern says of it."""

    version: str
    level: str
    state: str
    success: float
    boundary: str | None
    until: float | None = None
    source: Source | None = None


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

    only: str | None = None
    """The one project to which it is shown and offered."""
    muted: list[str] = field(default_factory=list)
    """Projects that opted out after they joined it. Their runs count, and no longer shape it."""

    origin_id: str | None = None
    """Set on a copy of what another tenant or a peer shares. A copy seeds runs, and none joins it."""
    terms: Packed[Terms | None] = None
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
        return shelf_part(self.tenant, self.node_type, self.layer)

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
    """Why it is to be retired, apart from its age and its replays."""
    set_aside: int = 0
    """Recalled runs that keep a place in it. With only those it is stored, but not in use."""

    observations: int = 0
    contributors: Packed[dict[str, int]] = field(default_factory=dict)
    """Accepted runs by the id of their actor's Trust."""
    pairs: Packed[dict[str, int]] = field(default_factory=dict)
    verdicts: Packed[Days] = ()
    replays: Packed[list[tuple[str, bool]]] = field(default_factory=list)
    """Its latest judged replays: the run, and whether it held."""
    audits: int = 0
    failed_audits: int = 0

    missed_at: int = 0
    """Runs accepted before its last miss lengthen no streak when it is rebuilt."""
    rebuilt_to: int = 0
    rebuild_until: int = 0

    @property
    def part(self) -> str | None:
        dormant = self.set_aside and not self.observations and not self.pending
        return None if dormant or self.state is TemplateState.RETIRED else scope_part(self.scope)

    @property
    def trust_id(self) -> str | None:
        return max(sorted(self.contributors), key=self.contributors.__getitem__, default=None)

    @property
    def wrong_replay_bound(self) -> float:
        return wilson(self.failed_audits, self.audits)[1]

    def derived(self) -> dict[str, Any]:
        return {"trustId": self.trust_id}


class Context(Row):
    """One situation in which a template was seen: a row of its guard."""

    scope: str
    template_id: str
    seen: Packed[templates.Context]

    @property
    def part(self) -> str:
        return scope_part(self.scope)


class SpecNode(Row):
    name: str
    namespace: str
    node_type: str
    key: str | None = None


class Dependency(Row):
    name: str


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
