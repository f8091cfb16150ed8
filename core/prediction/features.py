"""The numbers that a prediction's confidence is learned from. A stored trial with more or fewer is ignored."""

from typing import NamedTuple


class Signals(NamedTuple):
    share: float
    """The answer's part of all candidates' scores, as a logit."""
    vote: float
    """The vote of the neighbours that have this answer."""
    rival_vote: float
    """The square root of the strongest other program's vote."""
    family_vote: float
    """The vote of the programs that have its constant words."""
    rival_family_vote: float
    """The square root of the strongest other family's vote."""
    near_vote: float
    """As `vote`, counting only by closeness, as a logit."""
    near_family_vote: float
    """As `family_vote`, counting only by closeness, as a logit."""
    lead: float
    """How much nearer its nearest example is than the nearest with another answer."""
    variance: float
    """How little the neighbours say about the request."""
    embedding_distance: float
    """To its nearest example."""
    word_distance: float
    """To its nearest example."""
    strangeness: float
    """How far the request lies from its examples, compared with how far they lie from each other."""
    reliability: float
    """How well its nearest examples are predicted from the others."""
    examples: float
    """The log of how many examples it has."""
    worded: float
    """The log of how many of them had this very wording."""
    equal_against: float
    """The share of all but equal requests that had another answer."""
    unseen_words: float
    """The log of how many words of the text no example has."""
    reading: float
    """The tagger's chance for these spans, as a logit."""
    spans: float
    """How many spans it copies."""
    unseen_spans: float
    """How many of those hold a new value."""
    span_words: float
    """The log of the longest span's length in words."""
    unexplained: float
    """1 if a field has a new value where its examples have hardly varied."""


RANK, PROGRAM, SIGNALS = range(3)
LENGTH = SIGNALS + len(Signals._fields)


def features_of(rank: int, program_key: str, signals: Signals) -> list[float]:
    return [float(rank), float(int(program_key[:12], 16)), *(round(signal, 3) for signal in signals)]
