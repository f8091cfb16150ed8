"""A decision and its parts, laid out for a person."""

import json

from rich.table import Table
from rich.text import Text

from wellworn.cli.display import output
from wellworn.cli.display.output import state, text
from wellworn.core.canonical import Json
from wellworn.results import Decision, Outcome, Seed, WithheldAnswer

_AUDIT = (
    "An answer is held back, to be checked against your model's. Run your model, then give its answer to "
    "`wellworn record` with this option. Replay stops if audits go unanswered."
)


def headline(decision: Decision) -> Text:
    return Text.assemble(state(decision.zone), text(f" at {decision.level}. ", "dim"), text(decision.reason))


def show(decision: Decision) -> None:
    output.show(headline(decision))
    if decision.replay:
        _show_offer("Replay", decision.replay)
    for number, draft in enumerate(decision.drafts, 1):
        _show_offer(f"Draft {number}", draft)
    if decision.pattern_seed:
        _show_seed("Seed", decision.pattern_seed)
    if scaffold := decision.scaffold:
        title = f"Scaffold, from {output.counted(len(scaffold.sources), 'run')}"
        output.section(title, outcome(scaffold.to_json()))
        output.show(text(f"  --followed={scaffold.id}", "dim"))
    for precedent in decision.precedents:
        asked = output.fields({"text": precedent.text, "input": precedent.input})
        output.section(f"Precedent {precedent.id}", asked, outcome(precedent.to_json()))
    if decision.lacking:
        output.section("What keeps it from replaying", *decision.lacking)
    if explained := decision.explain:
        shown_above = " ".join(decision.lacking)
        tried = [
            [level.level, "yes" if level.matched else "no", level.detail.removesuffix(shown_above)]
            for level in explained.levels
        ]
        output.section("Levels tried", output.columns(tried))
        if explained.nearest_miss:
            _show_seed("Nearest miss", explained.nearest_miss)
    closing = _AUDIT if decision.audit else text("To record a run that follows this decision:", "dim")
    output.show("", closing, f"--followed={decision.id}")


def show_withheld(impl_id: str, withheld: WithheldAnswer) -> None:
    if withheld.agreed:
        output.show("The audit passed." if withheld.audit else "Wellworn would have given the same answer.")
        return
    title = "The audit failed. The withheld answer" if withheld.audit else "Wellworn would have answered"
    output.section(title, outcome(withheld.to_json()))
    output.show("", "If the two mean the same:", f"wellworn same {impl_id} --position={withheld.position}")


def _show_offer(title: str, offer: Outcome) -> None:
    evidence = output.counted(offer.observations, "observation")
    confidence = f"confidence {offer.confidence:.3g}"
    output.section(f"{title}, {confidence}, from {offer.pattern_id} on {evidence}", outcome(offer.to_json()))
    if not offer.complete:
        output.show("Take these steps, and match again with their results.", indent=2)
    output.show(text(f"  --followed={offer.id}", "dim"))


def outcome(shown: Json) -> Table:
    """Steps, output and files, of a run, an offer or a template."""
    rows: list[list[object]] = [
        [text("step", "dim"), f"{step['op']} {_as_json(step.get('args'))}"]
        for step in shown.get("steps") or []
    ]
    if shown.get("output") is not None:
        rows.append(
            [
                text("output", "dim"),
                shown["output"] if type(shown["output"]) is str else _as_json(shown["output"]),
            ]
        )
    for file in shown.get("files") or []:
        rows.append(
            [
                text("file", "dim"),
                Text("\n").join([text(file["path"], "bold"), text(file["content"].strip("\n"))]),
            ]
        )
    return output.columns(rows)


def _show_seed(title: str, seed: Seed) -> None:
    parts = [seed.outline, f"Score {score(seed)}"]
    output.section(f"{title} {seed.pattern.id}, {seed.pattern.state.lower()}", *parts)
    if failed := [constraint(c.to_json()) for c in seed.constraints if not c.passed]:
        output.show("Constraints that fail:", output.columns(failed), indent=2)


def score(seed: Seed) -> str:
    return (
        f"{seed.score:.2f} from constraints {seed.constraint_satisfaction:.2f}, "
        f"state {seed.promotion_state_weight:.2f}, conventions {seed.convention_match_bonus:.2f}, "
        f"success {seed.historical_success_rate:.2f}"
    )


def constraint(stated: Json) -> list[object]:
    value = "" if stated["value"] is None else _as_json(stated["value"])
    return [stated["path"], stated["type"].lower(), value, "required" if stated["required"] else ""]


def _as_json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)
