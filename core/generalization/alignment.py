"""Aligns the units of many texts into columns, preferring columns whose presence has a simple condition."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from wellworn.core.generalization.blocks import RepeatBlocks, Unit, UnitShape, unit_shape
from wellworn.core.generalization.conditions import ConditionTable, SearchBudget

UnitOrRepeat = Unit | RepeatBlocks
_LOOKAHEAD = 4
_MOST_CHOICES = 8
_MOST_COMPARED = 40
_LEAST_SIMILARITY = 0.4


def _unit_kinds(
    texts: dict[int, list[UnitOrRepeat]], budget: SearchBudget, *, exact: bool
) -> dict[UnitShape, UnitShape]:
    """Units are variants of one kind if they are similar, and no text has both."""
    rows: dict[UnitShape, int] = defaultdict(int)
    for row, entries in texts.items():
        for entry in entries:
            if not isinstance(entry, RepeatBlocks):
                rows[unit_shape(entry)] |= 1 << row
    if exact:
        return {each: each for each in rows}
    kinds: dict[UnitShape, UnitShape] = {}
    taken: dict[UnitShape, int] = {}
    by_start: dict[UnitShape, list[UnitShape]] = defaultdict(list)
    for each in sorted(rows, key=lambda each: -rows[each].bit_count()):
        indent = each[:1] if each and isinstance(each[0], str) and each[0].isspace() else ()
        known = by_start[indent]
        free = [kind for kind in known if not taken[kind] & rows[each]][:_MOST_COMPARED]
        budget.spend(len(known) // 4 + 4 * len(free))
        best = max(free, key=lambda kind: _similarity(kind, each), default=None)
        if best is None or _similarity(best, each) < _LEAST_SIMILARITY:
            known.append(best := each)
        kinds[each] = best
        taken[best] = taken.get(best, 0) | rows[each]
    return kinds


def _similarity(first: UnitShape, second: UnitShape) -> float:
    """A score from 0 to 1, based on shared tokens, the opening tokens and the first copied path."""
    ours, theirs = ([t for t in each if not (isinstance(t, str) and t.isspace())] for each in (first, second))
    if not (ours and theirs):
        return 0.0
    copied = [next((token for token in each if not isinstance(token, str)), None) for each in (ours, theirs)]
    overlap = len(set(ours) & set(theirs)) / len(set(ours) | set(theirs))
    if copied[0] != copied[1]:
        return 0.6 * overlap + 0.3 * (ours[:3] == theirs[:3])
    return (
        0.6 * overlap + 0.2 * (ours[0] == theirs[0]) + 0.2 * (copied[0] is not None or ours[:2] == theirs[:2])
    )


def _repeat_kinds(texts: dict[int, list[UnitOrRepeat]]) -> dict[UnitShape, UnitShape]:
    """Repeats are of one kind if any of their units begin alike."""
    groups: list[set[UnitShape]] = []
    for entries in texts.values():
        for leads in (entry.leads for entry in entries if isinstance(entry, RepeatBlocks)):
            joined = leads.union(*(group for group in groups if group & leads))
            groups = [*(group for group in groups if not group & leads), joined]
    return {lead: ("", str(number), "") for number, group in enumerate(groups) for lead in group}


def columns(
    texts: dict[int, list[UnitOrRepeat]], table: ConditionTable, budget: SearchBudget, *, exact: bool
) -> Iterator[dict[int, UnitOrRepeat]]:
    """Each column's entries by row, in order. With `exact`, only equal units share a column."""
    units, runs = _unit_kinds(texts, budget, exact=exact), _repeat_kinds(texts)
    numbers: dict[Hashable, int] = {}
    kinds = {
        row: [
            numbers.setdefault(
                runs[next(iter(entry.leads))]
                if isinstance(entry, RepeatBlocks)
                else units[unit_shape(entry)],
                len(numbers),
            )
            for entry in entries
        ]
        for row, entries in texts.items()
    }
    names = [repr(kind) for kind in numbers]
    among = sum(1 << row for row in texts)
    waiting = Counter(kind for row in kinds.values() for kind in row)
    done = dict.fromkeys(texts, 0)
    heads: dict[int, list[int]] = defaultdict(list)
    for row in filter(kinds.get, kinds):
        heads[kinds[row][0]].append(row)
    previous = 0
    while heads:
        budget.spend(len(heads))
        # A kind that occurs later in no text can be emitted now. Taking the least name keeps sorted lists sorted.
        if ready := [kind for kind, rows in heads.items() if len(rows) in (waiting[kind], len(texts))]:
            kind = min(ready, key=names.__getitem__)
            rows = heads[kind]
        else:
            choices = [
                (kind, group)
                for kind in sorted(heads, key=lambda kind: waiting[kind] / len(heads[kind]))[:_MOST_CHOICES]
                for group in _groups(
                    {row: kinds[row][done[row] : done[row] + _LOOKAHEAD] for row in heads[kind]}
                )
            ]
            budget.spend(sum(map(len, heads.values())))
            costs = []
            for kind, group in choices:
                wanted = sum(1 << row for row in group)
                condition = table.condition(wanted, among)
                behind = 1 - len(group) / waiting[kind]
                costs.append(
                    (condition.cost + behind - 0.3 * (wanted == previous) + (not condition.exact))
                    / len(group) ** 0.1
                )
            kind, rows = choices[costs.index(min(costs))]
        yield {row: texts[row][done[row]] for row in rows}
        budget.spend(len(rows))
        previous = sum(1 << row for row in rows)
        waiting[kind] -= len(rows)
        if rest := [row for row in heads.pop(kind) if not previous >> row & 1]:
            heads[kind] = rest
        for row in rows:
            done[row] += 1
            if done[row] < len(kinds[row]):
                heads[kinds[row][done[row]]].append(row)


def _groups(upcoming: dict[int, list[int]]) -> list[list[int]]:
    """Row groups to try as a column: all rows, and the largest subsets whose next units agree.

    Subsets matter because one unit, such as a blank line, can begin several different parts.
    """
    found: dict[tuple[int, ...], None] = {}
    for length in range(1, _LOOKAHEAD + 1):
        groups = defaultdict(list)
        for row, kinds in upcoming.items():
            groups[tuple(kinds[:length])].append(row)
        found |= dict.fromkeys(map(tuple, sorted(groups.values(), key=len, reverse=True)[:3]))
    return list(map(list, found))
