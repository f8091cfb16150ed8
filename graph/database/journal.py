"""What a transaction changed, which it stores while a snapshot is being taken: see `snapshot.py`.

A query that changes a tenant's nodes reports them in a second column, `journal`, as `{changed, deleted}`. An edge
that is added, changed or removed counts as a change of its source, or of its target if it is a recall's or an
erasure's. Edges that go with a deleted node need no mention.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Journal:
    revisions: dict[str, int] = field(default_factory=dict)
    """The revision that the transaction commits, for each of its tenants that a snapshot is copying."""
    changed: set[str] = field(default_factory=set)
    deleted: set[str] = field(default_factory=set)

    def note(self, changed: Iterable[str] = (), deleted: Iterable[str] = ()) -> None:
        if self.revisions:
            self.changed.update(changed)
            self.deleted.update(deleted)
