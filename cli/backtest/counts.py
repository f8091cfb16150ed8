"""What a backtest counts. A call is a point in a run where the pipeline would have called its model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from wellworn.core.canonical import Json
from wellworn.core.policy import Zone
from wellworn.core.work import Usage

PERIODS = 10
FINAL_ANSWER = ""
"""In place of a tool's name, which is never empty."""

_ZONES = list(Zone)


@dataclass(frozen=True, kw_only=True)
class CallResult:
    tool: str = FINAL_ANSWER
    """The first that the log's model called."""
    unlisted: Sequence[str] = ()
    """Those of its tools that the policy's `replayOperations` keeps from replaying."""
    zone: Zone = Zone.CREATE
    seeded: bool = False
    audit: bool = False
    offers: Sequence[bool | None] = ()
    """Whether the replay, the audited answer or each draft was right. None where the log cannot tell."""
    saved: bool = False
    after_wrong_replay: bool = False
    pattern_id: str | None = None

    @property
    def first(self) -> bool | None:
        return self.offers[0] if self.offers else None


@dataclass
class BacktestCounts:
    runs: Counter[str] = field(default_factory=Counter)
    calls: Counter[str] = field(default_factory=Counter)
    zones: bytearray = field(default_factory=bytearray)
    tools: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    unlisted: set[str] = field(default_factory=set)
    saved: dict[str, float] = field(default_factory=lambda: _amounts(Usage()))
    spent: dict[str, float] = field(default_factory=lambda: _amounts(Usage()))

    def add(self, standing: str, calls: Sequence[CallResult], usage: Usage | None) -> None:
        self.runs.update(["played", standing.lower()])
        for call in calls:
            self.zones.append(_ZONES.index(call.zone))
            facts = [name for name, holds in _facts(call).items() if holds]
            self.calls.update(facts)
            self.tools[call.tool].update(facts)
            self.unlisted.update(call.unlisted)
        # A log gives the usage of a whole run, so each of its calls gets an equal part.
        share = sum(call.saved for call in calls) / len(calls)
        for name, amount in _amounts(usage).items() if usage else ():
            self.saved[name] += amount * share
            self.spent[name] += amount * (1 - share)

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
        calls = _facts(CallResult())
        tools = sorted(self.tools.items(), key=lambda item: (-item[1]["saved"], -item[1]["total"], item[0]))
        return {
            "runs": {name: self.runs[name] for name in runs},
            "calls": {name: self.calls[name] for name in calls},
            "tools": [{"tool": tool or None} | {name: own[name] for name in calls} for tool, own in tools],
            "unlistedTools": sorted(self.unlisted),
            "saved": self.saved,
            "spent": self.spent,
            "zones": self.periods(),
        }


def _amounts(usage: Usage) -> dict[str, float]:
    return usage.model_dump(by_alias=True)


def _facts(call: CallResult) -> dict[str, bool]:
    replayed = call.zone is Zone.REPLAY
    drafted = bool(call.offers) and not (replayed or call.audit)
    return {
        "total": True,
        "seeded": call.seeded and not (call.offers or call.audit),
        "drafted": drafted,
        "firstDraftRight": drafted and call.first is True,
        "anyDraftRight": drafted and any(call.offers),
        "draftsUnscored": drafted and None in call.offers,
        "audits": call.audit,
        "failedAudits": call.audit and call.first is False,
        "replayed": replayed,
        "wrongReplays": replayed and call.first is False,
        "replaysUnscored": replayed and call.first is None,
        "afterWrongReplay": call.after_wrong_replay,
        "saved": call.saved,
        "savedByDraft": call.saved and drafted,
    }
