"""Which of a declaration's members mirror a list in the work."""

from collections import Counter, defaultdict
from dataclasses import replace

from wellworn.core.signature.names import Match, Names, fold
from wellworn.core.signature.symbols import Symbol

# These mirror a list even when they cover little of it: a form may show three fields of twenty.
BY_NAME = ("field", "keyword", "case")
_ACCESSORS = ("get", "set", "is", "has", "with")


def mirrors(symbols: list[Symbol], names: Names) -> dict[int, Match]:
    """By position, the symbols that are one of many, each with the list's item in its name."""
    items = {index: item for index, symbol in enumerate(symbols) if (item := _item(symbol, names))}
    votes = Counter(path for item in items.values() for path in item.paths)
    groups: dict[tuple[str, str, str, str], dict[int, Match]] = defaultdict(dict)
    for index, item in items.items():
        symbol, path = symbols[index], max(item.paths, key=votes.__getitem__)
        before, after = fold(symbol.name[: item.start]), fold(symbol.name[item.end :])
        groups[symbol.kind, path, before, after][index] = replace(item, paths=(path,))

    found: dict[int, Match] = {}
    for (kind, path, before, after), group in groups.items():
        exact = not before and not after
        accessor = before in _ACCESSORS and not after
        meant = exact or accessor or not all(item.common for item in group.values())
        covered = len({symbols[index].name for index in group}) > len(names.lists[path]) / 2
        if meant and (covered or kind in BY_NAME or (accessor and kind == "method")):
            found |= group
    return found


def _item(symbol: Symbol, names: Names) -> Match | None:
    name = symbol.name
    paths = names.lists_with(name)
    if paths and (symbol.kind in (*BY_NAME, "parameter") or not names.path_to(name)):
        return Match(0, len(name), paths)
    if name.startswith("__"):
        return None
    listed = [match for match in names.find(name, by_chance=True) if match.listed]
    return max(listed, key=lambda match: (not match.common, match.end - match.start), default=None)
