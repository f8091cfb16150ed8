import pytest

from wellworn.core import limits
from wellworn.core.templates.nodes import Const, Copy, Each, List, Object, Repeat, Spelled, Text
from wellworn.core.templates.offer import bounded_outcome
from wellworn.core.templates.paths import Unfillable
from wellworn.core.templates.program import Program

NAME, ROWS = ("input", "name"), ("input", "rows")
LONG = "x" * 10_000


@pytest.mark.parametrize(
    "output",
    [
        Text([Spelled(NAME, "as_is")] * 500),
        List([Copy(NAME)] * 500),
        Each(ROWS, Const(LONG)),
        Each(ROWS, Object({LONG: Copy(("item",))})),
        Text([Repeat(ROWS, [Spelled(("item",), "as_is")], [LONG])]),
        Each(ROWS, Each(ROWS, Each(ROWS, Const(1)))),
    ],
)
def test_a_template_is_not_filled_past_the_limit(output):
    program = Program(node_type="task", layer="default", output=output)
    assert bounded_outcome(program, {"input": {"name": "Ada", "rows": [1, 2]}}, 0).output
    with pytest.raises(Unfillable):
        bounded_outcome(program, {"input": {"name": LONG, "rows": [1] * 500}}, 0)


def test_a_long_constant_does_not_count():
    text = "x" * 2 * limits.FILLED_CHARS
    program = Program(node_type="task", layer="default", output=Text([text, Spelled(NAME, "as_is")]))
    assert bounded_outcome(program, {"input": {"name": "Ada"}}, 0).output == text + "Ada"
