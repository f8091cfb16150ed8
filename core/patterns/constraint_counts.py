"""Counts, for every candidate at once, the constraints that an input passes.

Each candidate has a slot, an index into the count arrays. Candidates with the same test share a column.
Columns are stored in a tree by path, so each test runs at most once, and only if the input has its field.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellworn.core.canonical import Json
from wellworn.core.patterns.constraints import Constraint
from wellworn.core.patterns.input_paths import (
    ABSENT,
    Key,
    Token,
    contained_tokens,
    keys_of,
    number,
    step,
    token,
)
from wellworn.core.work import ConstraintType

MOST_CONSTRAINTS = 255
Counts = NDArray[np.uint8]

# A column is sparse (a list of slots) until one slot in this many uses it, and then a dense array.
_DENSE_FROM = 64
# Bound once: an enum attribute look-up is slower than the comparison itself.
_EXISTS, _EQUALS, _CONTAINS = ConstraintType.EXISTS, ConstraintType.EQUALS, ConstraintType.CONTAINS
_SIGNS = {ConstraintType.NUMERIC_GTE: 1.0, ConstraintType.NUMERIC_LTE: -1.0}


class _Column:
    """The slots that share one test. A numeric test stores a lower bound per slot; upper bounds are negated."""

    __slots__ = ("cells", "members", "numeric", "required", "slots")

    def __init__(self, numeric: bool, required: bool) -> None:
        self.numeric, self.required = numeric, required
        self.members: dict[int, float] = {}
        self.cells: NDArray[Any] | None = None
        self.slots: NDArray[np.intp] | None = None

    def put(self, slots: list[int], cell: float) -> None:
        self.members.update(dict.fromkeys(slots, cell))
        self._write(slots, cell)

    def remove(self, slot: int) -> None:
        del self.members[slot]
        self._write([slot], self._blank)

    def _write(self, slots: list[int], cell: float) -> None:
        if self.cells is not None and self.slots is None and max(slots) < len(self.cells):
            self.cells[slots] = cell
        else:
            self.cells = None

    def add_to(self, counts: Counts, amount: float) -> None:
        cells = self.cells
        if cells is None or (self.slots is None and len(cells) != len(counts)):
            cells = self._lay_out(len(counts))
        passed = np.less_equal(cells, amount).view(np.uint8) if self.numeric else cells
        if self.slots is None:
            np.add(counts, passed, counts)
        else:
            counts[self.slots] += passed

    @property
    def _blank(self) -> float:
        return np.inf if self.numeric else 0

    def _lay_out(self, size: int) -> NDArray[Any]:
        slots = np.fromiter(self.members, np.intp)
        cells = np.fromiter(self.members.values(), np.float64 if self.numeric else np.uint8)
        if len(slots) * _DENSE_FROM < size:
            self.slots, self.cells = slots, cells
        else:
            self.slots, self.cells = None, np.full(size, self._blank, cells.dtype)
            self.cells[slots] = cells
        return self.cells


class _Path:
    __slots__ = ("fields", "tests", "unions")

    def __init__(self) -> None:
        self.fields: dict[Key, _Path] = {}
        self.unions: dict[Key, _Path] = {}
        self.tests: dict[ConstraintType, dict[Token, list[_Column]]] = {}

    def branches(self, key: Key) -> dict[Key, "_Path"]:
        return self.fields if isinstance(key, str) else self.unions


class ConstraintCounter:
    def __init__(self) -> None:
        self._root = _Path()

    def add(self, entries: Iterable[tuple[int, Iterable[Constraint]]]) -> None:
        """Add each slot's constraints. A constraint object shared by many slots is looked up only once."""
        sharing: dict[int, tuple[Constraint, list[int]]] = {}
        for slot, constraints in entries:
            for check in constraints:
                if (known := sharing.get(id(check))) is None:
                    sharing[id(check)] = check, [slot]
                elif known[1][-1] == slot:
                    self._add(check, [slot])
                else:
                    known[1].append(slot)
        for check, slots in sharing.values():
            self._add(check, slots)

    def _add(self, check: Constraint, slots: list[int]) -> None:
        path = self._root
        for key in keys_of(check.path):
            branches = path.branches(key)
            path = branches.get(key) or branches.setdefault(key, _Path())
        columns = path.tests.setdefault(check.type, {}).setdefault(_operand(check), [])
        sign = _SIGNS.get(check.type)
        for column in columns:
            if column.required == check.required and column.members.keys().isdisjoint(slots):
                break
        else:
            columns.append(column := _Column(sign is not None, check.required))
        bound = number(check.value) if sign else None
        column.put(slots, 1 if sign is None else np.inf if bound is None else sign * bound)

    def discard(self, slot: int, constraints: Iterable[Constraint]) -> None:
        for check in constraints:
            _discard(self._root, keys_of(check.path), slot, check)

    def count(self, input: Json, size: int) -> tuple[Counts, Counts]:
        """For each of `size` slots, how many of its optional and of its required constraints pass."""
        counts = np.zeros(size, np.uint8), np.zeros(size, np.uint8)
        waiting = [] if input is None else [(self._root, input)]
        for path, value in waiting:
            for kind, tests in path.tests.items():
                amount = 0.0
                if kind is _EXISTS:
                    columns: Iterable[_Column] = tests[""]
                elif kind is _EQUALS:
                    columns = tests.get(token(value), ())
                elif kind is _CONTAINS:
                    columns = [column for item in contained_tokens(value, tests) for column in tests[item]]
                elif (measured := number(value)) is not None:
                    columns, amount = tests[""], measured * _SIGNS[kind]
                else:
                    continue
                for column in columns:
                    column.add_to(counts[column.required], amount)
            if not (path.fields or path.unions):
                continue
            if type(value) is dict:
                fields = path.fields
                waiting += [(fields[key], item) for key, item in value.items() if key in fields]
            elif type(value) is not list:
                continue
            for key, below in (path.unions if type(value) is dict else path.fields | path.unions).items():
                if (found := step(value, key)) is not ABSENT:
                    waiting.append((below, found))
        return counts


def _operand(check: Constraint) -> Token:
    return token(check.value) if check.type in (ConstraintType.EQUALS, ConstraintType.CONTAINS) else ""


def _discard(path: _Path, keys: tuple[Key, ...], slot: int, check: Constraint) -> None:
    """Remove a constraint and prune empty branches, so that no erased string stays in memory."""
    if keys:
        below = path.branches(keys[0])[keys[0]]
        _discard(below, keys[1:], slot, check)
        if not (below.fields or below.unions or below.tests):
            del path.branches(keys[0])[keys[0]]
        return
    tests, operand = path.tests[check.type], _operand(check)
    column = next(column for column in tests[operand] if slot in column.members)
    column.remove(slot)
    if not column.members:
        tests[operand].remove(column)
    if not tests[operand]:
        del tests[operand]
    if not tests:
        del path.tests[check.type]
