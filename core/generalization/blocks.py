"""Groups the units of a text (lines, list elements or tokens) into repeats, one block for each list item."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from wellworn.core.generalization.copies import CopyToken, Token
from wellworn.core.generalization.spec import generic_path
from wellworn.core.templates.paths import Path

Unit = list[Token]
UnitShape = tuple[str | Path, ...]
"""A unit with each copy replaced by its generic path (list indexes replaced by None)."""

_INNER_SHARE = 0.4


@dataclass
class RepeatBlocks:
    """One occurrence of a repeat in one text: a block of units for each list item."""

    path: Path
    blocks: dict[Path, list[Unit]]
    """By item, in the order of the text."""
    leads: set[UnitShape]


class _Anchor(NamedTuple):
    """A unit that copies from one item."""

    place: int
    item: Path
    lead: UnitShape


def unit_shape(unit: Unit) -> UnitShape:
    return tuple(token if isinstance(token, str) else token.path for token in unit)


def item_within(token: Token, scope: Path) -> Path | None:
    """The item that a token copies from, of a list that lies directly within the scope."""
    if isinstance(token, CopyToken) and token.source[: len(scope)] == scope:
        for depth in range(len(scope), len(token.source)):
            if type(token.source[depth]) is int:
                return token.source[: depth + 1]
    return None


def _is_blank(unit: Unit) -> bool:
    return all(isinstance(token, str) and token.isspace() for token in unit)


def _anchors(texts: list[list[Unit]], scopes: list[Path]) -> list[list[_Anchor]]:
    """For each text, the units that copy from exactly one list item.

    A unit is skipped if units that begin the same way often copy from several items: it is then an inline
    list that happens to have one item.
    """
    found: list[list[_Anchor]] = []
    several: Counter[UnitShape] = Counter()
    single: Counter[UnitShape] = Counter()
    for units, scope in zip(texts, scopes, strict=True):
        found.append(own := [])
        for place, unit in enumerate(units):
            items = [(at, item) for at, token in enumerate(unit) if (item := item_within(token, scope))]
            if items:
                lead = unit_shape(unit[: items[0][0] + 1])
                if all(item == items[0][1] for _, item in items):
                    own.append(_Anchor(place, items[0][1], lead))
                else:
                    several[lead] += 1
        single.update(anchor.lead for anchor in own)
    return [[a for a in own if 8 * several[a.lead] < single[a.lead]] for own in found]


class _Grouping:
    """Learns from all the texts which units without a copy belong to an item, and on which side of it."""

    def __init__(self, texts: list[list[Unit]], anchors: list[list[_Anchor]]) -> None:
        self._texts, self._anchors = texts, anchors
        self._shapes = [[unit_shape(unit) for unit in units] for units in texts]
        self._restarts: Counter[UnitShape] = Counter()
        self._steps: Counter[tuple[UnitShape, bool]] = Counter()
        inside: Counter[UnitShape] = Counter()
        total: Counter[UnitShape] = Counter()
        once: Counter[UnitShape] = Counter()
        longer = 0
        cycles: dict[UnitShape, list[UnitShape]] = {}
        for shapes, own in zip(self._shapes, anchors, strict=True):
            if len({anchor.item for anchor in own}) < 2:
                continue
            total.update(shapes)
            once.update(set(shapes))
            longer += 1
            seen, starts = {own[0].item}, {own[0].lead[:2]}
            for before, after in pairwise(own):
                restart = self._restarts_list(before, after, seen)
                transition = self._transition(shapes, before, after)
                seen = {after.item} if restart else seen | {after.item}
                if restart:
                    self._restarts[transition] += 1
                else:
                    self._steps[transition, before.item == after.item] += 1
                    inside.update(between := shapes[before.place + 1 : after.place])
                    if before.item != after.item and after.lead[:2] in starts:
                        cycles[transition] = between
                starts = {after.lead[:2], *(starts if before.item == after.item else ())}
        self._inner = {each for each, count in inside.items() if count >= _INNER_SHARE * total[each]}
        # A unit such as a closing brace may be rare between items overall, yet always separate those of one repeat.
        for transition, between in cycles.items():
            self._inner.update(
                between if self._steps[transition, False] > 1 + 4 * self._restarts[transition] else ()
            )
        # A unit that occurs exactly once in most texts belongs to the file, not to an item.
        self._inner -= {each for each, count in once.items() if count == total[each] > max(3, 0.6 * longer)}
        self._outer = total.keys() - self._inner if total else {s for each in self._shapes for s in each}
        self._runs = [list(self._split(number)) for number in range(len(texts))]
        self._leading: Counter[UnitShape] = Counter()
        for number, runs in enumerate(self._runs):
            for run in runs:
                for start, step in ((run[0].place, -1), (run[-1].place, 1)):
                    for place in self._edge(number, start, step):
                        self._leading[self._shapes[number][place]] -= step

    @staticmethod
    def _restarts_list(before: _Anchor, after: _Anchor, seen: set[Path]) -> bool:
        return before.item[:-1] != after.item[:-1] or (after.item != before.item and after.item in seen)

    @staticmethod
    def _transition(shapes: list[UnitShape], before: _Anchor, after: _Anchor) -> UnitShape:
        """A key for the transition between two anchors: how each begins, and the units between them."""
        between = (token for each in shapes[before.place + 1 : after.place] for token in (*each[:2], "\n"))
        return *before.lead[:2], "\n", *between, *after.lead[:2]

    def _usually_restarts(self, shapes: list[UnitShape], before: _Anchor, after: _Anchor) -> bool:
        transition = self._transition(shapes, before, after)
        return self._restarts[transition] > self._steps[transition, before.item == after.item]

    def _split(self, number: int) -> Iterator[list[_Anchor]]:
        units, shapes = self._texts[number], self._shapes[number]
        run: list[_Anchor] = []
        seen: set[Path] = set()
        for anchor in self._anchors[number]:
            if run and (
                self._restarts_list(run[-1], anchor, seen)
                or self._usually_restarts(shapes, run[-1], anchor)
                or any(
                    shapes[place] in self._outer and not _is_blank(units[place])
                    for place in range(run[-1].place + 1, anchor.place)
                )
            ):
                yield run
                run, seen = [], set()
            run.append(anchor)
            seen.add(anchor.item)
        if run:
            yield run

    def _edge(self, number: int, start: int, step: int) -> Iterator[int]:
        """The places next to a run whose units also occur between items, up to a blank one."""
        shapes, place = self._shapes[number], start + step
        while 0 <= place < len(shapes) and shapes[place] in self._inner:
            if _is_blank(self._texts[number][place]):
                return
            yield place
            place += step

    def _reach(self, number: int, start: int, step: int, limit: int) -> int:
        for place in self._edge(number, start, step):
            if (place - limit) * step >= 0 or self._leading[self._shapes[number][place]] * step > 0:
                break
            start = place
        return start

    def _cut(self, number: int, before: int, after: int) -> int:
        """Where the next item's block begins."""
        best, score, best_score = before + 1, 0, 0
        for place in range(before + 1, after):
            leading = self._leading[self._shapes[number][place]]
            score += (leading < 0) - (leading > 0)
            if score > best_score:
                best, best_score = place + 1, score
        return best

    def grouped(self, number: int) -> list[Unit | RepeatBlocks]:
        units, runs, done = self._texts[number], self._runs[number], 0
        result: list[Unit | RepeatBlocks] = []
        for run, following in zip(runs, [*runs[1:], None], strict=False):
            start = self._reach(number, run[0].place, -1, done - 1)
            result += units[done:start]
            done = self._reach(number, run[-1].place, 1, following[0].place if following else len(units)) + 1
            blocks = {}
            for before, after in pairwise(run):
                if before.item != after.item:
                    cut = self._cut(number, before.place, after.place)
                    blocks[before.item], start = units[start:cut], cut
            blocks[run[-1].item] = units[start:done]
            result.append(
                RepeatBlocks(generic_path(run[0].item[:-1]), blocks, {anchor.lead for anchor in run})
            )
        return result + units[done:]


def group_repeats(texts: list[list[Unit]], scopes: list[Path]) -> list[list[Unit | RepeatBlocks]]:
    anchors = _anchors(texts, scopes)
    if not any(anchors):
        return [list(units) for units in texts]
    grouping = _Grouping(texts, anchors)
    return [grouping.grouped(number) for number in range(len(texts))]
