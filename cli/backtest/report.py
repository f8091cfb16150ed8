"""A backtest's report, for a person."""

from collections.abc import Iterator

from rich.table import Table

from wellworn.cli import output
from wellworn.cli.backtest.playing import Plan
from wellworn.cli.output import counted, percent
from wellworn.core.canonical import Json
from wellworn.core.policy import Zone

_ROWS = {
    "seeded": "Seeded, with no draft",
    "drafted": "Drafted",
    "firstDraftRight": "  first draft right",
    "anyDraftRight": "  one of three right",
    "draftsUnscored": "  the log cannot tell",
    "audits": "  as an audit",
    "failedAudits": "  as an audit that failed",
    "replayed": "Replayed",
    "wrongReplays": "  wrongly",
    "replaysUnscored": "  the log cannot tell",
    "saved": "Saved, by a right replay or draft",
}
_HIDDEN_AT_ZERO = {"draftsUnscored", "replaysUnscored", "audits", "failedAudits"}


def show_report(report: Json, plan: Plan) -> None:
    runs, calls = report["runs"], report["calls"]
    verdicts = f"{runs['accepted']:,} accepted, {runs['rejected']:,} rejected, {runs['unjudged']:,} unjudged"
    output.show(
        f"{counted(runs['played'], 'run')} ({verdicts}) made {counted(calls['total'], 'model call')}."
    )
    if calls["total"]:
        rows = [
            [label, calls[name], percent(calls[name], calls["total"])]
            for name, label in _ROWS.items()
            if calls[name] or name not in _HIDDEN_AT_ZERO
        ]
        output.show("", output.table(["", ">calls", ">share"], rows), "")
        output.show(zones_over_time(report["zones"]))
    for note in _notes(report, plan):
        output.show("", note)


def zones_over_time(periods: list[Json]) -> Table:
    return output.table([">calls", *(f">{zone.lower()}" for zone in Zone), ""], map(_period, periods))


def _period(period: Json) -> list[object]:
    size = period["last"] - period["first"] + 1
    shares = {zone.value: period[zone] / size for zone in Zone}
    return [f"to {period['last']:,}", *(f"{share:.0%}" for share in shares.values()), output.stacked(shares)]


def _notes(report: Json, plan: Plan) -> Iterator[str]:
    runs, calls = report["runs"], report["calls"]
    if report["interrupted"]:
        yield "Interrupted: this is the log so far."
    if plan.assume_accepted:
        yield 'Runs without a verdict were taken as accepted. For them, "right" means only "as in the log".'
    if runs["unjudged"]:
        yield (
            "A run with no verdict, or only its own actor's, teaches nothing and shows no offer right or wrong. "
            + ("" if plan.assume_accepted else "Name a --verdict-column, or add --assume-accepted.")
        )
    if calls["wrongReplays"]:
        yield f"{percent(calls['wrongReplays'], calls['replayed'])} of the replays were wrong."
    if calls["anyDraftRight"]:
        yield "A draft saves a call only where the pipeline can verify it."
    if calls["firstDraftRight"] >= 100 and not calls["replayed"] and plan.preset != "solo":
        yield "Nothing replayed. One model with one checker never does, except with --preset solo."
    if runs["outOfOrder"]:
        yield f"Runs are played in the log's order, in which time went back {counted(runs['outOfOrder'], 'time')}."
    if runs["repeated"]:
        yield f"Left out, as the log had given them before: {counted(runs['repeated'], 'run')}."
    if report["failed"]:
        yield f"Left out, as reported above: {counted(report['failed'], 'record')}."
