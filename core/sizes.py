"""How much a request holds, and how much an answer may."""

from typing import TypeVar

import orjson

from wellworn.core import limits
from wellworn.core.errors import TooLarge
from wellworn.core.work import Outcome

T = TypeVar("T")

_CHUNK_CHARS = 2**18
_NAME_BYTES = 32
"""Counted for each value, so that millions of tiny ones weigh something."""


def count_values(text: str) -> int:
    """How many values a JSON text holds, without building them. An empty list or object counts twice."""
    plain = text.replace("\\\\", "").replace('\\"', "")
    count, quoted = 1, 0
    for start in range(0, len(plain), _CHUNK_CHARS):
        parts = plain[start : start + _CHUNK_CHARS].split('"')
        count += sum(map("".join(parts[quoted::2]).count, ",[{"))
        quoted = (quoted + len(parts) - 1) % 2
    return count


class Allowance:
    """What is left of an answer's size. A short question may have a long answer, a thousand times over."""

    __slots__ = ("room",)

    def __init__(self) -> None:
        self.room = limits.ANSWER_BYTES

    def spend(self, value: T) -> T:
        try:
            self.room -= _NAME_BYTES + (len(value) if isinstance(value, str) else len(orjson.dumps(value)))
        except orjson.JSONEncodeError:  # An integer past 64 bits.
            self.room -= _NAME_BYTES + len(repr(value))
        self.check()
        return value

    def check(self) -> None:
        if self.room < 0:
            raise TooLarge(
                f"The answer would be larger than {limits.ANSWER_BYTES // 2**20} MB. "
                "Ask for a smaller batch or page, or for fewer fields."
            )

    def spend_on(self, outcome: Outcome) -> None:
        self.spend(outcome.output)
        for step in outcome.steps:
            self.spend(step.args)
        for file in outcome.files:
            self.spend(file.content)
