"""The revisions of a client's own writes, which it sends back so that any worker shows them."""

import time
from collections.abc import Iterable
from urllib.parse import parse_qsl, urlencode

HEADER = "wellworn-revision"
_KEPT_SECONDS = 30
"""A worker that answers is never more than a lease behind, which is about a second."""
_UNNAMED_TENANTS = 50


class Revisions:
    """Takes no lock, so a fork cannot leave it held: every step is one operation on a set."""

    def __init__(self) -> None:
        self._written: dict[str, set[tuple[int, float]]] = {}

    def note(self, header: str) -> None:
        now = time.monotonic()
        for tenant, revision in parse_qsl(header):
            marks = self._written.setdefault(tenant, set())
            marks.add((int(revision), now + _KEPT_SECONDS))
            if len(seen := sorted(marks.copy())) > 1:
                marks.difference_update(seen[:-1])

    def header(self, tenants: Iterable[str] | None) -> str:
        """For these tenants and the root or, where a request does not say, for those last written to."""
        now, named = time.monotonic(), self._written.copy() if tenants is None else {"", *tenants}
        fresh = []
        for tenant in named:
            if marks := self._written.get(tenant):
                revision, until = max(marks.copy(), default=(0, 0.0))
                if until > now:
                    fresh.append((until, tenant, revision))
                else:
                    marks.discard((revision, until))
        if tenants is None:
            fresh = sorted(fresh)[-_UNNAMED_TENANTS:]
        return urlencode([(tenant, revision) for _, tenant, revision in fresh]) if fresh else ""
