"""Enforces the size limits on requests and responses."""

import json
from collections.abc import Iterator
from typing import TypeVar

import orjson

from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, TooLarge
from wellworn.core.work import Outcome, Run, Work

T = TypeVar("T")
M = TypeVar("M", Work, Run)

_CHUNK_CHARS = 2**18
_NAME_BYTES = 32
"""Overhead counted for each value, so that millions of tiny values still reach the limit."""
_ROUGHLY_COUNTED = 200


def count_values(text: str) -> int:
    """How many values a JSON text holds, without building them. An empty list or object counts twice."""
    plain = text.replace("\\\\", "").replace('\\"', "")
    count, quoted = 1, 0
    for start in range(0, len(plain), _CHUNK_CHARS):
        parts = plain[start : start + _CHUNK_CHARS].split('"')
        count += sum(map("".join(parts[quoted::2]).count, ",[{"))
        quoted = (quoted + len(parts) - 1) % 2
    return count


def _characters(item: Json) -> tuple[int, int]:
    """The total length of the item's strings and keys, and the total length of the paths to its values."""
    chars = path_chars = 0
    waiting = [(item, 0)]
    while waiting:
        value, path = waiting.pop()
        path_chars += path
        if type(value) is str:
            chars += len(value)
        elif type(value) is dict:
            chars += sum(map(len, value))
            waiting += [(child, path + len(key)) for key, child in value.items()]
        elif type(value) is list:
            waiting += [(child, path) for child in value]
    return chars, path_chars


def parse_within_limits(kind: type[M], item: Json, field: str) -> M:
    """Parse a caller's work or run within the size limits. Stored runs may predate the limits and skip this."""
    chars, path_chars = _characters(item)
    if chars > limits.RUN_CHARS:
        cause = f"holds more than {limits.RUN_CHARS:,} characters. Leave out what the answer does not need."
        raise TooLarge(f"{field}: {cause}", field=field)
    if path_chars > limits.PATH_CHARS:
        cause = f"the paths to its values hold more than {limits.PATH_CHARS:,} characters. Use shorter keys."
        raise TooLarge(f"{field}: {cause}", field=field)
    return kind.parse(item, field)


def parse_batch(kind: type[M], items: object, field: str) -> Iterator[M]:
    """Parse a batch lazily: each item is validated when the iterator reaches it."""
    if not isinstance(items, list):
        raise BadInput(f"{field}: must be a list", field=field)
    if len(items) > limits.BATCH:
        raise TooLarge(f"{field}: at most {limits.BATCH} in one call", field=field)
    return (parse_within_limits(kind, item, f"{field}[{number}]") for number, item in enumerate(items))


class Allowance:
    """The remaining size budget of a response. A small batch request could otherwise produce a huge one."""

    __slots__ = ("room", "values")

    def __init__(self) -> None:
        self.room, self.values = limits.ANSWER_BYTES, limits.ANSWER_VALUES

    def spend(self, value: T) -> T:
        self.room -= _NAME_BYTES + (len(value) if isinstance(value, str) else self._spend_values(value))
        if self.values < 0:
            self.room = -1
        self.check()
        return value

    def check(self) -> None:
        if self.room < 0:
            most = (
                f"{limits.ANSWER_VALUES:,} values" if self.values < 0 else f"{limits.ANSWER_BYTES >> 20} MB"
            )
            raise TooLarge(
                f"The answer would be larger than {most}. Ask for a smaller batch or page, or for fewer fields."
            )

    def _spend_values(self, value: object) -> int:
        """Returns its size in bytes."""
        try:
            written = orjson.dumps(value)
        except orjson.JSONEncodeError:  # An integer past 64 bits.
            written = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str).encode()
        if isinstance(value, dict | list):
            marks = sum(map(written.count, b",[{"))  # Quick, but it counts those within strings too.
            self.values -= marks if marks < _ROUGHLY_COUNTED else count_values(written.decode("latin-1"))
        return len(written)

    def spend_on(self, outcome: Outcome) -> None:
        self.spend(outcome.output)
        for step in outcome.steps:
            self.spend(step.args)
        for file in outcome.files:
            self.spend(file.content)
