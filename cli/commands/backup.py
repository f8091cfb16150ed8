"""`wellworn backup`."""

import os
import shutil
import tempfile
from pathlib import Path

from wellworn.cli.display.output import counted, show
from wellworn.cli.inputs.options import LOCAL, Connection
from wellworn.cli.server.routes import posted
from wellworn.core.errors import BadInput, Conflict
from wellworn.graph.operations.admin import backup_file

_TIMEOUT_SECONDS = 4 * 3600.0


def backup(file: Path, /, *, force: bool = False, connection: Connection = LOCAL) -> None:
    """Copy all that a running server holds into one file. Writes go on meanwhile.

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
    url, key = connection.address()
    try:
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=f".{file.name}.") as folder:
            partial = Path(folder, "partial")
            partial.touch(0o600)
            with partial.open("wb") as output, posted(url, key, "/api/backup", _TIMEOUT_SECONDS) as answer:
                shutil.copyfileobj(answer, output)
                output.flush()
                os.fsync(output.fileno())
            contents = backup_file.check(partial)
            partial.replace(file)
    except OSError as error:
        raise BadInput(f"Cannot write {file}: {error.strerror}.") from None
    show(f"Wrote {file}: {counted(contents.nodes, 'node')} and {counted(contents.edges, 'edge')}.")
