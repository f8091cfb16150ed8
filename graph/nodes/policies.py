"""The nodes of a namespace's policy, and of the review that applies a new one."""

from msgspec import field

from wellworn.core.policy import Settings
from wellworn.graph.nodes.rows import END, Packed, Resident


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
