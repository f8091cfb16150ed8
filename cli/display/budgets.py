"""Error budgets as a user types them, and savings laid out for a person."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from wellworn.cli.display import output
from wellworn.core.budget import OUT_OF_RANGE, checked_budget
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput

MOST_NODE_TYPES = 50


def parse_budget(given: str) -> float | None:
    """A share such as 0.02, a percentage such as 2%, or none."""
    number = given.strip().lower()
    if number in ("none", "null"):
        return None
    try:
        share = float(Decimal(number.removesuffix("%")) / (100 if number.endswith("%") else 1))
    except ArithmeticError:
        raise BadInput(f"--max-error: {OUT_OF_RANGE}", field="--max-error") from None
    return checked_budget(share, "--max-error")


def as_percent(budget: float) -> str:
    return f"{budget * 100:g}%"


def spending(saved: Json, spent: Json) -> dict[str, str]:
    """Lines for `output.fields`. There are none for what no run reported."""

    def tokens(usage: Json) -> str:
        return f"{usage['inputTokens']:,.0f} in, {usage['outputTokens']:,.0f} out"

    lines = {}
    if any(usage["inputTokens"] or usage["outputTokens"] for usage in (saved, spent)):
        lines["Tokens saved"] = f"{tokens(saved)}; spent {tokens(spent)}"
    if saved["cost"] or spent["cost"]:
        lines["Cost saved"] = f"{_money(saved['cost'])}; spent {_money(spent['cost'])}"
    return lines


def _money(cost: float) -> str:
    return f"{cost:,.2f}" if cost >= 1 or not cost else f"{cost:.4f}" if cost >= 0.001 else f"{cost:.2g}"


def show_savings(node_types: Sequence[Json]) -> None:
    """The rows of the `savings` query."""
    if not node_types:
        return
    curves = [{point["maxError"]: point["saved"] for point in row["curve"]} for row in node_types]
    # A curve also holds its own policy's budget, which the others lack.
    budgets = sorted(set(curves[0]).intersection(*curves))
    rows = (
        [_name(row), row["examples"], *(f"{curve[budget]:.0%}" for budget in budgets)]
        for row, curve in zip(node_types, curves, strict=True)
    )
    output.section(
        "The share of recent calls that each error budget would save (an estimate)",
        output.table(["node type", ">learned from", *(f">{as_percent(one)}" for one in budgets)], rows),
    )
    if lines := [[_name(row), line] for row in node_types for line in _remarks(row)]:
        output.show("", output.columns(lines), indent=2)


def _name(row: Json) -> str:
    layer = "" if row["layer"] == "default" else f" ({row['layer']})"
    return f"{row['namespace']} {row['nodeType']}{layer}"


def _remarks(row: Json) -> Iterator[str]:
    budget = "" if row["maxError"] is None else f"Budget {as_percent(row['maxError'])}. "
    if error := row["measuredError"]:
        yield f"{budget}Measured error {measured_error(error)}."
    elif budget:
        yield f"{budget}No audit has measured its error yet."
    if row["shortfall"]:
        yield row["shortfall"]
    more = [point for point in row["curve"] if point["savedIfListed"] >= point["saved"] + 0.005]
    if more:
        shares = ", ".join(f"{one['savedIfListed']:.0%} at {as_percent(one['maxError'])}" for one in more)
        yield f"With {', '.join(row['unlistedTools'][:10])} in the policy's replayOperations: {shares}."


def measured_error(error: Json) -> str:
    return (
        f"{error['rate']:.1%} (95% interval {error['low']:.1%} to {error['high']:.1%}; "
        f"{error['failed']:,} of {output.counted(error['audits'], 'audit')} failed)"
    )
