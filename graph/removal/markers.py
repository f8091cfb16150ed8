"""The recalls in force in a tenant, and what may not be offered while evidence is being recounted."""

from enum import StrEnum
from functools import cached_property

from msgspec import field

from wellworn.core.model import Model
from wellworn.core.namespace import scope_of, within
from wellworn.graph.memory.view import View
from wellworn.graph.storage.ledgers import Resident
from wellworn.graph.storage.rows import END, Packed, Row
from wellworn.graph.storage.write import Write


class Target(StrEnum):
    IMPL = "IMPL"
    PATTERN = "PATTERN"
    DEPENDENCY = "DEPENDENCY"
    ACTOR = "ACTOR"
    EVALUATOR = "EVALUATOR"


class Staged(Row):
    """Resumable work that goes through stages, each a page at a time."""

    stages: list[str] = field(default_factory=list)
    cursor: int = 0


class Recall(Staged):
    name: str
    seq: int = 0
    at: float
    namespace: str
    """The subtree of the key that made it, which it never leaves."""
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
    """As much of a recall in force as it takes to tell whether a new run or verdict falls under it."""

    id: str
    namespace: str
    origin: str
    target: Target
    subject: str
    revision: int


class Hold(Model):
    """Stops offers from the moment that a recall or an erasure begins, until its recount ends."""

    id: str
    namespace: str
    patterns: frozenset[str] = frozenset()
    after: int
    """Within the namespace, whatever has a later `seq` is held too: it may come of a run not yet marked."""
    erasing: bool = False

    def stops(self, namespace: str, pattern_id: str | None, seq: int) -> bool:
        return pattern_id in self.patterns or (
            seq > self.after and within(namespace, scope_of(self.namespace))
        )


class Markers(Resident):
    recalls: Packed[list[Marker]] = field(default_factory=list)
    holds: Packed[list[Hold]] = field(default_factory=list)

    @property
    def spent(self) -> bool:
        return not (self.recalls or self.holds)


class Withheld:
    """What the markers keep from work in one namespace."""

    def __init__(self, markers: Markers, namespace: str) -> None:
        self._markers, self._namespace = markers, namespace

    @cached_property
    def _barred(self) -> set[str]:
        return {marker.subject for marker in self._markers.recalls if marker.target is Target.PATTERN}

    @property
    def recounting(self) -> bool:
        """Whether a recall or an erasure is still finding the runs that it reaches here."""
        return any(hold.stops(self._namespace, None, END) for hold in self._markers.holds)

    def stops(self, pattern_id: str | None, seq: int) -> bool:
        """Whether a pattern is stopped, or a template or run of it that has this `seq`."""
        holds = self._markers.holds
        return pattern_id in self._barred or any(
            hold.stops(self._namespace, pattern_id, seq) for hold in holds
        )


def markers_id(tenant: str) -> str:
    return f"markers:{tenant}"


def withheld(view: View, namespace: str) -> Withheld | None:
    markers = view.resident(Markers, markers_id(view.tenant))
    return Withheld(markers, namespace) if markers else None


def in_force(write: Write) -> Markers | None:
    return write.held(Markers, markers_id(write.tenant), write.view.residents.rows)


async def markers_of(write: Write) -> Markers:
    return await write.ensure(Markers, markers_id(write.tenant))


async def hold(write: Write, new: Hold) -> None:
    markers = await markers_of(write)
    markers.holds = [*(old for old in markers.holds if old.id != new.id), new]


def release(write: Write, hold_id: str) -> None:
    if markers := in_force(write):
        markers.holds = [old for old in markers.holds if old.id != hold_id]
