"""The analytics outside GraphQL: /api/flywheel as JSON, and /metrics for Prometheus."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response

from wellworn.api.http import web
from wellworn.core.policy import Zone
from wellworn.graph.analytics.meter import BUCKETS, GATEWAY_CALLS, GATEWAY_RUNS
from wellworn.graph.nodes.patterns import PromotionState
from wellworn.graph.nodes.runs import COST_UNITS
from wellworn.graph.nodes.tallies import UNASKED
from wellworn.graph.nodes.templates import TemplateState
from wellworn.graph.operations.reports import analytics
from wellworn.graph.operations.reports.metrics import Matches, Metrics, collect_metrics
from wellworn.graph.operations.reports.savings import NodeTypeSavings

# Gauges, not counters: a changed verdict, a recall or an erasure lowers them.
_SUMS = {
    "matched": ("runs_matched", "Runs that used an offer or a seed of code, and were not rejected."),
    "judged": ("runs_judged", "Runs with a verdict that counts."),
    "accepted": ("runs_accepted", "Accepted runs."),
    "firstAttempt": ("runs_first_attempt", "Runs accepted at the first attempt."),
    "attempts": ("attempts", "Attempts, over all runs."),
    "modelCalls": ("model_calls", "Calls that a model answered, retries included."),
    "callsAvoided": ("model_calls_avoided", "Calls answered by a replay or a draft, and not rejected."),
    "cost": ("cost_spent", "The cost that runs reported."),
    "costSaved": ("cost_saved", "For each call avoided, the cost of the call that it copied."),
    "audits": ("audits", "Answered audits of replays."),
    "failedAudits": ("audits_failed", "Audits that found the replay wrong."),
}
_GATEWAY = {
    GATEWAY_CALLS: ("wellworn_gateway_calls", "Model calls that were replayed, or why they went upstream."),
    GATEWAY_RUNS: ("wellworn_gateway_runs", "Answers that the gateway recorded, did not learn, or dropped."),
}
_UNITS = {"cost": COST_UNITS, "costSaved": COST_UNITS}


async def flywheel(request: Request) -> Response:
    caller = await web.caller_of(request)
    span = analytics.Span.parse(dict(request.query_params))
    report = await analytics.flywheel(caller, span)
    return Response(report.model_dump_json(by_alias=True), media_type="application/json")


async def metrics(request: Request) -> Response:
    measures = await collect_metrics(await web.caller_of(request))
    return Response(generate_latest(_MetricsCollector(measures)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _MetricsCollector(Collector):
    def __init__(self, measures: Metrics) -> None:
        self._measures = measures

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("wellworn_workers", "Workers that are running.", self._measures.workers)
        rows = self._measures.matches
        yield from _match_metrics([row for row in rows if row.zone not in _GATEWAY])
        yield from _gateway_metrics(rows)
        zones = {zone.lower(): zone for zone in (*Zone, UNASKED)}
        yield self._labelled_gauge("runs", "Stored runs, by the zone that they followed.", "zone", zones)
        for kind, states in (("patterns", PromotionState), ("templates", TemplateState)):
            names = {state.lower(): f"{kind} {state}" for state in states}
            yield self._labelled_gauge(kind, f"{kind.title()} by state.", "state", names)
        for count, (name, meaning) in _SUMS.items():
            gauge = GaugeMetricFamily(f"wellworn_{name}", meaning, labels=["namespace"])
            for namespace, counts in self._measures.totals.items():
                gauge.add_metric([namespace], counts.get(count, 0) / _UNITS.get(count, 1))
            yield gauge
        for name, suffix, meaning in (
            ("tokens_spent", "", "The tokens that runs reported."),
            ("tokens_saved", "Saved", "For each call avoided, the tokens of the call that it copied."),
        ):
            yield self._labelled_gauge(
                name, meaning, "kind", {kind: f"{kind}Tokens{suffix}" for kind in ("input", "output")}
            )
        yield from _budget_metrics(self._measures.savings)

    def _labelled_gauge(self, name: str, meaning: str, label: str, counted_as: dict[str, str]) -> Metric:
        gauge = GaugeMetricFamily(f"wellworn_{name}", meaning, labels=["namespace", label])
        for namespace, counts in self._measures.totals.items():
            for value, count in counted_as.items():
                gauge.add_metric([namespace, value], counts.get(count, 0))
        return gauge


def _budget_metrics(node_types: list[NodeTypeSavings]) -> list[Metric]:
    def gauge(name: str, meaning: str, *more: str) -> GaugeMetricFamily:
        return GaugeMetricFamily(
            f"wellworn_{name}", meaning, labels=["namespace", "node_type", "layer", *more]
        )

    curve = gauge("budget_savings_ratio", "The share of recent calls that a budget would save.", "max_error")
    budget = gauge("max_error_ratio", "The error budget that the policy sets.")
    error = gauge(
        "measured_error_ratio", "Budgeted replays that are wrong, with the 95% interval.", "estimate"
    )
    for row in node_types:
        labels = [row.namespace, row.node_type, row.layer]
        for point in row.curve:
            curve.add_metric([*labels, f"{point.max_error:g}"], point.saved)
        if row.max_error is not None:
            budget.add_metric(labels, row.max_error)
        for estimate in ("rate", "low", "high") if row.measured_error else ():
            error.add_metric([*labels, estimate], getattr(row.measured_error, estimate))
    return [curve, budget, error]


def _gateway_metrics(rows: list[Matches]) -> Iterator[Metric]:
    for kind, (name, meaning) in _GATEWAY.items():
        counts: Counter[tuple[str, ...]] = Counter()
        for row in rows:
            if row.zone == kind:
                counts[row.namespace, row.level, row.worker] += int(sum(row.buckets))
        counter = CounterMetricFamily(name, meaning, labels=["namespace", "result", "worker"])
        for labels, count in counts.items():
            counter.add_metric(labels, count)
        yield counter


def _match_metrics(matches: list[Matches]) -> Iterator[Metric]:
    """Each worker has series of its own, so that one that stops does not look like a reset of the rest."""
    counts: Counter[tuple[str, ...]] = Counter()
    by_worker: dict[str, list[Matches]] = defaultdict(list)
    for row in matches:
        counts[row.namespace, row.zone.lower(), row.level.lower(), row.worker] += int(sum(row.buckets))
        by_worker[row.worker].append(row)
    counter = CounterMetricFamily(
        "wellworn_matches", "Matches answered.", labels=["namespace", "zone", "level", "worker"]
    )
    for labels, count in counts.items():
        counter.add_metric(labels, count)
    yield counter
    histogram = HistogramMetricFamily(
        "wellworn_match_seconds", "The time to decide a match, HTTP aside.", labels=["worker"]
    )
    for worker, rows in by_worker.items():
        below = accumulate(map(sum, zip(*(row.buckets for row in rows), strict=True)))
        buckets = list(zip([*map(str, BUCKETS), "+Inf"], below, strict=True))
        histogram.add_metric([worker], buckets, sum(row.seconds for row in rows))
    yield histogram
