import tracemalloc

import pytest
from pydantic import TypeAdapter, ValidationError

from tests.core.templates.support import run_of
from wellworn.core.canonical import digest
from wellworn.core.templates import Program
from wellworn.core.templates.abstraction import abstract

PROGRAMS = TypeAdapter(Program)
EVERY_KIND = [
    "object",
    {
        "a": ["const", {"n": 2**70}],
        "b": ["list", [["copy", ["input", "tags", 0]], ["number", ["spans", 0]]]],
        "c": ["each", ["input", "tags"], ["copy", ["item"]]],
        "d": ["text", ["#", ["each", ["input", "tags"], [["copy", ["item"], "upper"]], [", #"]]]],
    },
]


def stored(output):
    return PROGRAMS.validate_python({"nodeType": "task", "layer": "default", "output": output})


def test_a_stored_program_keeps_its_json_and_its_key():
    program = stored(EVERY_KIND)
    assert PROGRAMS.dump_python(program, mode="json")["output"] == EVERY_KIND
    assert program.key == digest(["task", "default", 0, [], EVERY_KIND, [], []])
    outcome = program.outcome({"input": {"tags": ["x", "y"]}, "spans": ["1.5"]}, 0)
    assert outcome.output == {"a": {"n": 2**70}, "b": ["x", 1.5], "c": ["x", "y"], "d": "#X, #Y"}


@pytest.mark.parametrize(
    "node",
    [
        ["sum", ["input", "n"]],
        ["copy"],
        ["copy", ["input"], "upper"],
        ["text", [["const", "x"]]],
        ["text", [["copy", ["input"], "backwards"]]],
        ["list", [["sum", []]]],
        "const",
    ],
)
def test_an_unknown_or_malformed_node_is_an_error(node):
    with pytest.raises(ValidationError, match="is not a template node"):
        stored(node)


def test_a_huge_nested_input_is_abstracted_in_little_memory():
    nested = list(range(300_000))
    for _ in range(30):
        nested = [nested]
    run = run_of(input={"deep": nested, "name": "Invoice"}, output=["class Invoice", 123])
    tracemalloc.start()
    try:
        program, _ = abstract(run, {"input": run.work.input, "steps": [], "text": None})
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert program.holes == [("input", "deep", *[0] * 30, 123), ("input", "name")]
    assert peak < 20_000_000
