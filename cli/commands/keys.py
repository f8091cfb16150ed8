"""`wellworn key`."""

from typing import Literal

from cyclopts import App

from wellworn.cli.display.output import minute, print_error, show, show_json, table
from wellworn.cli.inputs.expiry import Expires, expiry
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.core.canonical import Json

app = App(name="key")

_KEY = "id namespace roles actor expiresAt revoked"


@app.command
def create(
    namespace: str,
    /,
    *,
    role: list[Literal["read", "record", "judge", "gateway", "admin"]] | None = None,
    actor: str | None = None,
    expires: Expires = None,
    json: AsJson = False,
    connection: Connection = LOCAL,
) -> None:
    """Make a key, and print its secret this once.

    Parameters
    ----------
    namespace
        The subtree that it covers. "" is the whole instance.
    role
        May be repeated. Default: read and record.
    actor
        The only name under which it may record or judge.
    """
    query = """mutation($n: String!, $r: [Role!]!, $a: String, $e: DateTime) {
      createKey(namespace: $n, roles: $r, actor: $a, expiresAt: $e) { id secret } }"""
    roles = [name.upper() for name in role or ("read", "record")]
    with connection.client() as client:
        made = client.query(query, n=namespace, r=roles, a=actor, e=expiry(expires))["createKey"]
    if json:
        return show_json(made)
    # The secret alone goes to standard output, for KEY=$(wellworn key create ...).
    print_error(f"Made {made['id']}. Its secret is not shown again:")
    return show(made["secret"])


@app.command(name="list")
def list_keys(*, json: AsJson = False, connection: Connection = LOCAL) -> None:
    """List the keys within your key's subtree."""
    with connection.client() as client:
        _show(client.query(f"{{ keys {{ {_KEY} }} }}")["keys"], json)


@app.command
def whoami(*, json: AsJson = False, connection: Connection = LOCAL) -> None:
    """Show the key in use."""
    with connection.client() as client:
        _show([client.query(f"{{ whoami {{ {_KEY} }} }}")["whoami"]], json)


@app.command
def revoke(id: str, /, *, connection: Connection = LOCAL) -> None:
    """Revoke a key. Once the command returns, no worker accepts it."""
    with connection.client() as client:
        client.query("mutation($id: ID!) { revokeKey(id: $id) { id } }", id=id)
    show(f"Revoked {id}.")


def _show(keys: list[Json], json: bool) -> None:
    if json:
        return show_json(keys)
    rows = [
        (
            key["id"],
            key["namespace"] or "(all)",
            " ".join(key["roles"]).lower(),
            key["actor"],
            "revoked" if key["revoked"] else minute(key["expiresAt"]),
        )
        for key in keys
    ]
    return show(table(["id", "namespace", "roles", "actor", "expires"], rows) if rows else "No keys.")
