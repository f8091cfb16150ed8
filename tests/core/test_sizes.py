import json

from hypothesis import given
from hypothesis import strategies as st

from wellworn.core.sizes import count_values

TEXT = st.text('a,[{"\\')
VALUES = st.recursive(
    st.none() | st.integers() | TEXT,
    lambda inner: st.lists(inner, min_size=1) | st.dictionaries(TEXT, inner, min_size=1),
)


def size(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + sum(map(size, inner))


@given(VALUES)
def test_values_are_counted_and_marks_within_strings_are_not(value):
    assert count_values(json.dumps(value)) == size(value)


def test_a_long_string_is_one_value():
    assert count_values(json.dumps([",{" * 10**6, 1, ",[" * 10**6])) == 4
