"""`wellworn restore`."""

import asyncio
from contextlib import ExitStack
from pathlib import Path

from wellworn.cli.commands.serve import read_settings, stop_on_signals
from wellworn.cli.display.output import counted, show
from wellworn.graph.local import LocalNeo4j
from wellworn.graph.local.files import claim
from wellworn.graph.operations.admin import backup_file
from wellworn.graph.operations.admin.restore import restore as load
from wellworn.graph.settings import Settings
from wellworn.home import default_home


def restore(file: Path, /, *, home: Path | None = None) -> None:
    """Load a backup into an empty database: the one that NEO4J_URI names, or else a home's own.

    Parameters
    ----------
    home
        Default: WELLWORN_HOME, else your data folder. No server may be running in it.
    """
    file, settings = file.expanduser(), read_settings()
    contents = backup_file.check(file)
    with ExitStack() as stack:
        if not (place := settings.neo4j_uri):
            folder = (home or default_home()).expanduser().resolve()
            place = str(folder)
            stop_on_signals()
            stack.enter_context(
                claim(folder, f"Wellworn is running in {folder}. Stop it, or give another --home.")
            )
            local = stack.enter_context(LocalNeo4j(folder))
            login = {
                "NEO4J_URI": local.uri,
                "NEO4J_USERNAME": local.username,
                "NEO4J_PASSWORD": local.password,
            }
            settings = Settings.model_validate({**login, "NEO4J_DATABASE": "neo4j"})
        asyncio.run(load(settings, file, contents))
    what = f"{counted(contents.nodes, 'node')} and {counted(contents.edges, 'edge')}"
    show(f"Restored {what}, as of {contents.made_at}, into {place}.")
