"""The running sums behind the analytics, and what a run, a pattern or a template adds to them.

Each is kept at every level of a namespace, so that an org's figures cost no more to read than a job's.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from msgspec import Struct, field

from wellworn.core.evidence.trust import day_of
from wellworn.core.evidence.verdicts import Standing
from wellworn.core.namespace import ancestry
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.rows import Packed, Row, derived_id
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.templates import Template

UNASKED = "unasked"
"""In place of a zone, for a run that followed no decision."""


class Sum(Row):
    namespace: str
    counts: Packed[dict[str, int]] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return not self.counts


class Total(Sum):
    """All runs of a subtree, and its patterns and templates by state."""

    def derived(self) -> dict[str, Any]:
        return {"level": self.namespace.count("/") + 1}


class Tally(Sum):
    """One day's runs of one node type."""

    day: int
    node_type: str


class PipelineTally(Sum):
    pipeline_run: str
    first_at: float = inf


class Usage(Sum):
    """A pattern's uses by day: "20800" counts that day's, and "20800+" those of them that succeeded."""

    pattern_id: str

    def between(self, first_day: int, last_day: int) -> tuple[int, int]:
        """Successes and uses."""
        days = [day for day in self.counts if day[-1] != "+" and first_day <= int(day) <= last_day]
        return sum(self.counts.get(f"{day}+", 0) for day in days), sum(self.counts[day] for day in days)

    def derived(self) -> dict[str, Any]:
        days = {int(day): uses for day, uses in self.counts.items() if day[-1] != "+"}
        return {"uses": sum(days.values()), "lastDay": max(days, default=0)}


class SumKey(NamedTuple):
    """Identifies a sum by its kind, its namespace and its other key fields."""

    kind: type[Sum]
    namespace: str
    fields: tuple[tuple[str, Any], ...] = ()


@lru_cache(maxsize=8192)
def id_of(sum_key: SumKey) -> str:
    return derived_id("sum", sum_key.kind.__name__, sum_key.namespace, dict(sum_key.fields))


def levels(sum_key: SumKey) -> list[SumKey]:
    """The key of this sum at each level from the org down.

    The root has no sums, since a write locks only one tenant.
    """
    return [sum_key._replace(namespace=level) for level in ancestry(sum_key.namespace)[1:]]


class Addition(Struct):
    counts: Counter[str] = field(default_factory=Counter)
    first_at: float = inf

    def add(self, counts: Mapping[str, int], sign: int = 1, at: float = inf) -> None:
        for name, count in counts.items():
            if count:
                self.counts[name] += sign * count
        self.first_at = min(self.first_at, at)


def of_run(impl: Impl) -> Iterator[tuple[SumKey, Mapping[str, int]]]:
    """What a run adds in its own namespace."""
    accepted, judged = impl.standing is Standing.ACCEPTED, impl.standing is not Standing.UNJUDGED
    rejected = impl.standing is Standing.REJECTED
    audits = [replay for replay in impl.replayed if replay.audit]
    counts = {
        "runs": 1,
        "attempts": impl.attempts,
        "matched": impl.matched and not rejected,
        "judged": judged,
        "accepted": accepted,
        "firstAttempt": accepted and impl.attempts == 1,
        "modelCalls": impl.model_calls,
        "audits": len(audits),
        "failedAudits": sum(map(impl.fails, audits)),
        impl.zone.value if impl.zone else UNASKED: 1,
        **dict(zip(("inputTokens", "outputTokens", "cost"), impl.usage, strict=False)),
    }
    if impl.skipped_calls and not rejected:
        counts["callsAvoided"] = impl.skipped_calls
        counts.update(zip(("inputTokensSaved", "outputTokensSaved", "costSaved"), impl.saved, strict=False))
    day = day_of(impl.at)
    yield SumKey(Total, impl.namespace), counts
    yield SumKey(Tally, impl.namespace, (("day", day), ("node_type", impl.node_type))), counts
    if impl.pipeline_run:
        yield SumKey(PipelineTally, impl.namespace, (("pipeline_run", impl.pipeline_run),)), counts
    is_use = judged and not impl.recalled and (impl.is_evidence or not accepted)
    for pattern_id in {impl.seed_id, impl.pattern_id} - {None} if is_use else ():
        joined = pattern_id == impl.pattern_id
        if not (joined and impl.founder):
            kept = joined or (accepted and impl.abandoned_id is None)
            use = {f"{day}": 1, f"{day}+": kept and impl.attempts == 1}
            yield SumKey(Usage, impl.namespace, (("pattern_id", pattern_id),)), use


def state_counts(row: Row | None) -> set[tuple[str, str]]:
    """Where a pattern or a template is counted, and as what. A pattern counts where it has evidence."""
    if isinstance(row, PatternTemplate):
        return {(level, f"patterns {row.state}") for level in (row.tenant, *row.projects)}
    if isinstance(row, Template):
        return {(level, f"templates {row.state}") for level in ancestry(row.origin)[1:]}
    return set()


def ids_to_read(impl: Impl) -> list[str]:
    """The ids of the sums that a new run will change, so that the write can prefetch them."""
    sum_keys = [sum_key for sum_key, _ in of_run(impl)]
    if impl.seed_id:
        sum_keys.append(SumKey(Usage, impl.namespace, (("pattern_id", impl.seed_id),)))
    return [row_id for sum_key in sum_keys for row_id in _ids_of_levels(sum_key)]


@lru_cache(maxsize=8192)
def _ids_of_levels(sum_key: SumKey) -> tuple[str, ...]:
    return tuple(map(id_of, levels(sum_key)))


def add_counts(counts: Mapping[str, int], changes: Mapping[str, int], sign: int) -> dict[str, int]:
    result = dict(counts)
    for key, change in changes.items():
        result[key] = result.get(key, 0) + sign * change
        if not result[key]:
            del result[key]
    return result
