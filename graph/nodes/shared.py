"""The nodes for what other tenants share with this one: each origin, and the templates that it lends.

A shared pattern is a PatternTemplate with an `origin_id`.
"""

from wellworn.core import templates
from wellworn.core.sharing.bundle import SharedTemplate
from wellworn.graph.nodes.patterns import SharedSource
from wellworn.graph.nodes.rows import Packed, Resident, Row, derived_id
from wellworn.graph.nodes.templates import Template


class Origin(Resident):
    """The receiving side of one grant or pairing. `into` is the receiving namespace."""

    name: str
    into: str
    consent_id: str
    owner: str | None = None
    """The tenant that shares, if it is on this instance."""
    issued_at: float = 0.0
    """When the last imported bundle was issued. Within one instance, the owner's revision instead."""
    valid_until: float | None = None
    patterns: int = 0
    templates: int = 0
    checked_at: float | None = None
    problem: str | None = None

    def lapsed(self, now: float) -> bool:
        """Whether it still has copies although its last bundle has expired."""
        return (
            bool(self.patterns or self.templates) and self.valid_until is not None and self.valid_until <= now
        )


def origin_id(consent_id: str, into: str) -> str:
    return derived_id("origin", consent_id, into)


class Loan(Row):
    """A template lent by another owner.

    It gives drafts but gains no evidence: runs that use it create local templates.
    """

    into: str
    origin_id: str
    pattern_id: str
    version: str
    shared: Packed[SharedTemplate]
    source: Packed[SharedSource | None] = None
    lent_at: float

    @property
    def part(self) -> str:
        return loans_part(self.into)

    def as_template(self, scope: str) -> Template:
        shared = self.shared
        return Template(
            id=self.id,
            tenant=self.tenant,
            name=f"{shared.node_type} template, lent",
            seq=0,
            scope=scope,
            origin=scope,
            pattern_id=self.pattern_id,
            node_type=shared.node_type,
            layer=shared.layer,
            program=shared.template.program,
            guard=templates.Guard(),
            founded_at=self.lent_at,
        )


def loans_part(into: str) -> str:
    return f"loans:{into}"
