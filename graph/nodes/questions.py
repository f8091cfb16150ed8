"""The Question node, which stores the known answers to one exact piece of work."""

from msgspec import field

from wellworn.graph.nodes.rows import Packed, Row, derived_id
from wellworn.graph.nodes.templates import scope_part


class Question(Row):
    """One exact piece of work in one scope (a project and environment).

    `accepted` and `rejected` count runs by the digest of their answer. A rejected answer is barred: it is
    never replayed.
    """

    scope: str
    accepted: Packed[dict[str, int]] = field(default_factory=dict)
    rejected: Packed[dict[str, int]] = field(default_factory=dict)
    given: Packed[dict[str, tuple[int, int]]] = field(default_factory=dict)
    """For each accepted answer, the `seq` of the first and of the last run that gave it."""
    run_id: str | None = None
    """The first accepted run that is still evidence, or a later one."""

    @property
    def is_empty(self) -> bool:
        return not (self.accepted or self.rejected)

    @property
    def disputed(self) -> bool:
        return bool(self.rejected) or len(self.accepted) > 1

    @property
    def part(self) -> str:
        """Disputed Questions are always cached, since they block replays. Others are cached on demand."""
        return scope_part(self.scope) if self.disputed else questions_part(self.scope)


def questions_part(scope: str) -> str:
    return f"questions:{scope}"


def question_id(scope: str, work_digest: str) -> str:
    return derived_id("question", scope, work_digest)
