import json
from typing import NamedTuple

import pytest

from tests.support import ADMIN_KEY
from wellworn.cli.main import main


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def wellworn(url, tmp_path, capsys, monkeypatch):
    """Runs a command in this process, against the test server and with an empty home."""
    monkeypatch.setenv("WELLWORN_URL", url)
    monkeypatch.setenv("WELLWORN_API_KEY", ADMIN_KEY)
    monkeypatch.setenv("WELLWORN_HOME", str(tmp_path / "home"))

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return Ran(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def jsonl(tmp_path):
    """Writes records as JSON Lines, and a string as it is."""

    def write(records, name="log.jsonl"):
        path = tmp_path / name
        path.write_text("".join((r if isinstance(r, str) else json.dumps(r)) + "\n" for r in records))
        return path

    return write


def spent(api):
    query = (
        "query($n: String) { flywheel(namespace: $n) { totals { spent { inputTokens outputTokens cost } } } }"
    )
    return api(query, n=api.org)["totals"]["spent"]
