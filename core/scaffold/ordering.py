"""Merges several orderings of members into one."""

from collections.abc import Mapping, Sequence


def merged_order(places: Mapping[str, float], orders: Sequence[Sequence[str]]) -> list[str]:
    """Order the keys of `places` by the longest of `orders`, inserting other keys between their own neighbours.

    `places` gives each key's average relative position, which breaks ties.
    """
    result: list[str] = []
    for order in sorted(([key for key in order if key in places] for order in orders), key=len, reverse=True):
        if len(result) == len(places):
            break
        positions, start = {key: position for position, key in enumerate(result)}, 0
        if positions.keys() >= set(order):
            continue
        ends, end = {}, len(result)
        for key in reversed(order):
            ends[key] = end = positions.get(key, end)
        inserted: list[tuple[int, int, str]] = []
        for key in dict.fromkeys(order):
            if key in positions:
                start = positions[key] + 1
                continue
            while start < ends[key] and places[result[start]] < places[key]:
                start += 1
            inserted.append((start, 0, key))
        merged = [*inserted, *((position, 1, key) for key, position in positions.items())]
        result = [key for _, _, key in sorted(merged, key=lambda entry: entry[:2])]
    return result
