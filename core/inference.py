"""What one input suggests about the work that a pattern serves."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from wellworn.core.canonical import Json
from wellworn.core.hashing import shape
from wellworn.core.metadata import ROOT, child, token
from wellworn.core.naming import singular, words
from wellworn.core.work import ConstraintType, Work

Guess = tuple[str, ConstraintType, Json]

MOST_INFERRED = 32
_DEEPEST = 4
_MOST_FIELDS = 64
_MOST_FLAGS = 8

# A path is shown to other projects, so a key that may be data (an address, a file, an id) stays out of it.
_FIELD = re.compile(r"(?!.*\d{3})(?:[^\W\d]|\$)[\w$.-]{0,63}")
# One word in one letter case: GET, postgres, soft_delete, 204. Invoice and getUser are names.
_FLAG = re.compile(r"(?!.*\d{4})(?:[a-z0-9_+-]{1,24}|[A-Z0-9_+-]{1,24})")
_NAMING = {
    *("name", "id", "uuid", "key", "title", "label", "slug", "path", "url", "uri", "route", "file"),
    *("entity", "resource", "model", "table", "class", "module", "component", "singular", "plural"),
    *("field", "column", "property", "attribute", "param", "parameter", "arg", "argument", "value"),
    *("description", "summary", "text", "comment", "note", "message", "prompt", "query", "question"),
    *("user", "username", "author", "owner", "email", "password", "secret", "token"),
}


def infer(work: Work) -> list[Guess]:
    """The narrowest constraints that the input passes, outermost fields first."""
    return list(islice(_guesses(work), MOST_INFERRED))


def _guesses(work: Work) -> Iterator[Guess]:
    if work.input is None:
        return
    flags: list[Guess] = []
    waiting = deque([(ROOT, "", work.input, shape(work.input), 0)])
    while waiting:
        path, key, value, form, depth = waiting.popleft()
        if type(form) is dict and depth < _DEEPEST and len(form) <= _MOST_FIELDS:
            fields = sorted(filter(_FIELD.fullmatch, form))
            waiting += [(child(path, name), name, value[name], form[name], depth + 1) for name in fields]
            if fields:
                continue
        if form == "list":
            length = child(path, "length")
            yield (
                (length, ConstraintType.NUMERIC_GTE, 1) if value else (length, ConstraintType.NUMERIC_LTE, 0)
            )
            if len(value) <= _MOST_FLAGS and not _names(key) and all(_is_flag(item, work) for item in value):
                flags += [
                    (path, ConstraintType.CONTAINS, item) for item in {token(i): i for i in value}.values()
                ]
        elif form in ("boolean", "null") or (form == "string" and _is_flag(value, work) and not _names(key)):
            yield path, ConstraintType.EQUALS, value
        elif form == "number" and not _identifies(key):
            yield path, ConstraintType.NUMERIC_GTE, value
            yield path, ConstraintType.NUMERIC_LTE, value
        else:
            yield path, ConstraintType.EXISTS, None
    yield from flags


def _last_word(key: str) -> str:
    return singular("".join(words(key)[-1:]))


def _names(key: str) -> bool:
    return _last_word(key) in _NAMING


def _identifies(key: str) -> bool:
    return _last_word(key) in ("id", "key")


def _is_flag(value: Json, work: Work) -> bool:
    """Whether a value looks like one of a few choices, and not like a name or free text."""
    return type(value) in (str, int) and value != work.key and bool(_FLAG.fullmatch(str(value)))
