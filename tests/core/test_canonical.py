import json
from pathlib import Path

import pytest
import rfc8785
from hypothesis import example, given
from hypothesis import strategies as st

from wellworn.core.canonical import canonical, digest

VECTORS = Path(__file__).parents[3] / "shared/data/jcs/testdata"

scalars = st.none() | st.booleans() | st.text() | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    scalars | st.integers(-(2**53) + 1, 2**53 - 1),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


@given(values)
@example([1.0, -0.0, 1e21, 1e20, 1e16, 1e-6, 1e-7, 0.00001, 0.000015, 5e-324, 123456789012345680.0])
@example({"\U0001f600": 1, "\ufb33": 2})
@example({"a": 1.5e-5})
def test_it_writes_what_the_reference_implementation_writes(value):
    assert canonical(value) == rfc8785.dumps(value)


@pytest.mark.skipif(not VECTORS.is_dir(), reason="the public test vectors are not beside the checkout")
def test_the_rfc_8785_vectors_pass():
    inputs = sorted((VECTORS / "input").iterdir())
    assert inputs
    for path in inputs:
        assert canonical(json.loads(path.read_bytes())) == (VECTORS / "output" / path.name).read_bytes()


def test_values_that_look_alike_hash_apart():
    alike = [
        1,
        "1",
        True,
        None,
        2**53,
        2**53 + 1,
        2**64,
        2**64 + 1,
        18446744073709552000,
        float(2**64),
        10**40,
    ]
    assert len({digest({"n": value}) for value in alike} | {digest({})}) == len(alike) + 1


def test_the_order_of_keys_does_not_matter():
    assert digest({"a": 1, "b": 2**70}) == digest({"b": 2**70, "a": 1})


def test_a_keyed_digest_depends_on_its_key():
    assert len({digest("x"), digest("x", key=b"a" * 32), digest("x", key=b"b" * 32)}) == 3
