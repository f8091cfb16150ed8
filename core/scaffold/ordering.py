"""One order for members that come from several lists."""

from collections.abc import Mapping, Sequence


def merged_order(places: Mapping[str, float], orders: Sequence[Sequence[str]]) -> list[str]:
    """The keys of `places`, as in the order that holds most of them, each other key between its own neighbours.

    `places` gives a key's usual relative position, which decides where the neighbours leave a choice.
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
