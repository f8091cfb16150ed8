"""The nodes of a recall, and the tenant's list of active recalls and holds."""

from enum import StrEnum

from msgspec import field

from wellworn.core.model import Model
from wellworn.core.namespace import scope_of, within
from wellworn.graph.nodes.rows import Packed, Resident, Row


class Target(StrEnum):
    IMPL = "IMPL"
    PATTERN = "PATTERN"
    DEPENDENCY = "DEPENDENCY"
    ACTOR = "ACTOR"
    EVALUATOR = "EVALUATOR"


class StagedJob(Row):
    """Resumable work that goes through stages, each a page at a time."""

    stages: list[str] = field(default_factory=list)
    cursor: int = 0


class Recall(StagedJob):
    name: str
    seq: int = 0
    at: float
    namespace: str
    """The namespace of the key that made it. The recall affects nothing outside this subtree."""
    origin: str
    """The namespace within which an actor, evaluator or dependency is recalled."""
    target: Target
    subject: str
    """The id of a run or a pattern, or the name of an actor, evaluator or dependency."""
    reason: str
    key_id: str
    impl_count: int = 0
    pattern_count: int = 0
    undone_at: float | None = None


class Marker(Model):
    """A summary of an active recall, enough to tell whether it applies to a new run or verdict."""

    id: str
    namespace: str
    origin: str
    target: Target
    subject: str
    revision: int


class Hold(Model):
    """A temporary block on offers, from the start of a recall or an erasure until its evidence is recounted."""

    id: str
    namespace: str
    patterns: frozenset[str] = frozenset()
    after: int
    """Anything in the namespace with a later `seq` is blocked too: it may descend from a run not yet marked.
    """
    erasing: bool = False

    def stops(self, namespace: str, pattern_id: str | None, seq: int) -> bool:
        return pattern_id in self.patterns or (
            seq > self.after and within(namespace, scope_of(self.namespace))
        )


class Markers(Resident):
    """A tenant's active recalls and holds."""

    recalls: Packed[list[Marker]] = field(default_factory=list)
    holds: Packed[list[Hold]] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.recalls or self.holds)


def markers_id(tenant: str) -> str:
    return f"markers:{tenant}"
