import pytest

from wellworn.core.evidence.trust import trust, wilson, with_verdict_counted


def test_wilson_gives_the_known_intervals():
    assert wilson(0, 0) == (0, 1)
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(34, 34)[0] < 0.9 < wilson(35, 35)[0]


def test_a_half_life_halves_the_evidence():
    assert trust(((10, 100, 100),), 100, 90) == pytest.approx(wilson(50, 50)[0])


def test_a_verdict_is_taken_back_exactly():
    days = with_verdict_counted(with_verdict_counted((), 5, True, 1), 3, False, 1)
    assert days == ((3, 0, 1), (5, 1, 1))
    assert with_verdict_counted(with_verdict_counted(days, 5, True, -1), 3, False, -1) == ()
