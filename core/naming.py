"""Splits names into words, and converts them between forms: letter cases, singular and plural."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

import inflection

# Matched against a name's character classes: A upper case, a any other letter, 0 a digit.
# An acronym keeps a plural s (userIDs, spelled "s"), and digits stay with the letters before them (oauth2).
_WORD = re.compile(r"A{2,}s(?![as])0*|A+(?![as])0*|A?[as]+0*|0+")
_ASCII_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])[0-9]*|[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+")
_LONGEST_WORD = 64


def _character_class(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Lu", "Lt"):
        return "A"
    return "s" if character == "s" else {"L": "a", "M": "a", "N": "0"}.get(category[0], " ")


def word_spans(name: str) -> list[tuple[int, int]]:
    """Where each of a name's words starts and ends."""
    if name.isascii():
        return [found.span() for found in _ASCII_WORD.finditer(name)]
    return [found.span() for found in _WORD.finditer("".join(map(_character_class, name)))]


def words(name: str) -> list[str]:
    """The words of an identifier or a phrase, in lower case: `HTTPServerV2` is http, server, v2."""
    if name.isascii():
        return [word.lower() for word in _ASCII_WORD.findall(name)]
    return [name[start:end].lower() for start, end in word_spans(name)]


@lru_cache(maxsize=2**14)
def _inflected(inflect: Callable[[str], str], word: str) -> str:
    return inflect(word)


def _inflect_last_word(inflect: Callable[[str], str], name: str) -> str:
    # Only the last word goes to `inflection`, whose rules take milliseconds on long text.
    last = "".join(words(name[-_LONGEST_WORD:])[-1:])
    written = name[len(name) - len(last) :]
    if not last or written.lower() != last:
        return name
    changed = _inflected(inflect, last) or last
    if changed.startswith(last):
        return name + (changed[len(last) :].upper() if name.isupper() else changed[len(last) :])
    recase = str.upper if written[:2].isupper() else str.capitalize if written[0].isupper() else str.lower
    return name[: -len(last)] + recase(changed)


def plural(name: str) -> str:
    """The name with its last word in the plural, and its letter case kept."""
    return _inflect_last_word(inflection.pluralize, name)


def singular(name: str) -> str:
    """The name with its last word in the singular, and its letter case kept."""
    return _inflect_last_word(inflection.singularize, name)


def _camel(name: str) -> str:
    parts = words(name)
    return "".join(parts[:1] + [part.capitalize() for part in parts[1:]])


_CASES: dict[str, Callable[[str], str]] = {
    "as_is": str,
    "lower": str.lower,
    "upper": str.upper,
    "snake": lambda name: "_".join(words(name)),
    "screaming": lambda name: "_".join(words(name)).upper(),
    "kebab": lambda name: "-".join(words(name)),
    "camel": _camel,
    "pascal": lambda name: "".join(map(str.capitalize, words(name))),
    "title": lambda name: " ".join(map(str.capitalize, words(name))),
}


def _then(number: Callable[[str], str], case: Callable[[str], str]) -> Callable[[str], str]:
    return lambda name: case(number(name))


# Plainest first: the cases, then `plural_snake`, `singular_pascal` and the rest.
FORMS: dict[str, Callable[[str], str]] = _CASES | {
    f"{number.__name__}_{label}": _then(number, case)
    for number in (plural, singular)
    for label, case in _CASES.items()
}
