"""Splits a system prompt into its fixed text and the dates and names within it."""

import re
from functools import lru_cache
from typing import NamedTuple

_MAX_VALUES = 1_000
_LONGEST_CACHED = 100_000
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_NAME = r"[A-ZÀ-Þ]['\u2019]?[A-Z]?[a-zß-ž]\w*+"
_DATES_AND_NAMES = [
    r"\b\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?",
    r"\b\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm]\b)?",
    rf"\b{_WEEKDAY}(?:(?:{_MONTH} {_DAY}|{_DAY} {_MONTH}|{_MONTH}),? \d{{4}}\b|{_MONTH} {_DAY}\b|{_DAY} {_MONTH})",
    r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+",
    # A capital that begins a sentence or a list item marks no name.
    rf"(?:(?<=[\w,:=] )|(?<=[\"'(=>])){_NAME}(?:[ -]{_NAME})*",
]
_DATE_OR_NAME = re.compile(f"({'|'.join(_DATES_AND_NAMES)})")


class SplitPrompt(NamedTuple):
    fixed: tuple[str, ...]
    """The text before, between and after the values."""
    values: tuple[str, ...]


def split_prompt(prompt: str) -> SplitPrompt:
    """An agent sends one prompt with each call of a thread, so recent results are kept."""
    return _split(prompt) if len(prompt) > _LONGEST_CACHED else _cached_split(prompt)


def _split(prompt: str) -> SplitPrompt:
    pieces = _DATE_OR_NAME.split(prompt, _MAX_VALUES)
    return SplitPrompt(tuple(pieces[::2]), tuple(pieces[1::2]))


_cached_split = lru_cache(64)(_split)
