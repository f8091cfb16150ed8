"""A backtest's report, for a person."""

from collections.abc import Iterator

from rich.table import Table

from wellworn.cli.backtest.playing import Plan
from wellworn.cli.display import budgets, output
from wellworn.cli.display.output import counted, percent
from wellworn.core.canonical import Json
from wellworn.core.policy import Zone

_ROWS = {
    "saved": "Saved",
    "savedByDraft": "  by a draft that passed a conclusive check",
    "replayed": "Replayed",
    "wrongReplays": "  wrongly",
    "replaysUnscored": "  the log cannot tell",
    "afterWrongReplay": "Not played, after a wrong replay",
    "audits": "Audited",
    "failedAudits": "  and failed",
    "drafted": "Drafted",
    "firstDraftRight": "  first draft right",
    "anyDraftRight": "  one of three right",
    "draftsUnscored": "  the log cannot tell",
    "seeded": "Seeded, with no draft",
}
_ALWAYS_SHOWN = {"saved", "replayed", "wrongReplays"}
_TOOLS_SHOWN = 20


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
            if calls[name] or name in _ALWAYS_SHOWN
        ]
        output.show("", output.table(["", ">calls", ">share"], rows), "")
        if spending := budgets.spending(report["saved"], report["spent"]):
            output.show(output.fields(spending), "")
        if any(row["tool"] for row in report["tools"]):
            output.show(_by_tool(report["tools"]), "")
        output.show(zones_over_time(report["zones"]))
        budgets.show_savings(report["savings"])
    for note in _notes(report, plan):
        output.show("", note)


def _by_tool(tools: list[Json]) -> Table:
    counts = ("total", "saved", "wrongReplays", "firstDraftRight")
    rows = [
        [row["tool"] or "(final answer)", *(row[name] for name in counts)] for row in tools[:_TOOLS_SHOWN]
    ]
    if rest := tools[_TOOLS_SHOWN:]:
        rows.append([f"({len(rest):,} more)", *(sum(row[name] for row in rest) for name in counts)])
    return output.table(["tool", ">calls", ">saved", ">wrong replays", ">first draft right"], rows)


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
    elif runs["unjudged"]:
        yield (
            "A run with no verdict, or only its own actor's, teaches only replay under an error budget. "
            "For drafts and strict replays, name a --verdict-column or add --assume-accepted."
        )
    if calls["wrongReplays"]:
        yield f"{percent(calls['wrongReplays'], calls['replayed'])} of the replays were wrong."
    if report["savings"] and not any(row["maxError"] for row in report["savings"]):
        yield (
            "No budget was set. The estimates are for calls after this log: "
            "add --max-error 2% to play it under a budget, from an empty memory."
        )
    if unlisted := report["unlistedTools"]:
        names = ", ".join(unlisted[:_TOOLS_SHOWN]) + (", and more" if len(unlisted) > _TOOLS_SHOWN else "")
        yield (
            f"These tools could not replay, though the estimates count them: {names}. "
            """List those that may, as in --policy '{"replayOperations": ["NAME"]}'."""
        )
    if calls["anyDraftRight"] and not calls["savedByDraft"] and not plan.conclusive:
        yield "A draft saves a call only where a check proves it right. If yours does, add --conclusive."
    if calls["firstDraftRight"] >= 100 and not calls["replayed"] and plan.preset != "solo":
        yield "One model with one checker gets strict replays only with --preset solo."
    if runs["outOfOrder"]:
        yield f"Runs are played in the log's order, in which time went back {counted(runs['outOfOrder'], 'time')}."
    if runs["repeated"]:
        yield f"Left out, as the log had given them before: {counted(runs['repeated'], 'run')}."
    if report["failed"]:
        yield f"Left out, as reported above: {counted(report['failed'], 'record')}."
