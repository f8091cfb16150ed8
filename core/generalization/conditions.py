"""Finds the simplest condition that picks out given rows. A set of rows is an integer, one bit a row."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import log2
from typing import NamedTuple

from wellworn.core.generalization.spec import FIRST, LAST, IndexedSpec, Test, enclosing
from wellworn.core.generalization.values import ObservedValues
from wellworn.core.templates.paths import Path

_MOST_STEPS = 5_000_000
_MOST_TESTS = 400
_MOST_RULES = 12
_LONGEST_RULE = 4
_MOST_EQUIVALENTS = 16
_EXCEPTION_COST = 1.6


class TooCostly(Exception):
    """The examples need more search than a fit may spend."""


class SearchBudget:
    """Counts steps of search, so that a fit is bounded and gives the same result on any machine."""

    def __init__(self) -> None:
        self.spent = 0

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > _MOST_STEPS:
            raise TooCostly


class Row(NamedTuple):
    """One case that a condition is evaluated on: a whole spec, or one list item at its position in a repeat."""

    example: int
    spec: IndexedSpec
    item: Path = ()
    position: int = 0
    last: bool = False

    def passed(self) -> frozenset[Test]:
        return self.spec.tests_around(self.item, self.position == 0, self.last)


class Term(NamedTuple):
    test: Test
    expected: bool
    alike: frozenset[Test]
    """Other tests that give the same result as this one on every example."""
    opposite: frozenset[Test]
    """Tests that give the opposite result on every example."""

    def is_disputed(self, passed: frozenset[Test]) -> bool:
        """Whether one of those tests departs from this one, for a row that passes these tests."""
        passing, failing = (self.alike, self.opposite) if self.test in passed else (self.opposite, self.alike)
        return not (passing <= passed and failing.isdisjoint(passed))


@dataclass(frozen=True)
class Condition:
    rules: tuple[tuple[Term, ...], ...] = ()
    """The condition holds if all terms of any one rule hold. `negated` inverts the result."""
    negated: bool = True
    cost: float = 0.0
    exact: bool = True

    @property
    def terms(self) -> Iterator[Term]:
        return (term for rule in self.rules for term in rule)

    def evaluate(self, passed: frozenset[Test]) -> tuple[bool, Test | None]:
        """Whether it holds for a row that passes these tests, and any doubt: a test whose replacement by an
        equally well supported one would change the result.
        """
        unmet = [[term for term in rule if (term.test in passed) != term.expected] for rule in self.rules]
        holding = unmet.count([])
        for rule, failing in zip(self.rules, unmet, strict=True):
            # A term decides if it is in the only rule that holds or, when none does, is all that its rule lacks.
            if holding == (not failing) and len(failing) < 2:
                for term in failing or rule:
                    if term.is_disputed(passed):
                        return self.negated != bool(holding), term.test
        return self.negated != bool(holding), None


ALWAYS = Condition()


class _Option(NamedTuple):
    rows: int
    cost: float
    term: Term


def row_numbers(rows: int) -> Iterator[int]:
    while rows:
        yield (rows & -rows).bit_length() - 1
        rows &= rows - 1


class ConditionTable:
    """Records which tests each row passes, and searches for conditions over them."""

    def __init__(
        self, rows: list[Row], values: ObservedValues, budget: SearchBudget, *, ordered: bool
    ) -> None:
        self.rows, self.all, self._budget = rows, (1 << len(rows)) - 1, budget
        groups: dict[tuple[IndexedSpec, Path], int] = defaultdict(int)
        passing: dict[Test, int] = defaultdict(int)
        for number, row in enumerate(rows):
            for item in enclosing(row.item):
                groups[row.spec, item] |= 1 << number
            if ordered:
                passing[FIRST] |= (row.position == 0) << number
                passing[LAST] |= row.last << number
        outer = set()
        for (spec, item), group in groups.items():
            budget.spend(len(tests := spec.tests(item)))
            is_outer = len(item) < len(rows[0].item)
            for test in tests:
                if not (is_outer and test.over and (test.value or test.over == "all")):
                    passing[test] |= group
                    outer.update([test] * is_outer)
        # An item's part is likelier to depend on that item than on the rest of the spec.
        costs = {
            test: cost + (test in outer) * (1.0 if test.over else 0.25)
            for test in passing
            if (cost := values.cost(test))
        }
        ranked = sorted(costs, key=lambda test: (costs[test], repr(test)))[:_MOST_TESTS]
        self._tests = [(test, costs[test], passing[test]) for test in ranked]
        self._options: dict[int, list[_Option]] = {}
        self._found: dict[tuple[int, int], Condition] = {}

    def examples(self, rows: int) -> frozenset[int]:
        return frozenset(self.rows[number].example for number in row_numbers(rows))

    def _options_within(self, among: int) -> list[_Option]:
        if among not in self._options:
            self._budget.spend(2 * len(self._tests))
            alike: dict[int, list[tuple[float, Test, bool]]] = defaultdict(list)
            for test, cost, rows in self._tests:
                if rows & among not in (0, among):
                    alike[rows & among].append((cost, test, True))
                    alike[among & ~rows].append((cost + 0.05, test, False))
            self._options[among] = options = []
            for rows, tests in alike.items():
                (cost, test, expected), *others = sorted(tests, key=lambda each: each[0])
                others = others[:_MOST_EQUIVALENTS]
                same = frozenset(other for _, other, value in others if value == expected)
                opposite = frozenset(other for _, other, value in others if value != expected)
                options.append(_Option(rows, cost, Term(test, expected, same, opposite)))
        return self._options[among]

    def condition(self, wanted: int, among: int) -> Condition:
        """The cheapest condition found that selects `wanted` from `among`. It is inexact if it misclassifies a row."""
        if wanted == among:
            return ALWAYS
        if (wanted, among) not in self._found:
            options = self._options_within(among)
            self._budget.spend(len(options) // 4)
            if exact := next((option for option in options if option.rows == wanted), None):
                found = Condition(((exact.term,),), False, exact.cost)
            else:
                found = min(
                    self._cover(wanted, among, options, negated=False),
                    self._cover(among & ~wanted, among, options, negated=True),
                    key=lambda condition: condition.cost,
                )
            self._found[wanted, among] = found
        return self._found[wanted, among]

    def _cover(self, wanted: int, among: int, options: list[_Option], *, negated: bool) -> Condition:
        chosen: list[tuple[int, list[_Option]]] = []
        left, others = wanted, among & ~wanted
        while left and len(chosen) < _MOST_RULES:
            useful = [option for option in options if option.rows & left]
            rules = [self._rule(left, others, useful), *_single_term_rule(left, others, useful)]
            gain, rows, rule = max(
                (
                    (
                        _EXCEPTION_COST * ((rows & left).bit_count() - (rows & others).bit_count())
                        - sum(option.cost for option in rule),
                        rows,
                        rule,
                    )
                    for rows, rule in rules
                ),
                key=lambda each: each[0],
            )
            if gain <= 0 or not rule:
                break
            chosen.append((rows, rule))
            left &= ~rows
        for each in list(chosen):
            if not each[0] & wanted & ~_union([other for other in chosen if other is not each]):
                chosen.remove(each)
        errors = (_union(chosen) ^ wanted).bit_count()
        cost = sum(option.cost for _, rule in chosen for option in rule) + _EXCEPTION_COST * errors
        terms = tuple(tuple(option.term for option in rule) for _, rule in chosen)
        return Condition(terms, negated, cost, not errors)

    def _rule(self, wanted: int, others: int, options: list[_Option]) -> tuple[int, list[_Option]]:
        """Adds the term with the best information gain for its cost, until no other row passes."""
        rule: list[_Option] = []
        rows = wanted | others
        while rows & others and len(rule) < _LONGEST_RULE:
            self._budget.spend(len(options))
            good, bad = rows & wanted, rows & others
            before = log2(good.bit_count() / rows.bit_count())
            best, best_gain = None, 0.0
            for option in options:
                if kept := (option.rows & good).bit_count():
                    after = log2(kept / (kept + (option.rows & bad).bit_count()))
                    if (gain := kept * (after - before) / option.cost) > best_gain:
                        best, best_gain = option, gain
            if best is None:
                break
            rule.append(best)
            rows &= best.rows
        for option in list(rule):
            rest = [other for other in rule if other is not option]
            if rest and _intersection(rest) & others == rows & others:
                rule = rest
        return _intersection(rule), rule


def _single_term_rule(wanted: int, others: int, options: list[_Option]) -> list[tuple[int, list[_Option]]]:
    pure = [option for option in options if not option.rows & others]
    best = max(pure, key=lambda option: (option.rows & wanted).bit_count() / option.cost, default=None)
    return [(best.rows, [best])] if best else []


def _intersection(options: list[_Option]) -> int:
    rows = -1 if options else 0
    for option in options:
        rows &= option.rows
    return rows


def _union(rules: list[tuple[int, list[_Option]]]) -> int:
    rows = 0
    for covered, _ in rules:
        rows |= covered
    return rows
