"""The nodes that keep running sums and settings, so that neither a match nor a write reads history."""

from functools import lru_cache

from msgspec import field

from wellworn.core.policy import Settings
from wellworn.core.trust import Days
from wellworn.core.work import Work
from wellworn.graph.storage.rows import END, Packed, Properties, Row, derived_id, resident_part
from wellworn.graph.storage.templates import scope_part

NO_MODEL = "none"


class Resident(Row):
    """Held in memory for as long as its tenant is."""

    @property
    def part(self) -> str:
        return resident_part(self.tenant)


class Trust(Resident):
    actor: str
    domain: str
    verdicts: Packed[Days] = ()

    @property
    def spent(self) -> bool:
        return not self.verdicts

    def derived(self) -> Properties:
        return {
            "name": f"{self.actor} in {self.domain}",
            "accepted": sum(accepted for _, accepted, _ in self.verdicts),
            "judged": sum(judged for _, _, judged in self.verdicts),
        }


@lru_cache(maxsize=4096)
def trust_id(tenant: str, actor: str, domain: str) -> str:
    return derived_id("trust", tenant, actor, domain)


class PolicySettings(Resident):
    namespace: str
    settings: Packed[Settings]


class Review(Resident):
    """The policy and the day under which a tenant's states were last decided, and what is left of doing so."""

    stamp: str | None = None
    ignore_stamp: str | None = None
    """The ignored paths under which its guards and questions were learned."""
    day: int = 0
    stages: list[str] = field(default_factory=list)
    before: int = END


def review_id(tenant: str) -> str:
    return f"review:{tenant}"


class Question(Row):
    """One exact piece of work, with the answers that are evidence for it and those that are barred."""

    scope: str
    accepted: Packed[dict[str, int]] = field(default_factory=dict)
    rejected: Packed[dict[str, int]] = field(default_factory=dict)
    given: Packed[dict[str, tuple[int, int]]] = field(default_factory=dict)
    """For each accepted answer, the `seq` of the first and of the last run that gave it."""
    run_id: str | None = None
    """The first accepted run that is still evidence, or a later one."""

    @property
    def spent(self) -> bool:
        return not (self.accepted or self.rejected)

    @property
    def disputed(self) -> bool:
        return bool(self.rejected) or len(self.accepted) > 1

    @property
    def part(self) -> str:
        """Disputed work is always held in memory, and other work once it is asked for."""
        return scope_part(self.scope) if self.disputed else questions_part(self.scope)


def questions_part(scope: str) -> str:
    return f"questions:{scope}"


def question_id(scope: str, work_digest: str) -> str:
    return derived_id("question", scope, work_digest)


class Boundary(Row):
    """How many accepted runs of a scope share one L3 hash."""

    scope: str
    runs: int = 0

    @property
    def spent(self) -> bool:
        return not self.runs

    @property
    def part(self) -> str:
        return scope_part(self.scope)


@lru_cache(maxsize=4096)
def boundary_id(scope: str, l3: str) -> str:
    return derived_id("boundary", scope, l3)


class Wording(Row):
    """The text of accepted work, with its vector."""

    scope: str
    text: str
    runs: int = 0
    embedded_by: str = NO_MODEL
    vector: bytes | None = None

    @property
    def spent(self) -> bool:
        return not self.runs

    @property
    def part(self) -> str:
        return wordings_part(self.scope)


def embedded_text(text: str | None) -> str:
    """As much of a text as an embedding model reads."""
    return (text or "").strip()[:2000]


def wording_text(work: Work) -> str:
    return embedded_text(work.text)


def wording_id(scope: str, text: str) -> str:
    return derived_id("wording", scope, text)


def wordings_part(scope: str) -> str:
    return f"wordings:{scope}"


class Change(Row):
    """What one revision did to the in-memory index. A tenant's changes form a ring."""

    revision: int
    ids: list[str]
    parts: list[str]
    revokes: bool = False


CHANGES_KEPT = 512


def change_id(tenant: str, revision: int) -> str:
    return f"change:{tenant}:{revision % CHANGES_KEPT}"
