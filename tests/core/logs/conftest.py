import json
from pathlib import Path

import pytest

from wellworn.cli.inputs.files import read_log
from wellworn.core.logs import Entry, ReadOptions


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    """Reads bytes, text, or a list of records as JSON Lines."""
    path = tmp_path_factory.mktemp("logs") / "log"

    def load(content, **options):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_log(path, ReadOptions(**{"namespace": "acme/shop"} | options)))

    return load


@pytest.fixture(scope="module")
def runs(load):
    def runs(content, **options):
        results = load(content, **options)
        assert [result for result in results if not isinstance(result, Entry)] == []
        return [entry.run for entry in results]

    return runs


@pytest.fixture
def data():
    root = Path(__file__).parents[3]
    folder = root.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data is not in ../shared/data")
    return folder
