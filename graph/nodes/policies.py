"""The nodes of a namespace's policy, and of the review that applies a new one."""

from msgspec import field

from wellworn.core.policy import Settings
from wellworn.graph.nodes.rows import END, Packed, Resident


class PolicySettings(Resident):
    namespace: str
    settings: Packed[Settings]


class Review(Resident):
    """The policy and day for which a tenant's states were last computed, and the progress of recomputing
    them.
    """

    stamp: str | None = None
    """A digest of the tenant's policy settings."""
    ignore_stamp: str | None = None
    """A digest of the `ignore` settings that the tenant's guards and Questions were computed with."""
    day: int = 0
    stages: list[str] = field(default_factory=list)
    before: int = END
    has_cold: bool | None = None
    """Whether any of the tenant's nodes was ever left out of memory; see `cold_storage`."""


def review_id(tenant: str) -> str:
    return f"review:{tenant}"
