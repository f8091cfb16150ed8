"""Finds, in a string, one piece for each item of a list: a line a field, or names between commas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wellworn.core.templates.nodes import Facts, Parts, Spelled, spelled
from wellworn.core.templates.paths import Path, Unfillable, at
from wellworn.core.templates.sources import CopySource, Piece, PossibleCopy

_MOST_PIECES = 80
_MOST_TRIES = 4


@dataclass
class FoundRepeat:
    path: Path
    body: Parts
    between: list[Piece]
    length: int
    """How much of the string it covers."""


def _item_of(reading: CopySource) -> tuple[Path, int, Path] | None:
    """Split a path at its innermost list: the list's path, the index, and the path within the item."""
    path = reading.path
    for depth in reversed(range(1, len(path))):
        index = path[depth]
        if isinstance(index, int) and path[0] != "span" and (path[0], depth) != ("steps", 1):
            return path[:depth], index, path[depth + 1 :]
    return None


def find(
    text: str,
    start: int,
    pieces: Sequence[Piece],
    first: int,
    facts: Facts,
    take: Callable[[PossibleCopy], Parts],
) -> FoundRepeat | None:
    """Find a repeat that begins with a list's first item at `pieces[first]`, which is at offset `start`.

    The text from there to the same value of the second item is one period: the repeated body and its
    separator.
    """
    opening = pieces[first]
    assert isinstance(opening, PossibleCopy)
    tries = 0
    for path, _, within in dict.fromkeys(i for r in opening.readings if (i := _item_of(r)) and i[1] == 0):
        second = (*path, 1, *within)
        for end in range(first + 2, min(first + _MOST_PIECES, len(pieces))):
            piece = pieces[end]
            if isinstance(piece, PossibleCopy) and any(reading.path == second for reading in piece.readings):
                if repeat := _verify(text, start, pieces[first:end], path, facts, take):
                    return repeat
                if (tries := tries + 1) == _MOST_TRIES:
                    return None
    return None


def _verify(
    text: str,
    start: int,
    period: Sequence[Piece],
    path: Path,
    facts: Facts,
    take: Callable[[PossibleCopy], Parts],
) -> FoundRepeat | None:
    own = (*path, 0)
    # For each piece, the sources consistent with every item so far. None means that the piece is literal text.
    options: list[list[CopySource | None]] = [
        [*(CopySource(r.path[len(own) :], r.form) for r in piece.readings if r.path[: len(own)] == own), None]
        if isinstance(piece, PossibleCopy)
        else [None]
        for piece in period
    ]
    items, position = at(facts, path), start
    for number, item in enumerate(items):
        last = max((n for n, kept in enumerate(options) if kept[0]), default=-1)
        for n, piece in enumerate(period[: last + 1] if number == len(items) - 1 else period):
            written = [(_written(option, item, piece), option) for option in options[n]]
            fitting = [
                (spelling, option)
                for spelling, option in written
                if spelling is not None and text.startswith(spelling, position)
            ]
            if not fitting:
                return None
            longest = max(len(spelling) for spelling, _ in fitting)
            options[n] = [option for spelling, option in fitting if len(spelling) == longest]
            position += longest
    if last < 0 or not options[0][0] or not options[last][0]:
        return None
    body: Parts = []
    for piece, (option, *_) in zip(period[: last + 1], options, strict=False):
        if option:
            body.append(Spelled(("item", *option.path), option.form))
        else:
            body += take(_outside(piece, path)) if isinstance(piece, PossibleCopy) else [piece]
    between = [
        _outside(piece, path) if isinstance(piece, PossibleCopy) else piece for piece in period[last + 1 :]
    ]
    return FoundRepeat(path, body, between, position - start)


def _written(option: CopySource | None, item: object, piece: Piece) -> str | None:
    if option is None:
        return piece if isinstance(piece, str) else piece.text
    try:
        return spelled(at(item, option.path), option.form)
    except Unfillable:
        return None


def _outside(found: PossibleCopy, path: Path) -> PossibleCopy:
    """Drop the sources inside the list. Text that is the same for every item may still copy a value outside it."""
    return PossibleCopy(
        found.text, [reading for reading in found.readings if reading.path[: len(path)] != path]
    )
