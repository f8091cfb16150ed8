"""The structural delta between signatures, and an index that finds the near ones without a scan."""

from array import array
from collections.abc import Collection, Iterable

import numpy as np

# Posting lists to read beyond the minimum. Each raises the overlap that an entry needs to be compared.
_EXTRA_PROBES = 3
_NO_MEMBERS = 0


def delta(a: Iterable[object], b: Iterable[object]) -> float:
    """The Jaccard distance between two sets of members."""
    ours, theirs = set(a), set(b)
    return _distance(len(ours & theirs), len(ours), len(theirs))


def _distance(shared: int, ours: int, theirs: int) -> float:
    # One division, so that 3/20 is the very float that 0.15 is.
    either = ours + theirs - shared
    return (either - shared) / either if either else 0.0


def _hashes(members: Iterable[str]) -> set[int]:
    """The index stores only these 64-bit hashes, not the strings. They are valid within one process."""
    return set(map(hash, members)) or {_NO_MEMBERS}


class MemberIndex:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._entries: list[tuple[str, array[int]] | None] = []
        # Most members belong to one pattern, and a bare number is a third of an array's size.
        self._holders: dict[int, int | array[int]] = {}

    def __len__(self) -> int:
        return len(self._numbers)

    def put(self, id: str, members: Iterable[str]) -> None:
        hashes = array("q", sorted(_hashes(members)))
        if id not in self._numbers or self._entries[self._numbers[id]] != (id, hashes):
            self.remove(id)
            self._append(id, hashes)

    def remove(self, id: str) -> None:
        if (number := self._numbers.pop(id, None)) is None:
            return
        self._entries[number] = None
        if len(self._entries) > 2 * len(self._numbers):
            remaining = list(filter(None, self._entries))
            self._entries, self._holders = [], {}
            for entry in remaining:
                self._append(*entry)

    def within(self, members: Iterable[str], threshold: float) -> list[tuple[float, str]]:
        """The delta and id of each entry that shares a member and is within `threshold`, nearest first."""
        hashes = _hashes(members)
        # A near entry lacks at most `slack` of the members, so it holds one of the `slack + 1` rarest.
        slack = int(threshold * len(hashes) + 1e-9)
        rarest = sorted(map(self._holding, hashes), key=len)[: slack + 1 + _EXTRA_PROBES]
        affordable = 8 * sum(map(len, rarest[: slack + 1]))
        probes = [holders for holders in rarest if len(holders) <= affordable]
        numbers, hits = np.unique(
            np.concatenate([np.asarray(p, np.uint32) for p in probes]), return_counts=True
        )
        near = []
        for number in numbers[hits >= len(probes) - slack].tolist():
            if entry := self._entries[number]:
                id, theirs = entry
                distance = _distance(len(hashes.intersection(theirs)), len(hashes), len(theirs))
                if distance <= threshold:
                    near.append((distance, id))
        return sorted(near)

    def _holding(self, member: int) -> Collection[int]:
        holders = self._holders.get(member, ())
        return (holders,) if isinstance(holders, int) else holders

    def _append(self, id: str, hashes: "array[int]") -> None:
        number = self._numbers[id] = len(self._entries)
        self._entries.append((id, hashes))
        for member in hashes:
            holders = self._holders.setdefault(member, number)
            if not isinstance(holders, int):
                holders.append(number)
            elif holders != number:
                self._holders[member] = array("I", (holders, number))
