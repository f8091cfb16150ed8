"""Each sum as stored, and as recomputed from the runs. It avoids `sums`, so that the check is independent."""

from collections.abc import Iterator, Mapping

from pydantic.alias_generators import to_camel

from wellworn.core.canonical import digest
from wellworn.core.evidence.trust import Days
from wellworn.core.evidence.verdicts import Standing
from wellworn.core.namespace import project_of
from wellworn.graph.nodes import tallies
from wellworn.graph.nodes.examples import Example, Measurement
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.precedents import Boundary, Wording
from wellworn.graph.nodes.questions import Question
from wellworn.graph.nodes.rows import Row
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.templates import Template
from wellworn.graph.nodes.trust import Trust, trust_id
from wellworn.graph.operations.verification.recount import Recount

Sums = Mapping[str, int]


def _named(field: str, counts: Sums) -> dict[str, int]:
    return {f"{field}[{name}]": count for name, count in counts.items()}


def _fields(row: Row, *names: str) -> dict[str, int]:
    return {to_camel(name): count for name, count in row.pick(names).items()}


def _days(days: Days) -> dict[str, int]:
    accepted = _named("verdicts", {f"day {day}, accepted": count for day, count, _ in days})
    return accepted | _named("verdicts", {f"day {day}, judged": count for day, _, count in days})


def stored(row: Row) -> Sums:
    match row:
        case PatternTemplate():
            plain = _fields(row, "observations", "uses", "successes", "abandoned", "set_aside")
            return plain | _named("support", row.support)
        case Template():
            return {
                **_fields(row, "observations", "audits", "failed_audits", "set_aside"),
                **_named("contributors", row.contributors),
                **_named("pairs", row.pairs),
                **_named("copied", row.copied),
                **_days(row.verdicts),
            }
        case Trust():
            return _days(row.verdicts)
        case Question():
            return _named("accepted", row.accepted) | _named("rejected", row.rejected)
        case Boundary() | Wording():
            return {"runs": row.runs}
        case Measurement():
            return {"examples": row.examples}
        case tallies.Sum():
            return _named("counts", row.counts)
    return {}


def outlives_runs(name: str, stored: int, expected: int) -> bool:
    """Whether a surplus is expected: a rejected answer stays barred after its run is erased."""
    return name.startswith("rejected[") and stored > expected


def expected(recount: Recount, row: Row) -> Iterator[tuple[str | None, Sums]]:
    """What a node adds to the sums of others, by their ids."""
    for namespace, name in tallies.state_counts(row):
        yield tallies.id_of(tallies.SumKey(tallies.Total, namespace)), _named("counts", {name: 1})
    if isinstance(row, Example):
        yield row.measurement_id, {"examples": 1}
    if not isinstance(row, Impl):
        return
    for place, counts in tallies.of_run(row):
        named = _named("counts", counts)
        yield from ((tallies.id_of(level), named) for level in tallies.levels(place))
    if row.place:
        yield row.place.pattern_id, {"setAside": 1}
        yield row.place.template_id, {"setAside": 1}
    for question, answer in row.failed_audits():
        yield question, _named("rejected", {answer: 1})
    for replay in row.replayed:
        if replay.audit and not replay.budgeted and recount.get(Template, replay.template):
            yield replay.template, {"audits": 1, "failedAudits": row.fails(replay)}
    if row.standing is not Standing.UNJUDGED:
        yield from _judged_run_sums(recount, row, row.standing is Standing.ACCEPTED)


def _judged_run_sums(recount: Recount, run: Impl, accepted: bool) -> Iterator[tuple[str | None, Sums]]:
    verdict, trusted = _days(((run.day, accepted, 1),)), trust_id(run.tenant, run.actor, run.domain)
    first_attempt = run.attempts == 1
    for question, answer in run.counted_answers():
        yield question, _named("accepted" if accepted else "rejected", {answer: 1})
    # What a run only followed or refuted may have been deleted since.
    for template_id in run.refuted:
        if recount.get(Template, template_id):
            yield template_id, verdict
    if run.recalled:
        return
    if not run.unproven:
        yield trusted, verdict
    if accepted and not run.is_evidence:
        return
    if run.seed_id != run.pattern_id and recount.get(PatternTemplate, run.seed_id):
        left = run.abandoned_id is not None
        yield (
            run.seed_id,
            {"uses": 1, "abandoned": left, "successes": accepted and first_attempt and not left},
        )
    if accepted:
        support = _named("support", {f"{project_of(run.namespace)} {run.surface}": 1})
        used = {} if run.founder else {"uses": 1, "successes": first_attempt}
        yield run.pattern_id, {"observations": 1, **support, **used}
        pairs = _named("pairs", {digest([run.actor, name], size=6): 1 for name in run.evaluators})
        yield run.template_id, {"observations": 1, **_named("contributors", {trusted: 1}), **pairs, **verdict}
        yield run.template_id, _named("copied", dict.fromkeys(map(str, run.unproven), 1))
        yield run.boundary_id, {"runs": 1}
        yield run.wording_id, {"runs": 1}
