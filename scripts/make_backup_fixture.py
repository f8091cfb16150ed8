"""Makes the small backup that the tests open, on a server of its own: `uv run python -m scripts.make_backup_fixture`.

Once a format is released its file stays as it is, for later migrations to be tried on.
"""

import tempfile
from pathlib import Path

from tests.faults.history import make_history
from tests.support import Api
from wellworn.cli.commands.backup import backup
from wellworn.cli.inputs.options import Connection
from wellworn.cli.server.child import running_server
from wellworn.graph.database.migrations import MIGRATIONS

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, running_server(Path(home)) as (url, key):
        make_history(Api(url, "acme", key))
        file = Path(__file__).parents[1] / f"tests/data/format-{len(MIGRATIONS)}.backup"
        backup(file, force=True, connection=Connection(url=url, api_key=key))
