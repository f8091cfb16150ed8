"""A tenant's active recalls, and its holds: temporary blocks on offers while evidence is recounted."""

from functools import cached_property

from wellworn.graph.cache.tenant import TenantCache
from wellworn.graph.nodes.recalls import Hold, Markers, Target, markers_id
from wellworn.graph.nodes.rows import END
from wellworn.graph.unit_of_work import Write


class RecallFilter:
    """Tells which patterns, templates and runs may not be offered in one namespace, due to recalls and holds."""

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
        """Whether offers are blocked for this pattern, or for its template or run with this `seq`."""
        holds = self._markers.holds
        return pattern_id in self._barred or any(
            hold.stops(self._namespace, pattern_id, seq) for hold in holds
        )


def recall_filter(tenant_cache: TenantCache, namespace: str) -> RecallFilter | None:
    markers = tenant_cache.resident(Markers, markers_id(tenant_cache.tenant))
    return RecallFilter(markers, namespace) if markers else None


def active_markers(write: Write) -> Markers | None:
    return write.get_cached(Markers, markers_id(write.tenant), write.tenant_cache.residents.rows)


async def ensure_markers(write: Write) -> Markers:
    return await write.ensure(Markers, markers_id(write.tenant))


async def add_hold(write: Write, new: Hold) -> None:
    markers = await ensure_markers(write)
    markers.holds = [*(old for old in markers.holds if old.id != new.id), new]


def release_hold(write: Write, hold_id: str) -> None:
    if markers := active_markers(write):
        markers.holds = [old for old in markers.holds if old.id != hold_id]
