from pathlib import Path

import pytest
from graphql import build_schema, find_breaking_changes

from wellworn.api.schema import schema

ROOT = Path(__file__).parents[2]
PROMISED = ROOT.parent / "shared/api.graphql"


def test_the_committed_schema_is_the_served_one():
    committed = (ROOT / "schema.graphql").read_text(encoding="utf-8")
    assert committed == schema.as_str() + "\n", "run: uv run python -m wellworn.api.schema > schema.graphql"


@pytest.mark.skipif(not PROMISED.is_file(), reason="the promised names are not beside the checkout")
def test_the_schema_holds_every_name_that_clients_rely_on():
    assert find_breaking_changes(build_schema(PROMISED.read_text()), build_schema(schema.as_str())) == []
