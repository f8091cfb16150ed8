"""`wellworn doctor`."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

import urllib3

from wellworn import Client
from wellworn.cli.display import output
from wellworn.cli.inputs.options import LOCAL, AsJson, Connection
from wellworn.core.errors import Unavailable, WellwornError

LOW_DISK_BYTES = 2**30
SKEW_SECONDS = 10
TIMEOUT_SECONDS = 10

_STYLES = {"ok": "green", "warning": "yellow", "fault": "red"}


class Finding(NamedTuple):
    check: str
    status: Literal["ok", "warning", "fault"]
    detail: str


def doctor(*, connection: Connection = LOCAL, json: AsJson = False) -> int:
    """Check the set-up, and name what is wrong. Exits with 1 on a fault, but not on a warning."""
    findings = [*_check_server(connection), *_check_home(connection.folder())]
    if json:
        output.show_json([finding._asdict() for finding in findings])
    else:
        output.show(
            output.columns([output.text(f.status, _STYLES[f.status]), f.check, f.detail] for f in findings)
        )
    return int(any(finding.status == "fault" for finding in findings))


def _check_server(connection: Connection) -> Iterator[Finding]:
    try:
        client = connection.client(TIMEOUT_SECONDS)
        health = client.health()
    except WellwornError as error:
        hint = "" if isinstance(error, Unavailable) or error.field else " Check --url or WELLWORN_URL."
        yield Finding("server", "fault", f"{error}{hint}")
        return
    yield Finding("server", "ok", client.url)
    if health.version == (own := version("wellworn")):
        yield Finding("version", "ok", own)
    else:
        yield Finding(
            "version", "warning", f"This is {own} and the server {health.version}. Upgrade the older."
        )
    if health.neo4j == "ok":
        yield Finding("neo4j", "ok", "answers")
        yield _check_key(client)
    else:
        yield Finding(
            "neo4j", "fault", f"{health.neo4j} Check NEO4J_URI, or neo4j/logs in the server's home."
        )
    if health.embedding == "ok":
        yield Finding("embedding", "ok", "loaded")
    else:
        detail = f"{health.embedding.rstrip('.')}. Only matching by similar text needs it."
        yield Finding("embedding", "warning", f"{detail} WELLWORN_EMBEDDING_MODEL may name a folder.")
    yield from _check_clock(client.url)


def _check_key(client: Client) -> Finding:
    try:
        key = client.query("{ whoami { namespace roles actor expiresAt } }")["whoami"]
    except WellwornError as error:
        return Finding(
            "key", "fault", f"{error} It comes from --api-key, WELLWORN_API_KEY or the home folder."
        )
    detail = f"{', '.join(key['roles']).lower()} in {key['namespace'] or 'every namespace'}"
    detail += f", as {key['actor']}" if key["actor"] else ""
    return Finding("key", "ok", detail + (f", until {key['expiresAt']}" if key["expiresAt"] else ""))


def _check_clock(url: str) -> Iterator[Finding]:
    try:
        with urllib3.PoolManager(retries=False, timeout=TIMEOUT_SECONDS) as http:
            theirs = parsedate_to_datetime(http.request("GET", f"{url}/healthz").headers["date"])
    except (urllib3.exceptions.HTTPError, KeyError, ValueError):
        yield Finding("clock", "warning", "The server did not tell its time.")
        return
    ahead = time.time() - theirs.timestamp()
    if abs(ahead) <= SKEW_SECONDS:
        yield Finding("clock", "ok", "agrees with the server's")
    else:
        skew = f"This clock is {abs(ahead):,.0f} s {'ahead of' if ahead > 0 else 'behind'} the server's."
        yield Finding("clock", "warning", f"{skew} Set both: a run dated in the server's future is refused.")


def _check_home(home: Path) -> Iterator[Finding]:
    """Only a server on this machine writes here, so these are warnings."""
    try:
        existing = next(folder for folder in (home, *home.resolve().parents) if folder.exists())
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        detail = f"{home} is not writable: {error.strerror}. `wellworn serve` needs it, or another --home."
        yield Finding("home", "warning", detail)
        return
    yield Finding("home", "ok", str(home))
    free = shutil.disk_usage(existing).free
    detail = f"{free / 2**30:,.1f} GB free"
    if free >= LOW_DISK_BYTES:
        yield Finding("disk", "ok", detail)
    else:
        yield Finding("disk", "warning", f"{detail}. Neo4j stops writing when the disk is full.")
