"""`wellworn backup`."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import IO

import urllib3

from wellworn import wire
from wellworn.address import Locator
from wellworn.cli.options import LOCAL, Connection
from wellworn.cli.output import counted, show
from wellworn.core.errors import BadInput, Conflict, Unavailable
from wellworn.graph.admin import backup_file
from wellworn.graph.storage.database import STANDSTILL_SECONDS


def backup(file: Path, /, *, force: bool = False, connection: Connection = LOCAL) -> None:
    """Copy all that a running server holds into one file. Matches go on meanwhile, and writes wait.

    Parameters
    ----------
    file
        It holds every org's content and the signing secret, so only you may read it.
    force
        Replace the file if it exists, once the new one is whole.
    """
    file = file.expanduser()
    if file.is_dir():
        raise BadInput(f"{file} is a folder. Name a file in it.")
    if file.exists() and not force:
        raise Conflict(f"{file} exists. Choose another name, or add --force.")
    with connection.client() as client:
        url, key = Locator(client.url, connection.api_key).find()
    try:
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=f".{file.name}.") as folder:
            partial = Path(folder, "partial")
            partial.touch(0o600)
            with partial.open("wb") as output:
                _download(url, key, output)
                output.flush()
                os.fsync(output.fileno())
            contents = backup_file.check(partial)
            partial.replace(file)
    except OSError as error:
        raise BadInput(f"Cannot write {file}: {error.strerror}.") from None
    show(f"Wrote {file}: {counted(contents.nodes, 'node')} and {counted(contents.edges, 'edge')}.")


def _download(url: str, key: str | None, output: IO[bytes]) -> None:
    headers = {"authorization": f"Bearer {key}"} if key else {}
    timeout = urllib3.Timeout(connect=10, read=STANDSTILL_SECONDS)
    try:
        with (
            urllib3.PoolManager(retries=False, timeout=timeout) as http,
            http.request("POST", f"{url}/api/backup", headers=headers, preload_content=False) as answer,
        ):
            if answer.status == 200:
                shutil.copyfileobj(answer, output)
            elif answer.headers.get("content-type") == "application/json" and "errors" in (
                body := answer.json()
            ):
                raise wire.error_of(body["errors"][0])
            else:
                raise Unavailable(f"{url} answered with HTTP status {answer.status}. No backup was made.")
    except urllib3.exceptions.HTTPError as error:
        raise Unavailable(f"No backup was made, since the connection to {url} failed: {error}") from None
