"""`wellworn peer`."""

from pathlib import Path

from cyclopts import App

from wellworn.cli.display.output import fields, minute, show, show_json, table
from wellworn.cli.inputs.files import naming_faults
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import TooLarge

app = App(name="peer")

_RECEIPT = "patterns templates withdrawn recalled more"
_PEERS = """{ peers { namespace name publicKey url everySeconds
  received { patterns templates checkedAt validUntil problem } } }"""


@app.command
def identity(org: str, /, *, connection: Connection = LOCAL) -> None:
    """Print the public key with which the other side pairs with an org."""
    with connection.client() as client:
        show(client.query("query($n: String!) { identity(namespace: $n) }", n=org)["identity"])


@app.command
def add(
    org: str,
    name: str,
    public_key: str,
    /,
    *,
    address: str | None = None,
    every: int = 300,
    connection: Connection = LOCAL,
) -> None:
    """Pair an org with a peer. Both sides must do so. Run it again to change the address or the schedule.

    Parameters
    ----------
    name
        What the peer is called here.
    public_key
        What `wellworn peer identity` printed on the other side.
    address
        The peer's server. Without one, bundles come as files.
    every
        Seconds between pulls. With 0 it is pulled only by command.
    """
    query = """mutation($n: String!, $p: String!, $k: String!, $u: String, $e: Int!) {
      addPeer(namespace: $n, peer: $p, publicKey: $k, url: $u, everySeconds: $e) { name } }"""
    with connection.client() as client:
        client.query(query, n=org, p=name, k=public_key, u=address, e=every)
    show(f"Paired {org} with {name}, which may now have the L3 hashes of what {org} has crystallized.")


@app.command(name="list")
def list_peers(*, json: AsJson = False, connection: Connection = LOCAL) -> None:
    """List peers, with what has come from each."""
    with connection.client() as client:
        peers = client.query(_PEERS)["peers"]
    if json:
        return show_json(peers)
    columns = ["org", "name", "address", ">patterns", ">templates", "checked", "problem"]
    return show(table(columns, map(_row, peers)) if peers else "No peers.")


def _row(peer: Json) -> list[object]:
    received = peer["received"] or {}
    held = [received.get("patterns", 0), received.get("templates", 0), minute(received.get("checkedAt"))]
    return [peer["namespace"], peer["name"], peer["url"], *held, received.get("problem")]


@app.command
def pull(org: str, name: str, /, *, json: AsJson = False, connection: Connection = LOCAL) -> None:
    """Fetch what has changed at a peer, now."""
    query = f"mutation($n: String!, $p: String!) {{ pullPeer(namespace: $n, peer: $p) {{ {_RECEIPT} }} }}"
    with connection.client() as client:
        _show(client.query(query, n=org, p=name)["pullPeer"], json)


@app.command
def export(
    org: str, name: str, file: Path, /, *, valid_days: int = 7, connection: Connection = LOCAL
) -> None:
    """Write everything that is shared with a peer to a signed file.

    Parameters
    ----------
    valid_days
        How long the peer uses it without a newer one.
    """
    query = "mutation($n: String!, $p: String!, $d: Int!) { exportBundle(namespace: $n, peer: $p, validDays: $d) }"
    with connection.client() as client:
        bundle = client.query(query, n=org, p=name, d=valid_days)["exportBundle"]
    with naming_faults(file):
        file.write_text(bundle + "\n", encoding="utf-8")
    show(f"Wrote {file}. On the other side: wellworn peer import ORG {file.name}")


@app.command(name="import")
def import_file(org: str, file: Path, /, *, json: AsJson = False, connection: Connection = LOCAL) -> None:
    """Import a peer's signed file."""
    with naming_faults(file):
        if file.stat().st_size > limits.BUNDLE_BYTES:
            raise TooLarge(f"{file}: a bundle is at most {limits.BUNDLE_BYTES // 2**20} MB")
        bundle = file.read_text(encoding="utf-8-sig")
    query = (
        f"mutation($n: String!, $b: String!) {{ importBundle(namespace: $n, bundle: $b) {{ {_RECEIPT} }} }}"
    )
    with connection.client() as client:
        _show(client.query(query, n=org, b=bundle)["importBundle"], json)


@app.command
def remove(org: str, name: str, /, *, connection: Connection = LOCAL) -> None:
    """End a pairing and its grants, and withdraw all that came through it."""
    with connection.client() as client:
        client.query(
            "mutation($n: String!, $p: String!) { removePeer(namespace: $n, peer: $p) { name } }",
            n=org,
            p=name,
        )
    show(f"Removed {name}.")


def _show(receipt: Json, json: bool) -> None:
    if json:
        return show_json(receipt)
    counts = {
        "New or changed patterns": receipt["patterns"],
        "New or changed templates": receipt["templates"],
        "Withdrawn": receipt["withdrawn"],
        "Recalled": receipt["recalled"],
    }
    return show(fields(counts), *(["The peer left some out, for size."] if receipt["more"] else []))
