"""What a prediction's confidence is learned from. Trials store these, so only trials of this length are read."""

from typing import NamedTuple


class Signals(NamedTuple):
    share: float
    vote: float
    rival_vote: float
    family_vote: float
    rival_family_vote: float
    near_vote: float
    near_family_vote: float
    lead: float
    variance: float
    embedding_distance: float
    word_distance: float
    strangeness: float
    reliability: float
    examples: float
    worded: float
    equal_against: float
    unseen_words: float
    reading: float
    spans: float
    unseen_spans: float
    span_words: float
    unexplained: float


RANK, PROGRAM, SIGNALS = range(3)
LENGTH = SIGNALS + len(Signals._fields)


def features_of(rank: int, program_key: str, signals: Signals) -> list[float]:
    return [float(rank), float(int(program_key[:12], 16)), *(round(signal, 3) for signal in signals)]
