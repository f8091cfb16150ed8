"""The budget, on made-up predictions whose true chance of being right is known."""

from math import exp
from random import Random

import pytest

from wellworn.core.prediction import Calibration, Trial
from wellworn.core.prediction.features import Signals, features_of

NO_SIGNALS = Signals(*[0.0] * len(Signals._fields))


def features(program, logit):
    return features_of(0, f"{program:012x}", NO_SIGNALS._replace(share=logit))


class Loop:
    """Replays where the calibration allows, and shows it only the other calls and the audits."""

    def __init__(self, budget, seed=0):
        self.calibration, self.budget, self.draw, self.seq = Calibration(), budget, Random(seed), 0

    def call(self, program, logit, right):
        """Whether it was replayed."""
        self.seq += 1
        signals, calibration = features(program, logit), self.calibration
        confidence, least = calibration.confidence(signals), calibration.threshold(self.budget)
        audit = least is not None and confidence >= least
        rate = calibration.audit_rate(self.budget, signals) if audit else 1
        if self.draw.random() >= rate:
            return True
        trial = Trial(
            features=signals, confidence=confidence, agreed=right, weight=1 / rate, eligible=True, audit=audit
        )
        calibration.put(str(self.seq), self.seq, trial)
        return False

    def run(self, calls, is_right=None):
        """The share of calls replayed, and the share of those that were wrong."""
        replays = []
        for _ in range(calls):
            program, logit = self.draw.randrange(20), self.draw.uniform(-1, 8)
            right = is_right(program) if is_right else self.draw.random() < 1 / (1 + exp(-logit))
            replays += [right] * self.call(program, logit, right)
        return len(replays) / calls, replays.count(False) / max(len(replays), 1)


@pytest.mark.parametrize("seed", range(3))
def test_replays_stay_within_the_budget(seed):
    saved, wrong = Loop(0.02, seed).run(3_000)
    assert (saved > 0.4, wrong <= 0.02) == (True, True)


def test_confidence_is_the_chance_of_being_right():
    loop = Loop(0.0)
    loop.run(2_000)
    assert loop.calibration.confidence(features(99, 2.2)) == pytest.approx(0.9, abs=0.03)


def test_nothing_replays_before_enough_calls_have_agreed():
    loop = Loop(0.02)
    assert loop.run(99, lambda _: True)[0] == 0
    assert "99 model calls" in loop.calibration.shortfall(0.02)
    assert loop.run(300, lambda _: True)[0] > 0.5


def test_nothing_replays_where_the_model_is_too_random_for_the_budget():
    loop = Loop(0.02)
    assert loop.run(2_000, lambda _: loop.draw.random() < 0.9)[0] == 0


def test_replay_stops_when_every_answer_changes_and_returns_by_itself():
    loop = Loop(0.02)
    loop.run(600, lambda _: True)
    while not loop.calibration.measured_error()[1]:
        loop.run(1, lambda _: False)
    assert loop.run(300, lambda _: False)[0] < 0.1
    assert loop.run(50, lambda _: False)[0] == 0
    loop.run(700, lambda _: True)
    assert loop.run(200, lambda _: True)[0] > 0.6


def test_a_program_that_keeps_failing_stops_replaying():
    loop = Loop(0.02)
    loop.run(600, lambda _: True)
    replayed = [loop.call(3, 8, False) for _ in range(200)]
    assert replayed[0] and not any(replayed[100:])


def test_sorted_traffic_needs_more_evidence_than_shuffled_traffic():
    def replays(programs):
        loop = Loop(0.02)
        return sum(loop.call(program, 6, True) for program in programs)

    programs = [number % 5 for number in range(400)]
    assert (replays(programs) > 200, replays(sorted(programs))) == (True, 0)


def test_audits_are_weighted_by_their_rate():
    calibration = Calibration()
    for seq, (agreed, weight) in enumerate([(False, 2), (True, 18), (True, 20)]):
        trial = Trial(
            features=features(1, 5), confidence=0.99, agreed=agreed, weight=weight, eligible=True, audit=True
        )
        calibration.put(str(seq), seq, trial)
    audits, failed, rate, low, high = calibration.measured_error()
    assert (audits, failed, rate, low < rate < high) == (3, 1, 0.05, True)
    calibration.remove("0")
    assert calibration.measured_error()[:3] == (2, 0, 0)
