"""Merges the signatures of the nearest runs into the one most likely for the work's flags."""

from collections import Counter, defaultdict
from functools import lru_cache

from wellworn.core.canonical import Json
from wellworn.core.naming import words
from wellworn.core.scaffold.ordering import merged_order
from wellworn.core.scaffold.voters import Voters
from wellworn.core.scaffold.voting import Vote
from wellworn.core.signature.names import UNKNOWN
from wellworn.core.signature.scope import starred

_KEEP = 0.35
"""The chance above which a declaration is shown."""
_NESTED = ("files", "exports", "localTypes", "members", "parameters")
_LISTED = ("imports", "routes", "decorators")

Variants = list[tuple[int, Json]]
"""The versions of one part of a signature, with each run's index among the voters, nearest first."""

_starred = lru_cache(maxsize=2**14)(starred)


def shared_signature(voters: Voters) -> Json:
    """The merged signature in the format of `Signature.describe`, or None if no voter has a signature."""
    signed = [(run, example) for run, example in enumerate(voters.examples) if example.signature.files]
    if not signed:
        return None
    contents = [example.signature.members for _, example in signed]
    merger = _Merger(Vote(voters.spec, voters.specs, voters.weights, contents))
    return merger.merge([(run, example.described) for run, example in signed], 1.0)


class _Merger:
    def __init__(self, vote: Vote) -> None:
        self._vote = vote

    def merge(self, variants: Variants, chance: float) -> Json:
        first = variants[0][1]
        if all(variant == first for _, variant in variants):
            return first
        merged = {}
        among = sum(1 << run for run, _ in variants)
        for field in dict.fromkeys(field for _, variant in variants for field in variant):
            if field in _NESTED or field in _LISTED:
                lists = [(run, variant.get(field, [])) for run, variant in variants]
                value = self._shared(field, lists, among, chance)
            else:
                value = self._most_usual([(run, variant.get(field)) for run, variant in variants], among)
            if value:
                merged[field] = value
        return merged

    def _most_usual(self, values: Variants, among: int) -> Json:
        holders, forms = defaultdict[str, int](int), dict[str, Json]()
        for run, value in values:
            key = _starred(value) if isinstance(value, str) else str(value)
            holders[key] |= 1 << run
            if key not in forms or str(value).count(UNKNOWN) < str(forms[key]).count(UNKNOWN):
                forms[key] = value
        return forms[max(holders, key=lambda key: round(self._vote.chance(holders[key], among), 9))]

    def _shared(self, field: str, lists: Variants, among: int, parent: float) -> list[Json]:
        groups, places, orders = defaultdict[str, Variants](list), defaultdict[str, float](float), []
        for run, entries in lists:
            orders.append(keys := _keys(field, entries))
            for position, (key, entry) in enumerate(zip(keys, entries, strict=True)):
                groups[key].append((run, entry))
                places[key] += (position + 0.5) / len(entries)
        chances = {}
        for key, group in groups.items():
            holders = sum(1 << run for run, _ in group)
            chances[key] = parent * (1.0 if holders == among else self._vote.presence(holders, among))
        kept = [key for key in groups if chances[key] > _KEEP]
        if not kept and field in ("files", "exports") and groups:
            kept = [max(chances, key=chances.__getitem__)]
            chances[kept[0]] = 1.0
        order = merged_order({key: places[key] / len(groups[key]) for key in kept}, orders)
        if field in _LISTED:
            return [groups[key][0][1] for key in order]
        return [self.merge(groups[key], min(parent, chances[key] ** 0.5)) for key in order]


def _keys(field: str, entries: list[Json]) -> list[str]:
    """For each entry, a key that identifies the same entry in another signature."""
    if field == "files" and len(entries) == 1:
        return [entries[0]["language"]]
    keys = [
        _starred(entry)
        if isinstance(entry, str)
        else _declaration_key(field, entry.get("kind"), entry.get("name"))
        for entry in entries
    ]
    if len(set(keys)) < len(keys):
        seen = Counter[str]()
        for position, key in enumerate(keys):
            keys[position] += f"#{seen[key]}" * bool(seen[key])
            seen[key] += 1
    return keys


@lru_cache(maxsize=2**14)
def _declaration_key(field: str, kind: str | None, name: str | None) -> str:
    key = starred(f"{kind} {name}")
    # Sibling classes agree best on the last word.
    return f"class {words(key)[-1]}" if field == "exports" and kind == "class" else key
