"""What the values of a hole have looked like: types, ranges, lengths and character classes."""

import re
import unicodedata
from collections.abc import Iterator
from string import ascii_lowercase, ascii_uppercase, digits

from wellworn.core.canonical import Json, digest
from wellworn.core.hashing import is_map

Profile = dict[str, Json]
"""By place within the value and trait: a range as [least, most], character classes, or digests of choices."""

_MOST_TRAITS = 400
# A string within a list that has had no more values than this, such as a field's type, takes no others.
_FEW = 8
_CHOICES = "choices"
_AMOUNTS = (":amount", ":whole number", ":fraction")
_ASCII_CLASSES = str.maketrans(ascii_lowercase + ascii_uppercase + digits, "a" * 26 + "A" * 26 + "0" * 10)
_NUMERIC = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")


def _classes(text: str) -> str:
    """Letters by case and script, digits, and each other character on its own."""
    found = set(text.translate(_ASCII_CLASSES))
    return "".join(sorted(found if text.isascii() else set(map(_class_of, found))))


def _class_of(character: str) -> str:
    if character.isascii() or not character.isalpha():
        return character
    script = unicodedata.name(character, "?").split()[0]
    return chr(0xF0000 + sum(script.encode()))


def amount_of(value: Json) -> float | None:
    """A number, or a string that is one."""
    if type(value) is str and _NUMERIC.fullmatch(value):
        return float(value) if "." in value else int(value)
    return value if type(value) is int or type(value) is float else None


def _traits(value: Json, place: str) -> Iterator[tuple[str, Json]]:
    kind = type(value)
    if kind is str:
        if (amount := amount_of(value)) is not None:
            yield f"{place}:amount", amount
        else:
            yield f"{place}:words", len(value.split())
        yield f"{place}:length", len(value)
        yield f"{place}:characters", _classes(value)
        if place:
            yield f"{place}:{_CHOICES}", [digest(value, size=4)]
    elif kind is int or kind is float:
        yield f"{place}:{'whole number' if value == int(value) else 'fraction'}", value
    elif kind is list:
        yield f"{place}:items", len(value)
        for item in value:
            yield from _traits(item, f"{place}.*")
    elif kind is dict:
        mapped = is_map(value)
        yield f"{place}:{'entries' if mapped else f'keys {sorted(value)}'}", len(value)
        for key, item in value.items():
            yield from _traits(item, f"{place}.{'*' if mapped else key}")
    else:
        yield f"{place}:{value}", 1


def outside(profile: Profile, value: Json, *, any_amount: bool = False) -> str | None:
    """The first trait in which the value differs from all those seen."""
    for trait, figure in _traits(value, ""):
        seen = profile.get(trait)
        if seen is None:
            return "type"
        if type(figure) is list:
            fits = len(seen) > _FEW or figure[0] in seen
        else:
            fits = set(figure) <= set(seen) if type(figure) is str else seen[0] <= figure <= seen[1]
        if not (fits or (any_amount and trait.endswith(_AMOUNTS))):
            return trait.rpartition(":")[2]
    return None


def widened(profile: Profile, value: Json) -> Profile:
    wider = dict(profile)
    for trait, figure in _traits(value, ""):
        seen = wider.get(trait)
        if seen is None:
            if len(wider) < _MOST_TRAITS:
                wider[trait] = figure if type(figure) in (str, list) else [figure, figure]
        elif type(figure) is list:
            wider[trait] = seen if len(seen) > _FEW or figure[0] in seen else seen + figure
        elif type(figure) is str:
            wider[trait] = "".join(sorted({*seen, *figure}))
        else:
            wider[trait] = [min(seen[0], figure), max(seen[1], figure)]
    return wider
