from pathlib import Path

from graphql import build_schema, find_breaking_changes

from wellworn.api.graphql.query_limits import types_of
from wellworn.api.schema import schema

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests/data/released-schema.graphql"
IN_THE_CHANGELOG = {"Field Hole.open was removed.", "Field Hole.streak was removed."}


def test_the_committed_schema_is_the_served_one():
    committed = (ROOT / "schema.graphql").read_text(encoding="utf-8")
    assert committed == schema.as_str() + "\n", "run: uv run python -m wellworn.api.schema > schema.graphql"


def test_the_schema_breaks_nothing_that_was_released():
    changes = find_breaking_changes(build_schema(RELEASED.read_text(encoding="utf-8")), types_of(schema))
    assert {change.description for change in changes} == IN_THE_CHANGELOG
