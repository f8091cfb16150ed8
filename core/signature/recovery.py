"""Repairs code that a grammar rejects, by blanking out as little as possible.

Grammars lag behind their languages, so valid code can fail to parse. The tree around an error is unsafe to
read: the parser may mistake local variables or a string's words for declarations. It only guides the cuts.
"""

from collections.abc import Iterable
from itertools import groupby

from tree_sitter import Node

from wellworn.core.signature.cuts import Lines, SourceCut, cuts_for
from wellworn.core.signature.parsing import InvalidSyntax, first_error, syntax_tree

_REPARSES, _SPARE_BYTES, _LEAST_CHARGE = 8, 4 * 2**20, 16 * 2**10


class Recovery:
    """Repairs the files of one run. They share a budget, which keeps the time linear in their size."""

    def __init__(self, size: int) -> None:
        self._budget = _REPARSES * size + _SPARE_BYTES

    def repair(self, invalid: InvalidSyntax) -> tuple[str, list[SourceCut]]:
        """Text that parses, and the cuts that took whole lines. Raises `invalid` if there is no such text."""
        source, root, cut_lines = invalid.source, invalid.root, []
        worked: set[bytes] = set()
        while root.has_error:
            error, lines = first_error(root), Lines(source)
            sizes = cuts_for(error, lines)
            if self._budget < _SPARE_BYTES / 2:  # there are many errors, and a block takes several at once
                costs = {cut: (b"\n" not in lines.text(cut), size) for cut, size in sizes.items()}
            else:
                costs = {cut: (lines.text(cut) not in worked, size) for cut, size in sizes.items()}
            for _, equals in groupby(sorted(costs, key=costs.__getitem__), key=costs.__getitem__):
                if found := self._best(equals, error, lines, invalid):
                    break
            else:
                raise invalid
            cut, root = found
            worked.add(lines.text(cut))
            if lines.starts_line(cut.start) and sizes[cut] > 1:
                cut_lines.append(cut)
            source = cut.apply(source)
        return source.decode(errors="replace"), cut_lines

    def _best(
        self, cuts: Iterable[SourceCut], error: Node, lines: Lines, invalid: InvalidSyntax
    ) -> tuple[SourceCut, Node] | None:
        """The cut that takes the parser furthest past the error, with its tree."""
        best, furthest = None, error.end_byte
        for cut in cuts:
            self._budget -= max(len(lines.source), _LEAST_CHARGE)
            if self._budget < 0:
                raise invalid
            root = syntax_tree(cut.apply(lines.source), invalid.language)
            if not root.has_error:
                return cut, root
            reached = _start(first_error(root))
            if lines.row(reached) > lines.row(max(cut.end, _start(error))):
                return cut, root
            if reached > max(furthest, cut.end):
                best, furthest = (cut, root), reached
        return best


def _start(error: Node) -> int:
    """Where the whole file is one error, the statements at its start may be sound."""
    tokens = (child for child in error.children if not child.child_count and not child.is_extra)
    return next(tokens, error).start_byte if error.parent is None else error.start_byte
