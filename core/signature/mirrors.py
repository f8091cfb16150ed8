"""Collapses the symbols that mirror a list in the input (one symbol per item) into one repeated member."""

from collections import Counter, defaultdict
from dataclasses import replace

from wellworn.core.naming import words
from wellworn.core.signature.names import NameMatch, WorkNames, fold
from wellworn.core.signature.symbols import Symbol
from wellworn.core.signature.vocabulary import GRAMMAR

# These need not cover a list to mirror it: a form may show three fields of twenty.
BY_NAME = ("field", "keyword", "case")
_ACCESSORS = ("get", "set", "is", "has", "with")
_CALLABLE = ("function", "method")


def collapse(symbols: list[Symbol], names: WorkNames) -> list[tuple[Symbol, NameMatch | None]]:
    """The symbols in order, each mirroring group replaced by one symbol and the item matched in its name."""
    kept: dict[int, tuple[Symbol, NameMatch | None]] = {i: (symbol, None) for i, symbol in enumerate(symbols)}
    for group in _groups(symbols, names):
        # The longest name shows the letter case best: `ID` and `id` do not.
        longest = max(group, key=lambda index: group[index].end - group[index].start)
        decorators = [
            d for d in symbols[longest].decorators if all(d in symbols[i].decorators for i in group)
        ]
        first, *others = sorted(group)
        shown = replace(symbols[longest], decorators=decorators)
        if shown.kind in _CALLABLE:
            # An accessor's type is its field's, even where the fields at hand have one type.
            alike = [symbols[index] for index in group if not _is_accessor(symbols[index], group[index])]
            shown.children = [
                p for p in shown.children if alike and all(p in each.children for each in alike)
            ]
            shown.type = shown.type if alike and all(each.type == shown.type for each in alike) else []
        kept[first] = shown, group[longest]
        for index in others:
            del kept[index]
    return list(kept.values())


def _groups(symbols: list[Symbol], names: WorkNames) -> list[dict[int, NameMatch]]:
    items = {index: item for index, symbol in enumerate(symbols) if (item := _item(symbol, names))}
    votes = Counter(path for item in items.values() for path in item.paths)
    alike: dict[tuple[str, str, str, str], dict[int, NameMatch]] = defaultdict(dict)
    for index, item in items.items():
        symbol = symbols[index]
        path = max(item.paths, key=lambda path: (votes[path], -len(names.lists[path])))
        before, after = fold(symbol.name[: item.start]), fold(symbol.name[item.end :])
        by_chance = item.common and (after or before not in ("", *_ACCESSORS))
        if symbol.kind not in BY_NAME:
            alike[symbol.kind, path, before, after][index] = replace(item, paths=(path,))
        elif not by_chance:
            alike[symbol.kind, path, "", ""][index] = replace(item, paths=(path,))

    groups = []
    for (kind, path, before, after), group in alike.items():
        count = len({symbols[index].name for index in group})
        covers = count > len(names.lists[path]) / 2
        accessor = before in _ACCESSORS and not after
        meant = accessor or not (before or after) or not all(item.common for item in group.values())
        if meant and (covers or (count > 1 and (kind in BY_NAME or accessor))):
            if kind in _CALLABLE and not accessor and path.endswith("[]"):
                # `create` and `delete` in a list of operations each have a shape of their own.
                group = {
                    i: item
                    for i, item in group.items()
                    if not _is_verb(symbols[i].name[item.start : item.end])
                }
            groups += [group] if group else []
    return groups


def _is_verb(name: str) -> bool:
    return GRAMMAR.issuperset(words(name))


def _is_accessor(symbol: Symbol, item: NameMatch) -> bool:
    return fold(symbol.name[: item.start]) in _ACCESSORS


def _item(symbol: Symbol, names: WorkNames) -> NameMatch | None:
    name = symbol.name
    paths = names.lists_with(name)
    if paths and (symbol.kind in (*BY_NAME, "parameter") or not names.path_to(name)):
        return NameMatch(0, len(name), paths)
    if name.startswith("__"):
        return None
    listed = [match for match in names.find(name, by_chance=True) if match.listed]
    return max(listed, key=lambda match: (not match.common, match.end - match.start), default=None)
