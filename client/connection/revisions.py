"""The revisions of a client's own writes, which it sends back so that it reads them on any worker."""

import time
from collections.abc import Iterable
from urllib.parse import parse_qsl, urlencode

HEADER = "wellworn-revision"
_KEPT_SECONDS = 30
"""Ample: a worker's cache is at most about a second out of date."""
_MAX_RECENT_TENANTS = 50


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
        """The header's value for these tenants and the root; with None, for the most recently written tenants."""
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
            fresh = sorted(fresh)[-_MAX_RECENT_TENANTS:]
        return urlencode([(tenant, revision) for _, tenant, revision in fresh]) if fresh else ""
