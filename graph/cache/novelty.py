"""Notices when a measurement's answers keep holding new words, so that predicting them is wasted work.

A prediction is made only of earlier answers and of the request. It cannot be an answer that has other words, as
hand-written code and free prose do.
"""

import re
from collections import deque

from msgspec import json

from wellworn.core.templates import Program
from wellworn.core.templates.offer import nodes_of

_WORD = re.compile(rb"\w+")
_NEW_WORDS = 3
"""Fewer may be forms of the request's values that only the generator learns."""
_MOST_WORDS = 20_000
_LONGEST_READ = 2**15
_RECENT = 32
_RECENT_FILES = 4
_ENOUGH_AGREED = 5
"""Too few to earn any budget. From here on every call is scored, so a replay never rests on a sample."""


class Novelty:
    def __init__(self) -> None:
        self.agreed = 0
        """How many of the measurement's trials agreed."""
        self._words: set[int] = set()
        self._familiar: deque[bool] = deque(maxlen=_RECENT)

    def worth_predicting(self, program: Program, *, batch: bool) -> bool:
        """Whether to predict the call that has this answer. Files in a batch must first prove familiar.

        Only earlier answers decide. If a call's own answer did, the trials would be biased toward agreement.
        """
        if self.agreed >= _ENOUGH_AGREED:
            return True
        familiar = list(self._familiar)
        self._note(program)
        if batch and program.files:
            return sum(familiar[-_RECENT_FILES:]) > _RECENT_FILES / 2
        return len(familiar) < _RECENT or any(familiar)

    def _note(self, program: Program) -> None:
        constants = json.encode(list(nodes_of(program, whole=True)))[:_LONGEST_READ]
        new = set(map(hash, _WORD.findall(constants))) - self._words
        self._familiar.append(len(new) < _NEW_WORDS)
        if len(self._words) > _MOST_WORDS:
            self._words.clear()
        self._words |= new
