"""Distinguishes common programming words from words that name what the code is about."""

import re
from importlib.resources import files

from wellworn.core.naming import words

_PARAGRAPHS = (files("wellworn.core.signature") / "vocabulary.txt").read_text("utf-8").split("\n\n")


def _with_plurals(paragraph: str) -> frozenset[str]:
    return frozenset(
        form
        for word in paragraph.split()
        for form in (word, word + "s", word + "es", re.sub("y$", "ies", word))
    )


GRAMMAR = frozenset(_PARAGRAPHS[1].split())
_ENDINGS = _with_plurals(_PARAGRAPHS[3])
_COMMON = GRAMMAR | _with_plurals(_PARAGRAPHS[2]) | _ENDINGS


def is_common(word: str) -> bool:
    return word in _COMMON


def terms(text: str) -> list[str]:
    """The runs of words in prose that could name its subject: `line items` in `a service for line items`."""
    found = []
    for clause in re.split(r"[^\w\s-]|\n", text):
        run: list[str] = []
        for token in [*clause.split(), "the"]:
            parts = words(token)
            if not all(map(is_common, parts)) or (run and _ENDINGS.issuperset(parts)):
                run += parts
            elif run:
                found.append(" ".join(run))
                run = []
    return found
