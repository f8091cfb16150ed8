"""`wellworn grant`."""

from typing import Annotated, Literal

from cyclopts import App, Parameter

from wellworn.cli.display.output import minute, show, show_json, table
from wellworn.cli.inputs.expiry import Expires, expiry
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.core.canonical import Json

app = App(name="grant")

Into = Annotated[
    str | None,
    Parameter(alias="-n", help="The receiver. Default: all that the grant names and your key covers."),
]

_GRANT = "id namespace to peer level expiresAt revoked inForce acceptedBy"


@app.command
def create(
    namespace: str,
    /,
    *,
    level: Literal["L0", "L1", "L2", "L3"],
    to: str | None = None,
    peer: str | None = None,
    expires: Expires = None,
    json: AsJson = False,
    connection: Connection = LOCAL,
) -> None:
    """Share what a namespace has proven.

    Parameters
    ----------
    namespace
        The org, project or environment that gives.
    level
        L3 shows boundaries, L2 flows, L1 signatures, and L0 templates, which are content.
    to
        The org, project or environment that may accept it. '*' offers it to every org.
    peer
        The name of a peer, in place of --to.
    """
    query = f"""mutation($n: String!, $l: ShareLevel!, $t: String, $p: String, $e: DateTime) {{
      createGrant(namespace: $n, level: $l, to: $t, peer: $p, expiresAt: $e) {{ {_GRANT} }} }}"""
    with connection.client() as client:
        made = client.query(query, n=namespace, l=level, t=to, p=peer, e=expiry(expires))["createGrant"]
    if json:
        return show_json(made)
    _show([made])
    if to and not made["acceptedBy"]:
        show("", f"Nothing is shared until an admin of the receiver runs: wellworn grant accept {made['id']}")
    return None


@app.command(name="list")
def list_grants(*, json: AsJson = False, connection: Connection = LOCAL) -> None:
    """List the grants that your key's subtree gives, and those that it is offered."""
    with connection.client() as client:
        grants = client.query(f"{{ grants {{ {_GRANT} }} }}")["grants"]
    return show_json(grants) if json else _show(grants)


@app.command
def accept(id: str, /, *, namespace: Into = None, connection: Connection = LOCAL) -> None:
    """Agree to receive what a grant shares."""
    _accept_or_decline(connection, "acceptGrant", id, namespace)


@app.command
def decline(id: str, /, *, namespace: Into = None, connection: Connection = LOCAL) -> None:
    """Stop receiving a grant, and withdraw what came with it."""
    _accept_or_decline(connection, "declineGrant", id, namespace)


@app.command
def revoke(id: str, /, *, connection: Connection = LOCAL) -> None:
    """Revoke a grant that you gave. A peer learns of it with its next bundle."""
    query = f"mutation($id: ID!) {{ revokeGrant(id: $id) {{ {_GRANT} }} }}"
    with connection.client() as client:
        _show([client.query(query, id=id)["revokeGrant"]])


def _accept_or_decline(connection: Connection, mutation: str, id: str, namespace: str | None) -> None:
    query = f"mutation($id: ID!, $n: String) {{ {mutation}(id: $id, namespace: $n) {{ {_GRANT} }} }}"
    with connection.client() as client:
        _show([client.query(query, id=id, n=namespace)[mutation]])


def _state(grant: Json) -> str:
    if not grant["inForce"]:
        return "revoked" if grant["revoked"] else "expired"
    if grant["peer"]:
        return "in force"
    return f"accepted by {', '.join(grant['acceptedBy'])}" if grant["acceptedBy"] else "offered"


def _show(grants: list[Json]) -> None:
    rows = [
        (
            g["id"],
            g["namespace"],
            g["to"] or f"peer {g['peer']}",
            g["level"],
            minute(g["expiresAt"]),
            _state(g),
        )
        for g in grants
    ]
    show(table(["id", "from", "to", "level", "expires", "state"], rows) if rows else "No grants.")
