"""What a backtest counts. A call is a point in a run where the pipeline would have called its model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from wellworn.core.canonical import Json
from wellworn.core.policy import Zone

PERIODS = 10

_ZONES = list(Zone)


@dataclass(frozen=True)
class Call:
    zone: Zone
    seeded: bool
    audit: bool
    offers: Sequence[bool | None]
    """Whether the replay, or each draft, was right. None where the log cannot tell."""
    pattern_id: str | None = None

    @property
    def first(self) -> bool | None:
        return self.offers[0] if self.offers else None


@dataclass
class Tally:
    runs: Counter[str] = field(default_factory=Counter)
    calls: Counter[str] = field(default_factory=Counter)
    zones: bytearray = field(default_factory=bytearray)

    def add(self, standing: str, calls: Sequence[Call]) -> None:
        self.runs.update(["played", standing.lower()])
        for call in calls:
            self.zones.append(_ZONES.index(call.zone))
            self.calls.update(name for name, holds in _facts(call).items() if holds)

    def periods(self) -> list[Json]:
        """The calls in each zone, over equal stretches of the log."""
        count = min(PERIODS, len(self.zones))
        cuts = [len(self.zones) * period // count for period in range(count + 1)] if count else []
        return [
            {"first": start + 1, "last": end}
            | {zone.value: self.zones.count(index, start, end) for index, zone in enumerate(_ZONES)}
            for start, end in pairwise(cuts)
        ]

    def report(self) -> Json:
        runs = ("played", "accepted", "rejected", "unjudged", "repeated", "outOfOrder")
        calls = _facts(Call(Zone.CREATE, seeded=False, audit=False, offers=[]))
        return {
            "runs": {name: self.runs[name] for name in runs},
            "calls": {name: self.calls[name] for name in calls},
            "zones": self.periods(),
        }


def _facts(call: Call) -> dict[str, bool]:
    replayed = call.zone is Zone.REPLAY
    drafted = bool(call.offers) and not replayed
    return {
        "total": True,
        "seeded": call.seeded and not call.offers,
        "drafted": drafted,
        "firstDraftRight": drafted and call.first is True,
        "anyDraftRight": drafted and any(call.offers),
        "draftsUnscored": drafted and None in call.offers,
        "audits": call.audit,
        "failedAudits": call.audit and call.first is False,
        "replayed": replayed,
        "wrongReplays": replayed and call.first is False,
        "replaysUnscored": replayed and call.first is None,
        "saved": any(call.offers),
    }
