"""Paths into JSON values, and values with some paths left out."""

from collections.abc import Iterable, Iterator
from heapq import nsmallest
from operator import itemgetter

from wellworn.core.canonical import Json, canonical

Path = tuple[str | int | None, ...]
"""Keys and indexes. None stands for every item of a list, or every key."""

PathTree = dict[Json, Json]
"""Paths as a tree, in which True ends a path."""

_MOST_VALUES = 20_000
_MOST_ITEMS = 5_000


class Unfillable(Exception):
    """The work has no value, or none of the right kind, for a hole."""


def at(value: Json, path: Iterable[Json]) -> Json:
    for part in path:
        if type(value) is not (list if type(part) is int else dict):
            raise Unfillable
        try:
            value = value[part]
        except LookupError:
            raise Unfillable from None
    return value


def descend(value: Json, path: Path = ()) -> Iterator[tuple[Path, Json]]:
    """The value and all within it, parents first. Keys come sorted, so their order never matters."""
    yield path, value
    if type(value) is dict:
        for key in sorted(value):
            yield from descend(value[key], (*path, key))
    elif type(value) is list:
        for index, item in enumerate(value):
            yield from descend(item, (*path, index))


def outermost(value: Json, path: Path = ()) -> list[tuple[Path, Json]]:
    """As `descend`, but of a large value only the outermost values, and the first of each list or object."""
    found = [(path, value)]
    for where, item in found:
        room = min(_MOST_ITEMS, _MOST_VALUES - len(found))
        if type(item) is dict:
            found += [((*where, key), item[key]) for key in nsmallest(room, item)]
        elif type(item) is list:
            found += [((*where, index), child) for index, child in enumerate(item[:room])]
    return sorted(found, key=itemgetter(0))


def leaves(value: Json, path: Path = ()) -> Iterator[tuple[Path, Json]]:
    return (
        (where, item) for where, item in descend(value, path) if not item or type(item) not in (dict, list)
    )


def named(path: Iterable[Json]) -> str:
    return ".".join("*" if part is None else str(part) for part in path)


def path_tree(paths: Iterable[Path]) -> PathTree:
    root: PathTree = {}
    for path in sorted(paths, key=len):
        node: Json = root
        for part in path[:-1]:
            if (node := node.setdefault(part, {})) is True:
                break
        else:
            node[path[-1]] = True
    return root


def blanked(value: Json, cut: PathTree | bool | None) -> Json:
    """The value with null at each copied path. A repeated list keeps only its distinct blanked items."""
    if not isinstance(cut, dict):
        return None if cut else value
    if type(value) is dict:
        return {key: blanked(item, cut[key]) if key in cut else item for key, item in value.items()}
    if type(value) is not list:
        return value
    if None not in cut:
        return [blanked(item, cut.get(index)) for index, item in enumerate(value)]
    distinct = {canonical(rest): rest for rest in (blanked(item, cut[None]) for item in value)}
    return [distinct[spelled] for spelled in sorted(distinct)]


def dropped(value: Json, cut: PathTree | None, removed: list[Json]) -> Json:
    """The value without the paths that policy ignores, whose values are added to `removed`."""
    if not cut or type(value) not in (dict, list):
        return value
    kept = {}
    for key, item in value.items() if type(value) is dict else enumerate(value):
        rules = [rule for rule in (cut.get(str(key)), cut.get(None)) if rule]
        if True in rules:
            removed.append(item)
            continue
        for rule in rules:
            item = dropped(item, rule, removed)
        kept[key] = item
    return kept if type(value) is dict else list(kept.values())
