"""The analytics report. It is built from running sums and bounded look-ups, and reads no run."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from math import ceil

import orjson

from wellworn.core.errors import BadInput
from wellworn.core.evidence.trust import DAY, day_of, wilson
from wellworn.core.model import Model
from wellworn.core.namespace import ROOT, Subtree, project_of
from wellworn.core.work import Moment
from wellworn.graph.access import reading
from wellworn.graph.access.caller import Caller
from wellworn.graph.analytics import figures
from wellworn.graph.analytics.figures import Figures, Flywheel
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.tallies import SumKey, Total, Usage, id_of
from wellworn.graph.operations.reports import events

_PIPELINE_RUNS = _EVENTS = 50
_PATTERNS = _TEMPLATES = 20
_LEVELS = [1, 2, 3, 4]
_FIRST_DAY, _LAST_DAY = (day_of(datetime(year, 1, 1, tzinfo=UTC).timestamp()) for year in (1, 9999))


class Span(Model):
    """A subtree and a time range. Sums are kept by the day, so the range is widened to whole days."""

    namespace: Subtree | None = None
    since: Moment | None = None
    until: Moment | None = None

    @property
    def days(self) -> tuple[int, int]:
        """The first day and the last."""
        first = day_of(self.since.timestamp()) if self.since else _FIRST_DAY
        last = ceil(self.until.timestamp() / DAY) - 1 if self.until else _LAST_DAY
        return min(max(first, _FIRST_DAY), _LAST_DAY), min(max(last, _FIRST_DAY), _LAST_DAY)


def _moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


async def flywheel(caller: Caller, span: Span) -> Flywheel:
    if span.since and span.until and span.until <= span.since:
        raise BadInput("until: must be later than since", field="until")
    namespace = events.readable(caller, span.namespace)
    tops, (first, last) = await events.top_namespaces(caller, namespace), span.days
    start, end = first * DAY, (last + 1) * DAY
    db = caller.store.db
    tallies, pipeline_runs, patterns, templates, changes, totals = await asyncio.gather(
        db.run("analytics/days", namespaces=tops, first=first, last=last),
        db.run("analytics/pipeline_runs", namespaces=tops, start=start, end=end, limit=_PIPELINE_RUNS),
        _most_used_patterns(caller, tops, span),
        db.run("analytics/templates", namespaces=tops, limit=_TEMPLATES),
        events.between(caller, tops, start, end, _EVENTS),
        totals_of(caller, tops),
    )
    by_day, by_type = _sum_by_day_and_node_type(tallies)
    total = _sum_counts(totals.values())
    return Flywheel(
        namespace=namespace,
        since=span.since and _moment(start),
        until=span.until and _moment(end),
        totals=Figures.of(_sum_counts(by_type.values())),
        days=[figures.DayFigures.of(by_day[day], day=_moment(day * DAY).date()) for day in sorted(by_day)],
        pipeline_runs=[
            figures.PipelineRunFigures.of(orjson.loads(counts), **fields)
            for counts, fields in reversed(pipeline_runs)
        ],
        coverage=[
            figures.NodeTypeFigures.of(by_type[name], node_type=name)
            for name in sorted(by_type, key=lambda name: (-by_type[name]["runs"], name))
        ],
        patterns=patterns,
        templates=[
            figures.TemplateBound(**row, wrong_replay_bound=wilson(row["failedAudits"], row["audits"])[1])
            for row in templates
        ],
        events=changes,
        pattern_states=figures.PatternStates(**states(total, "patterns")),
        template_states=figures.TemplateStates(**states(total, "templates")),
    )


def _sum_by_day_and_node_type(
    tallies: list[tuple[int, str, str]],
) -> tuple[dict[int, Counter[str]], dict[str, Counter[str]]]:
    by_day: dict[int, Counter[str]] = defaultdict(Counter)
    by_type: dict[str, Counter[str]] = defaultdict(Counter)
    for day, node_type, packed in tallies:
        counts = orjson.loads(packed)
        by_day[day].update(counts)
        by_type[node_type].update(counts)
    return by_day, by_type


def _sum_counts(parts: Iterable[Mapping[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for counts in parts:
        total.update(counts)
    return total


def states(counts: Mapping[str, int], kind: str) -> dict[str, int]:
    """How many `patterns` or `templates` a total holds in each state."""
    return {name.split()[1].lower(): count for name, count in counts.items() if name.startswith(f"{kind} ")}


async def totals_of(caller: Caller, tops: list[str]) -> dict[str, dict[str, int]]:
    """The all-time counts of each subtree that `events.top_namespaces` returned."""
    ids = {id_of(SumKey(Total, level)) for top in tops for level in (top, project_of(top))}
    rows = map(Total.of, await caller.store.db.run("rows/read", ids=list(ids)))
    counts = {row.namespace: row.counts for row in rows}
    # An environment or job gets its project's pattern counts, as in the `patterns` query.
    return {
        top: {name: n for name, n in counts.get(project_of(top), {}).items() if name.startswith("patterns ")}
        | counts.get(top, {})
        for top in tops
    }


async def _most_used_patterns(caller: Caller, tops: list[str], span: Span) -> list[figures.PatternSuccess]:
    """Within a range, the ranking is among the patterns most used ever and those last used in it."""
    first, last = span.days
    found = await caller.store.db.run(
        "analytics/usage",
        namespaces=tops,
        first=first,
        last=last,
        most=_PATTERNS * 2,
        latest=_PATTERNS * 2 if span.since or span.until else 0,
    )
    used: dict[str, tuple[int, int]] = {}
    for usage in map(Usage.of, found):
        (successes, uses), before = usage.between(first, last), used.get(usage.pattern_id, (0, 0))
        if uses:
            used[usage.pattern_id] = (before[0] + successes, before[1] + uses)
    ranked = sorted(used, key=lambda pattern_id: (-used[pattern_id][1], pattern_id))[:_PATTERNS]
    return [
        figures.PatternSuccess(
            pattern_id=row.id,
            name=row.name,
            node_type=row.node_type,
            state=row.state,
            successes=used[row.id][0],
            uses=used[row.id][1],
            first_attempt_rate=used[row.id][0] / used[row.id][1],
        )
        for row in await reading.visible(caller, PatternTemplate, ranked)
        if row
    ]


async def namespaces(
    caller: Caller, within: str | None, level: int | None, after: str | None, first: int
) -> list[figures.NamespaceRuns]:
    if level not in (None, *_LEVELS):
        raise BadInput("level: must be from 1, for orgs, to 4, for jobs", field="level")
    found = await caller.store.db.run(
        "analytics/namespaces",
        subtree=events.readable(caller, within),
        levels=[level] if level else _LEVELS,
        after=after or ROOT,
        limit=reading.page_size(first),
    )
    return [figures.NamespaceRuns(namespace=name, runs=orjson.loads(n).get("runs", 0)) for name, n in found]
