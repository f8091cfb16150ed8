"""Infers constraints from one input, and weakens them when a later input fails them.

Up to 32 are inferred, outermost fields first, to a depth of four. When a joining run differs:

- EQUALS, for a boolean, null or flag, becomes EXISTS. A flag is one short word in one letter case, under
  a key that does not suggest a name or text.
- A number's bounds move.
- "Empty" or "not empty", for a list, becomes EXISTS, or "one of two lists has items".
- CONTAINS, for each of up to eight flags in a list, and EXISTS, for other strings, are dropped.

Objects whose keys look like data are not entered, because other projects see the paths.
"""

import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice

from wellworn.core.canonical import Json
from wellworn.core.hashing import shape
from wellworn.core.naming import singular, words
from wellworn.core.patterns.input_paths import ABSENT, find, keys_of, names_of, number, path_of, token
from wellworn.core.work import ConstraintType, Work

Guess = tuple[str, ConstraintType, Json]

MOST_INFERRED = 32
_DEEPEST = 4
_MOST_FIELDS = 64
_MOST_FLAGS = 8
_MOST_ALTERNATIVES = 4

# A key that is plainly data (an address, a file, an id) says nothing about other work, and stays out of paths.
FIELD = re.compile(r"(?!.*\d{3})(?:[^\W\d]|\$)[\w$.-]{0,63}")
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


def unlikely_constraints(guesses: list[Guess], input: Json) -> list[Guess]:
    """Constraints that start inactive, since one example is weak evidence: a one-item list never has more."""
    single = [path for path, _, _ in guesses if _is_length(path, input) and find(input, path) == 1]
    return [(path, ConstraintType.NUMERIC_LTE, 1) for path in single]


def weaker(path: str, kind: ConstraintType, work: Work, firm: Collection[str]) -> Guess | None:
    """A weaker replacement for a constraint that the work fails. `firm` holds the paths of those it passes."""
    found = find(work.input, path)
    if found is ABSENT or kind is ConstraintType.CONTAINS:
        return None
    if not _is_length(path, work.input):
        moves = kind is not ConstraintType.EQUALS and number(found) is not None
        return (path, kind, found) if moves else (path, ConstraintType.EXISTS, None)
    if found == 0 and (either := _either(path, work, firm)):
        return either, kind, 1
    return path.removesuffix(".length"), ConstraintType.EXISTS, None


def _either(path: str, work: Work, firm: Collection[str]) -> str | None:
    """If an always non-empty list is empty but a sibling list is not, the path for either: `a
    b.length`.
    """
    keys = keys_of(path)
    filled = [
        keys_of(other)
        for other, kind, _ in infer(work)
        if kind is ConstraintType.NUMERIC_GTE and other not in firm and _is_length(other, work.input)
    ]
    beside = [other for other in filled if other[:-2] == keys[:-2]]
    if not beside:
        return None
    names = sorted({name for *_, key, _ in [keys, *beside] for name in names_of(key)})
    return path_of([*keys[:-2], tuple(names), "length"]) if len(names) <= _MOST_ALTERNATIVES else None


def _is_length(path: str, input: Json) -> bool:
    return path.endswith(".length") and type(find(input, path.removesuffix(".length"))) is list


def _guesses(work: Work) -> Iterator[Guess]:
    if work.input is None:
        return
    flags: list[Guess] = []
    waiting: deque[tuple[list[str], Json, Json]] = deque([([], work.input, shape(work.input))])
    while waiting:
        keys, value, form = waiting.popleft()
        path, key = path_of(keys), "".join(keys[-1:])
        if type(form) is dict and len(keys) < _DEEPEST and len(form) <= _MOST_FIELDS:
            fields = sorted(filter(FIELD.fullmatch, form))
            waiting += [([*keys, name], value[name], form[name]) for name in fields]
            if fields:
                continue
        if form == "list":
            length = path + ".length"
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
