"""A request's structured values as a flat, bounded map, by which requests are compared."""

from collections import defaultdict
from contextlib import suppress
from datetime import date
from itertools import combinations

from wellworn.core.canonical import Json, digest
from wellworn.core.hashing import is_map

Fields = dict[str, str | float]
"""By path: a number, or a digest of anything else. The items of a list share one path."""

LAST_STEP = "last step"
MOST_FIELDS = 64
_MOST_COMPARED = 4
_LONGEST_PATH = 120
_WEEKEND = " (is a weekend)"
_EXACT = 2**53


def _value(values: list[Json]) -> str | float:
    if len(values) == 1 and type(values[0]) in (int, float) and abs(values[0]) < _EXACT:
        return float(values[0])
    return digest(values if len(values) == 1 else sorted({digest(value) for value in values}), size=6)


def _day(value: Json) -> date | None:
    if type(value) is str and value[4:8:3] == "--":
        with suppress(ValueError):
            return date.fromisoformat(value[:10])
    return None


def is_derived(path: str) -> bool:
    """Whether the field only states something about other fields."""
    return path.endswith(_WEEKEND) or " > " in path


def fields_of(roots: dict[str, Json], prose: list[str], overflow: str = "other values") -> Fields:
    """The outermost values first; the field `overflow` stands for all that did not fit. Sentences go to `prose`."""
    fields: Fields = {}
    waiting: list[tuple[str, list[Json]]] = [
        (name, [value]) for name, value in roots.items() if value is not None
    ]
    for place, (path, values) in enumerate(waiting):
        if len(fields) >= MOST_FIELDS:
            fields[overflow] = digest(waiting[place:], size=6)
            break
        children: dict[str, list[Json]] = defaultdict(list)
        plain = []
        for value in values:
            if type(value) is dict and value:
                mapped = is_map(value)
                for key in sorted(value):
                    children["*" if mapped else key].append(value[key])
                children.update({"keys": [sorted(value)]} if mapped else {})
            elif type(value) is list and value:
                children["*"] += value
            else:
                plain.append(value)
        if plain:
            name = path if len(path) <= _LONGEST_PATH else path[:_LONGEST_PATH] + digest(path, size=4)
            fields[name] = _value(plain)
            if (day := _day(plain[0])) is not None:
                fields[name + _WEEKEND] = str(day.weekday() > 4)
            prose += [value for value in plain if type(value) is str and value.count(" ") > 1]
        if "*" in children:
            fields[f"{path[:_LONGEST_PATH]} (length)"] = float(len(children["*"]))
        waiting += [(f"{path}.{key}", items) for key, items in children.items()]
    return fields


def comparisons(fields: Fields) -> Fields:
    """Which of each two numbers is the larger, since an answer may turn on an amount over a balance."""
    numbers = [path for path, value in fields.items() if type(value) is float and not path.endswith(")")]
    return {
        f"{first} > {second}": str(float(fields[first]) > float(fields[second]))
        for first, second in combinations(sorted(numbers[:_MOST_COMPARED]), 2)
    }
