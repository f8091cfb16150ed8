"""Finds and renames the JSON keys that a pattern contains in its paths, shapes and placeholders.

A key may be private data, as `alice` is in `{"scores": {"alice": 3}}`, and looks like any field name.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from wellworn.core.canonical import Json
from wellworn.core.patterns.input_paths import keys_of, names_of, path_of

Rename = Callable[[str], str]

HIDDEN = "*"
# Never renamed: Wellworn's own keys in shapes, flows and paths, and small list indexes.
_RESERVED_KEYS = {
    *("chain", "shape", "constants", "flow", "in", "out", "op", "primitive", "args", "result", "steps"),
    *("input", "output", "text", "spans", "conventions", "dependencies", "files", "path", "content"),
    *("length", "@key", HIDDEN, *map(str, range(100))),
}
_NAME_IN_HOLE = re.compile(r"[^⟦⟧.,\s]+")
_INPUT_PATH = re.compile(r'(\$\{input|"each":"input)([.\[][^|}"]*)')
_NAME_IN_INPUT_PATH = re.compile(r"[^.\[\]]+")


def keys_in(*values: Json) -> set[str]:
    """Every key in these values, at any depth."""
    keys: set[str] = set()
    waiting = list(values)
    while waiting:
        value = waiting.pop()
        if type(value) is dict:
            keys.update(value)
            waiting += value.values()
        elif type(value) is list:
            waiting += value
    return keys


def _renamed(name: str, rename: Rename) -> str:
    return name if name in _RESERVED_KEYS else rename(name)


def _substitute(names: re.Pattern[str], text: str, rename: Rename) -> str:
    return names.sub(lambda name: _renamed(name[0], rename), text)


@lru_cache(maxsize=4096)
def names_in_path(path: str) -> frozenset[str]:
    return frozenset(name for step in keys_of(path) for name in names_of(step))


def rename_in_path(path: str, rename: Rename) -> str:
    """Rename the keys in a constraint's path, such as `metadata.scores.alice`."""
    for name in names_in_path(path):
        if _renamed(name, rename) != name:
            return path_of(
                [tuple(_renamed(each, rename) for each in names_of(step)) for step in keys_of(path)]
            )
    return path


def rename_in_shape(shape: Json, rename: Rename) -> Json:
    """Rename a shape's keys and the paths in its holes, such as `⟦input.name⟧`. Hidden keys are numbered."""
    if type(shape) is list:
        return [rename_in_shape(item, rename) for item in shape]
    if type(shape) is not dict:
        is_hole = type(shape) is str and shape.startswith("⟦")
        return _substitute(_NAME_IN_HOLE, shape, rename) if is_hole else shape
    renamed = {}
    for number, (key, item) in enumerate(shape.items(), 1):
        name = _renamed(key, rename)
        renamed[f"{HIDDEN}{number}" if name == HIDDEN else name] = rename_in_shape(item, rename)
    return renamed


def names_in_shape(shape: Json) -> set[str]:
    names: set[str] = set()

    def note(name: str) -> str:
        names.add(name)
        return name

    rename_in_shape(shape, note)
    return names


def rename_in_signature(stored: str, rename: Rename) -> str:
    """Rename the keys in the placeholders and `each` paths of a code signature's JSON."""
    return _INPUT_PATH.sub(lambda path: path[1] + _substitute(_NAME_IN_INPUT_PATH, path[2], rename), stored)
