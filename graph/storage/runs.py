"""The nodes of a run: itself, its spec node and its dependencies."""

from functools import lru_cache

from msgspec import field

from wellworn.core.canonical import digest
from wellworn.core.model import Model
from wellworn.core.namespace import scope_of
from wellworn.core.policy import Zone
from wellworn.core.verdicts import Standing
from wellworn.core.work import Run, Verdict
from wellworn.graph.storage.rows import Packed, Row


@lru_cache(maxsize=4096)
def examples_part(scope: str, node_type: str, layer: str) -> str:
    return f"examples:{scope}:{digest([node_type, layer], size=12)}"


def files_layer_of(run: Run) -> str | None:
    return run.work.layer if run.files else None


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
    files_layer: str | None = None
    """Its work's layer, if it has files."""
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
    """The earliest runs of the templates that it followed, where they are not their patterns' founders; and the
    runs that a scaffold which it followed came from."""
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

    @property
    def part(self) -> str | None:
        if self.files_layer is None or self.admitted is None or self.pruned:
            return None
        return examples_part(scope_of(self.namespace), self.node_type, self.files_layer)

    def run(self) -> Run:
        return Run.model_validate_json(self.content)


class SpecNode(Row):
    name: str
    namespace: str
    node_type: str
    key: str | None = None


class Dependency(Row):
    name: str
