"""`wellworn policy`."""

import json as json_text

from cyclopts import App

from wellworn.cli.display.budgets import parse_budget
from wellworn.cli.display.output import show, show_json, table
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.results import Policy

app = App(name="policy")


@app.command(name="show")
def show_policy(namespace: str, /, *, json: AsJson = False, connection: Connection = LOCAL) -> None:
    """Show the policy in force in a namespace, and which fields it sets itself. "" is the instance's root."""
    with connection.client() as client:
        _show(client.policy(namespace), json, whole=True)


@app.command(name="set")
def set_policy(
    namespace: str,
    /,
    *fields: str,
    max_error: str | None = None,
    node_type: str | None = None,
    preset: str | None = None,
    json: AsJson = False,
    connection: Connection = LOCAL,
) -> None:
    """Set fields of a namespace's policy. Below the org they can only narrow it.

    Parameters
    ----------
    fields
        Each as name=JSON, such as observations=50 or 'zones=["ADAPT"]'. name=null unsets one.
    max_error
        The error budget: the largest share of replays that may be wrong, as 0.02 or 2%. none removes it.
    node_type
        Set --max-error for this node type only. A decorated function's node type is its name.
    preset
        solo or default. It replaces what the namespace sets, and the fields are applied on top.
    """
    changes = dict(map(_field, fields))
    if max_error is not None:
        budget = parse_budget(max_error)
        changes |= {"maxError": budget} if node_type is None else {"maxErrorByNodeType": {node_type: budget}}
    elif node_type is not None:
        raise BadInput("--node-type says where --max-error applies, so give that too.", field="nodeType")
    if not changes and preset is None:
        raise BadInput("Give fields as name=value, --max-error or --preset.")
    with connection.client() as client:
        _show(client.set_policy(namespace, changes, preset=preset), json, whole=False)


def _field(given: str) -> tuple[str, Json]:
    name, _, value = given.partition("=")
    try:
        plain = value.lower() if value.lower() in ("true", "false", "null") else value
        return name.replace("-", "_"), json_text.loads(plain)
    except (ValueError, RecursionError):
        raise BadInput(
            f"""{given}: must be name=JSON, as in auditRate=0.1 or 'ignore=["input.id"]'"""
        ) from None


def _show(policy: Policy, json: bool, *, whole: bool) -> None:
    if json:
        return show_json(policy.to_json())
    rows = [
        (name, json_text.dumps(value), json_text.dumps(policy.own[name]) if name in policy.own else None)
        for name, value in policy.effective.items()
        if whole or name in policy.own
    ]
    return show(table(["field", "in force", "set here"], rows) if rows else "It sets no field of its own.")
