"""`wellworn pattern`: list, show, deprecate and reinstate."""

from typing import Annotated, Literal

from cyclopts import App, Parameter
from rich.table import Table

from wellworn.cli.display import decisions, output
from wellworn.cli.display.output import state, text
from wellworn.cli.display.paging import show_first
from wellworn.cli.display.signature_text import outline
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.core.canonical import Json
from wellworn.core.errors import NotFound

TEMPLATES_SHOWN = 3

_SUMMARY = "id nodeType layer state observations projectCount uses successRate foundedAt"
_LIST = f"""query($namespace: String!, $nodeType: String, $layer: String, $state: PromotionState,
        $search: String, $first: Int!, $after: String) {{
    patterns(namespace: $namespace, nodeType: $nodeType, layer: $layer, state: $state,
        search: $search, first: $first, after: $after) {{
        edges {{ node {{ {_SUMMARY} }} }} pageInfo {{ hasNextPage endCursor }} }} }}"""
_SHOW = f"""query($id: ID!, $namespace: String) {{ pattern(id: $id) {{
    {_SUMMARY} tenant conventions signature derivedFrom {{ id namespace }}
    origin {{ name level withdrawn }}
    constraints {{ path type value required }}
    templates(namespace: $namespace) {{
        id namespace state crystallized observations outcome audits failedAudits wrongReplayBound
        suspended holes {{ name }} criteria {{ code name value threshold atMost met }} }}
    history {{ at templateId was state reason }} }} }}"""
_DEPRECATE = (
    "mutation($id: ID!, $reason: String!) { deprecate(patternId: $id, reason: $reason) { id state } }"
)
_REINSTATE = "mutation($id: ID!) { reinstate(patternId: $id) { id state } }"

app = App(name="pattern", help="List, show or deprecate patterns.")


@app.command(name="list")
def list_patterns(
    namespace: str,
    /,
    *,
    node_type: str | None = None,
    layer: str | None = None,
    in_state: Annotated[
        Literal["candidate", "validated", "promoted", "deprecated"] | None, Parameter(name="--state")
    ] = None,
    search: str | None = None,
    limit: int = 50,
    connection: Connection = LOCAL,
    json: AsJson = False,
) -> None:
    """List patterns, newest first.

    Parameters
    ----------
    namespace
        An org; or a project, for the patterns that it has evidence for.
    node_type
        Only this node type.
    layer
        Only this layer.
    in_state
        Only this state.
    search
        Only those whose name or signature holds this text.
    limit
        The most to list.
    """
    wanted = {"namespace": namespace, "nodeType": node_type, "layer": layer, "search": search}
    wanted["state"] = in_state and in_state.upper()
    show_first(connection.client(), _LIST, limit, output.show_json if json else _show_list, **wanted)


def _show_list(patterns: list[Json]) -> None:
    header = ["id", "node type", "state", ">runs", ">projects", ">success"]
    output.show(output.table(header, map(_row, patterns)) if patterns else "No patterns were found.")


def _row(pattern: Json) -> list[object]:
    layer = "" if pattern["layer"] == "default" else f" ({pattern['layer']})"
    return [
        pattern["id"],
        pattern["nodeType"] + layer,
        state(pattern["state"]),
        pattern["observations"],
        pattern["projectCount"],
        f"{pattern['successRate']:.0%}" if pattern["uses"] else None,
    ]


@app.command
def show(
    id: str, /, *, namespace: str | None = None, connection: Connection = LOCAL, json: AsJson = False
) -> None:
    """Show a pattern: its signature, its templates' progress toward replay, and its history.

    Parameters
    ----------
    id
        The pattern.
    namespace
        Only the templates of this project and environment.
    """
    pattern = connection.client().query(_SHOW, id=id, namespace=namespace)["pattern"]
    if pattern is None:
        raise NotFound(f"There is no pattern {id} that this key may see.", field="id")
    if json:
        return output.show_json(pattern)
    founder, origin = pattern["derivedFrom"], pattern["origin"]
    facts = {
        "Pattern": text(pattern["id"], "bold"),
        "State": state(pattern["state"]),
        "For": f"{pattern['nodeType']}, layer {pattern['layer']}, in {pattern['tenant']}"
        if pattern["nodeType"]
        else None,
        "Shared by": origin and f"{origin['name']}, at {origin['level']}",
        "Withdrawn": origin and origin["withdrawn"],
        "Conventions": pattern["conventions"] or None,
        "Accepted runs": pattern["observations"],
        "Projects": pattern["projectCount"],
        "Success": f"{pattern['successRate']:.0%} of {pattern['uses']:,}" if pattern["uses"] else None,
        "Derived from": founder and f"{founder['id']} in {founder['namespace']}",
    }
    output.show(output.fields(facts))
    output.section("Signature", outline(pattern["signature"]))
    if pattern["constraints"]:
        output.section("Constraints", output.columns(map(decisions.constraint, pattern["constraints"])))
    for template in pattern["templates"][:TEMPLATES_SHOWN]:
        output.section(f"Template {template['id']}", _template(template))
    if len(pattern["templates"]) > TEMPLATES_SHOWN:
        output.show("", "It has more templates: narrow them with --namespace, or use --json.")
    if pattern["history"]:
        output.section("History", output.columns(map(_event, reversed(pattern["history"]))))
    return None


def _template(template: Json) -> Table:
    # As evidence ages, a template can stop replaying before its stored state is updated.
    lapsed = template["state"] == "CRYSTALLIZED" and not template["crystallized"]
    return output.fields(
        {
            "In": template["namespace"],
            "State": state("LEARNING" if lapsed else template["state"]),
            "Criteria": criteria(template["criteria"]),
            "Audits": output.audits(template),
            "Holes": "\n".join(hole["name"] for hole in template["holes"]) or None,
            "Suspended": "until an accepted run agrees with it" if template["suspended"] else None,
            "Outcome": decisions.outcome(template["outcome"]),
        }
    )


def criteria(figures: list[Json]) -> Table:
    """The crystallization criteria C1 to C4, each as a bar that is full once it is met."""
    rows = []
    for figure in figures:
        value, threshold = figure["value"], figure["threshold"]
        share = 1 if figure["met"] else threshold / value if figure["atMost"] else value / threshold
        rows.append(
            [
                f"{figure['code']} {figure['name'].split()[-1]}",
                output.bar(share, "green" if figure["met"] else "yellow"),
                f"{round(value, 3):g}",
                text(f"{'≤' if figure['atMost'] else '≥'} {threshold:g}", "dim"),
            ]
        )
    return output.columns(rows)


def _event(event: Json) -> list[object]:
    subject = f"{event['templateId']}: " if event["templateId"] else ""
    return [output.minute(event["at"]), state(event["state"]), subject + event["reason"]]


@app.command
def deprecate(id: str, /, *, reason: str, connection: Connection = LOCAL, json: AsJson = False) -> None:
    """Stop a pattern and its templates being offered.

    Parameters
    ----------
    id
        The pattern.
    reason
        Why, for its history.
    """
    _show_new_state(connection.client().query(_DEPRECATE, id=id, reason=reason)["deprecate"], json)


@app.command
def reinstate(id: str, /, *, connection: Connection = LOCAL, json: AsJson = False) -> None:
    """Undo a manual deprecation.

    Parameters
    ----------
    id
        The pattern.
    """
    _show_new_state(connection.client().query(_REINSTATE, id=id)["reinstate"], json)


def _show_new_state(pattern: Json, json: bool) -> None:
    if json:
        output.show_json(pattern)
    else:
        output.show(f"Pattern {pattern['id']} is {pattern['state'].lower()}.")
