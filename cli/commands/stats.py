"""`wellworn stats`."""

from datetime import UTC, datetime, timedelta

from rich.table import Table

from wellworn.cli.display import budgets, output
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.policy import Zone

ROWS_SHOWN = 10
MOST_DAYS = 36_500

_FIGURES = """runs matched matchRate judged accepted firstAttemptRate averageAttempts
    modelCalls callsAvoided savedShare spent { inputTokens outputTokens cost } saved { inputTokens outputTokens cost }
    audits failedAudits wrongReplayBound zoneShares { replay adapt explore create unasked }"""
_FLYWHEEL = f"""query($namespace: String, $since: DateTime) {{ flywheel(namespace: $namespace, since: $since) {{
    namespace since totals {{ {_FIGURES} }} days {{ day {_FIGURES} }} coverage {{ nodeType {_FIGURES} }}
    pipelineRuns {{ pipelineRun namespace startedAt {_FIGURES} }}
    patternStates {{ candidate validated promoted deprecated }}
    templateStates {{ learning crystallized retired }} }} }}"""


def stats(
    namespace: str | None = None,
    /,
    *,
    days: int | None = None,
    connection: Connection = LOCAL,
    json: AsJson = False,
) -> None:
    """Show the calls, tokens and money saved, and what each error budget would save.

    Parameters
    ----------
    namespace
        Default: all that the key sees.
    days
        Only the last so many days, today included.
    """
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise BadInput(f"--days must be from 1 to {MOST_DAYS:,}, not {days}.", field="days")
    since = (datetime.now(UTC) - timedelta(days=days - 1)).isoformat() if days else None
    with connection.client() as client:
        flywheel = client.query(_FLYWHEEL, namespace=namespace, since=since)["flywheel"]
        savings = [row.to_json() for row in client.savings(namespace, first=budgets.MOST_NODE_TYPES)]
    if json:
        return output.show_json(flywheel | {"savings": savings})
    if not flywheel["totals"]["runs"]:
        return output.show("No runs were found. Store some with `wellworn record` or `wellworn import`.")
    output.show(_totals(flywheel))
    output.show("", _table("day", "day", flywheel["days"][-ROWS_SHOWN:]))
    output.show("", _table("node type", "nodeType", flywheel["coverage"][:ROWS_SHOWN]))
    if flywheel["pipelineRuns"]:
        output.show("", _table("pipeline run", "pipelineRun", flywheel["pipelineRuns"][-ROWS_SHOWN:]))
    output.show("", output.legend())
    return budgets.show_savings(savings)


def _totals(flywheel: Json) -> Table:
    totals = flywheel["totals"]
    avoided, calls = totals["callsAvoided"], totals["callsAvoided"] + totals["modelCalls"]
    return output.fields(
        {
            "Calls avoided": f"{avoided:,} of {calls:,} ({output.percent(avoided, calls)})",
            "Model calls": totals["modelCalls"],
            **budgets.spending(totals["saved"], totals["spent"]),
            "Runs": f"{totals['runs']:,}, of which {totals['accepted']:,} accepted",
            "Match rate": f"{_rate(totals['matchRate'])} of runs used a replay, draft, scaffold or seed of code",
            "Accepted at once": _rate(totals["firstAttemptRate"]),
            "Audits": output.audits(totals),
            "Patterns": _states(flywheel["patternStates"]),
            "Templates": _states(flywheel["templateStates"]),
        }
    )


def _states(counts: dict[str, int]) -> str | None:
    return ", ".join(f"{count:,} {state}" for state, count in counts.items() if count) or None


def _rate(share: float | None) -> str | None:
    return None if share is None else f"{share:.0%}"


def _table(title: str, name: str, groups: list[Json]) -> Table:
    rows = (
        [
            group[name],
            group["runs"],
            group["modelCalls"],
            group["callsAvoided"],
            _rate(group["savedShare"]),
            output.stacked({zone: group["zoneShares"][zone.lower()] for zone in Zone}),
        ]
        for group in groups
    )
    return output.table([title, ">runs", ">model calls", ">avoided", ">saved", "zones"], rows)
