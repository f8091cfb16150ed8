"""The nodes that index precedents (accepted runs of similar work), by L3 hash and by text."""

from functools import lru_cache

from wellworn.core.work import Work
from wellworn.graph.nodes.rows import Row, derived_id
from wellworn.graph.nodes.templates import scope_part

NO_MODEL = "none"


class Boundary(Row):
    """Counts the accepted runs that share one L3 hash in one scope (a project and environment)."""

    scope: str
    runs: int = 0

    @property
    def is_empty(self) -> bool:
        return not self.runs

    @property
    def part(self) -> str:
        return scope_part(self.scope)


@lru_cache(maxsize=4096)
def boundary_id(scope: str, l3: str) -> str:
    return derived_id("boundary", scope, l3)


class Wording(Row):
    """One distinct text of accepted work in a scope, with its embedding vector."""

    scope: str
    text: str
    runs: int = 0
    embedded_by: str = NO_MODEL
    vector: bytes | None = None
    cold: bool | None = None
    """Whether it is left out of memory while it is a one-off; see `cold_storage`."""

    @property
    def is_empty(self) -> bool:
        return not self.runs

    @property
    def part(self) -> str | None:
        return None if self.cold and self.runs == 1 else wordings_part(self.scope)


def embedded_text(text: str | None) -> str:
    """Cut a text to the length that is embedded."""
    return (text or "").strip()[:2000]


def wording_text(work: Work) -> str:
    return embedded_text(work.text)


def wording_id(scope: str, text: str) -> str:
    return derived_id("wording", scope, text)


def wordings_part(scope: str) -> str:
    return f"wordings:{scope}"
