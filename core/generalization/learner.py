"""Learns one program from tokenized texts: first their lines, then the elements of a line, then its tokens."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from wellworn.core.generalization.alignment import columns
from wellworn.core.generalization.blocks import RepeatBlocks, Unit, group_repeats, item_within, unit_shape
from wellworn.core.generalization.conditions import ALWAYS, ConditionTable, Row, SearchBudget
from wellworn.core.generalization.copies import FORMS, CopyToken, Token
from wellworn.core.generalization.program import (
    ConditionalPart,
    GeneratorNode,
    Hole,
    ItemLoop,
    Order,
    PartSequence,
    Position,
    size,
)
from wellworn.core.generalization.spec import IndexedSpec, enclosing, generic_path, item_of
from wellworn.core.generalization.values import DISTINCT, ObservedValues
from wellworn.core.templates.paths import Path

_LINES, _TOKENS = "\n", ""
_POSITION = "\1#"
_SEPARATORS = (", ", " | ")
_PLAINNESS = {form: rank for rank, form in enumerate(FORMS)}


def _split(tokens: list[Token], separator: str) -> list[Unit]:
    if separator == _TOKENS:
        return [[token] for token in tokens]
    units: list[Unit] = [[]]
    for token in tokens:
        if token == separator:
            units.append([])
        else:
            units[-1].append(token)
    return units


def _mask(rows: Iterable[int]) -> int:
    return sum(1 << row for row in rows)


class Learner:
    def __init__(self, values: ObservedValues, budget: SearchBudget) -> None:
        self._values, self._budget = values, budget

    def learn(self, specs: list[IndexedSpec], texts: list[list[Token]]) -> PartSequence:
        table = self._table([Row(number, spec) for number, spec in enumerate(specs)], ordered=False)
        lines = {row: _split(tokens, _LINES) for row, tokens in enumerate(texts)}
        return PartSequence(_LINES, self._parts(table, lines, _LINES))

    def _table(self, rows: list[Row], *, ordered: bool) -> ConditionTable:
        return ConditionTable(rows, self._values, self._budget, ordered=ordered)

    def _parts(
        self, table: ConditionTable, texts: dict[int, list[Unit]], separator: str
    ) -> tuple[ConditionalPart, ...]:
        self._budget.spend(sum(len(unit) + 1 for units in texts.values() for unit in units))
        grouped = group_repeats(list(texts.values()), [table.rows[row].item for row in texts])
        among, parts = _mask(texts), []
        entries = dict(zip(texts, grouped, strict=True))
        for column in columns(entries, table, self._budget, exact=separator == _TOKENS):
            examples = table.examples(_mask(column))
            if runs := {row: entry for row, entry in column.items() if isinstance(entry, RepeatBlocks)}:
                parts.append(
                    ConditionalPart(ALWAYS, self._repeat(table, runs, list(texts), separator), examples)
                )
                continue
            units = {row: entry for row, entry in column.items() if not isinstance(entry, RepeatBlocks)}
            if separator == _TOKENS:
                parts += self._token(table, units, among)
            else:
                condition = table.condition(_mask(units), among)
                node = self._unit(table, units, separator) if condition.rules or condition.negated else ""
                parts.append(ConditionalPart(condition, node, examples))
        return tuple(parts)

    def _unit(self, table: ConditionTable, units: dict[int, Unit], within: str) -> GeneratorNode:
        """Learn one line or element: the prefix and suffix that its variants share, and the parts between."""
        rows, first = _mask(units), next(iter(units.values()))
        shapes = {unit_shape(unit) for unit in units.values()}
        if len(shapes) == 1 and all(isinstance(token, str) for token in first):
            return "".join(map(str, first))
        scope = table.rows[next(iter(units))].item
        shortest = min(map(len, shapes))

        def shared(places: range) -> int:
            differing = (
                count
                for count, place in enumerate(places)
                if len({each[place] for each in shapes}) > 1 or item_within(first[place], scope)
            )
            return next(differing, len(places))

        head = shared(range(shortest))
        tail = shared(range(-1, head - shortest - 1, -1))
        edges = [
            [
                part
                for place in places
                for part in self._token(table, {row: [unit[place]] for row, unit in units.items()}, rows)
            ]
            for places in (range(head), range(-tail, 0))
        ]
        middles = {row: unit[head : len(unit) - tail] for row, unit in units.items()}
        between = [ConditionalPart(ALWAYS, self._middle(table, middles, within), table.examples(rows))]
        return PartSequence("", _merged([*edges[0], *(between if any(middles.values()) else []), *edges[1]]))

    def _middle(self, table: ConditionTable, units: dict[int, Unit], within: str) -> GeneratorNode:
        later = _SEPARATORS[_SEPARATORS.index(within) + 1 :] if within in _SEPARATORS else _SEPARATORS
        separators = [each for each in later if any(each in unit for unit in units.values())]
        return min((self._sequence(table, units, each) for each in (*separators, _TOKENS)), key=size)

    def _sequence(self, table: ConditionTable, units: dict[int, Unit], separator: str) -> PartSequence:
        texts = {row: _split(unit, separator) for row, unit in units.items()}
        if separator == _TOKENS:
            parts = self._parts(table, _with_positions(table, texts), separator)
            return PartSequence("", _merged(list(parts)), not all(units.values()))
        if not any(len(each) > 1 and [] in each for each in texts.values()):
            texts = {row: [unit for unit in each if unit] for row, each in texts.items()}
        return PartSequence(separator, self._parts(table, texts, separator), not all(units.values()))

    def _token(self, table: ConditionTable, units: dict[int, Unit], among: int) -> Iterator[ConditionalPart]:
        """The part for one token. A copy that needs different forms in different rows gives one part per form."""
        copies = {row: unit[0] for row, unit in units.items() if isinstance(unit[0], CopyToken)}
        found: list[tuple[int, GeneratorNode]] = list(_holes(table, copies))
        if not copies:
            text = str(next(iter(units.values()))[0])
            found = [(_mask(units), Position(int(text[2:])) if text.startswith(_POSITION) else text)]
        for rows, node in found:
            yield ConditionalPart(table.condition(rows, among), node, table.examples(rows))

    def _repeat(
        self, table: ConditionTable, runs: dict[int, RepeatBlocks], parents: list[int], separator: str
    ) -> ItemLoop:
        path = next(iter(runs.values())).path
        rows, blocks = [], []
        for parent, run in runs.items():
            for position, (item, block) in enumerate(run.blocks.items()):
                last = position == len(run.blocks) - 1
                rows.append(table.rows[parent]._replace(item=item, position=position, last=last))
                blocks.append(block)
        orders = self._orders(table, runs, path)
        candidates, wanted = list[Row](), 0
        for parent in parents:
            row = table.rows[parent]
            written = runs[parent].blocks if parent in runs else {}
            keys = {orders[0].key(row.spec, item) for item in written} if orders[0].distinct else set()
            for item in row.spec.items(path, row.item):
                if item in written or (keys and orders[0].key(row.spec, item) in keys):
                    wanted |= 1 << len(candidates)
                candidates.append(Row(row.example, row.spec, item))
        condition = ALWAYS
        if wanted.bit_count() < len(candidates):
            choices = self._table(candidates, ordered=False)
            condition = choices.condition(wanted, choices.all)
        if not (condition.rules or condition.negated):
            return ItemLoop(path, condition, orders, ())
        parts = self._parts(self._table(rows, ordered=True), dict(enumerate(blocks)), separator)
        return ItemLoop(path, condition, orders, parts)

    def _orders(self, table: ConditionTable, runs: dict[int, RepeatBlocks], path: Path) -> tuple[Order, ...]:
        """The item orders that fit most occurrences. Sorting by a copied value may also drop duplicates."""
        shapes = {
            unit_shape(unit) for run in runs.values() for block in run.blocks.values() for unit in block
        }
        copied = sorted({t for each in shapes for t in each if not isinstance(t, str)}, key=repr)
        own = [each for each in self._values.seen if each[: len(path) + 1] == (*path, None)]
        own = [each for each in own if None not in each[len(path) + 1 :]]
        flags = [each for each in own if self._values.seen[each].keys() <= {"True", "False"}]
        keys = [each for each in own if each in copied]
        options = [Order()]
        options += [Order(each, form) for each in keys for form in ("as_is", "lower", "snake", "screaming")]
        options += [Order(each, reverse=reverse) for each in flags for reverse in (True, False)]
        self._budget.spend(len(options) * sum(len(run.blocks) for run in runs.values()))
        fitting = Counter(dict.fromkeys(options, 0))
        dropped = 0
        for parent, run in runs.items():
            row, items = table.rows[parent], list(run.blocks)
            fitting.update(order for order in options if order.apply(row.spec, sorted(items)) == items)
            if len(keys) == 1:
                key, listed = Order(keys[0]).key, row.spec.items(path, row.item)
                written = [key(row.spec, item) for item in items]
                dropped += sum(key(row.spec, item) in written for item in listed) > len(written)
                dropped -= len(set(written)) < len(written)
        best = [order for order in options if fitting[order] == max(fitting.values())]
        if dropped > 0 and (
            sorting := [order._replace(distinct=True) for order in best if order.path in keys]
        ):
            return tuple(sorting)
        return tuple(best)


def _is_number(token: Token) -> bool:
    return isinstance(token, str) and token.isascii() and token.isdigit() and len(token) < 6


def _with_positions(table: ConditionTable, texts: dict[int, list[Unit]]) -> dict[int, list[Unit]]:
    """Marks the numbers that count the items, so that they share a column."""
    numbers: dict[int, dict[int, int]] = defaultdict(dict)
    for row, units in texts.items():
        for place, (token,) in enumerate(units):
            if _is_number(token):
                numbers[int(str(token)) - table.rows[row].position][row] = place
    for start, places in numbers.items():
        if len(places) == len(texts) and len({table.rows[row].position for row in places}) >= DISTINCT:
            for row, place in places.items():
                texts[row][place] = [f"{_POSITION}{start}"]
            break
    return texts


def _holes(table: ConditionTable, copies: dict[int, CopyToken]) -> Iterator[tuple[int, Hole]]:
    readings: dict[tuple[Path, str], int] = defaultdict(int)
    alike: dict[tuple[Path, frozenset[str]], int] = defaultdict(int)
    for row, copy in copies.items():
        items = list(enclosing(table.rows[row].item))
        for source, forms in copy.match.forms.items():
            if item_of(source) in items:
                alike[generic_path(source), forms] |= 1 << row
    for (path, forms), rows in alike.items():
        for form in forms:
            readings[path, form] |= rows
    margins = Counter(copy.match.margin for copy in copies.values() if copy.match.margin)
    main = next((copy.path for copy in copies.values()), None)
    ranked = sorted(readings, key=lambda each: (each[0] != main, _PLAINNESS[each[1]], repr(each[0])))
    left = _mask(copies)
    while most := max((readings[each] & left for each in ranked), key=int.bit_count, default=0):
        fitting = tuple(each for each in ranked if readings[each] & most == most)
        yield most, Hole(fitting, margins.most_common(1)[0][0] if margins else None)
        left &= ~most


def _merged(parts: list[ConditionalPart]) -> tuple[ConditionalPart, ...]:
    """Joins neighbouring constants that have the same condition and examples."""
    result: list[ConditionalPart] = []
    for (constant, *_), group in groupby(parts, lambda p: (isinstance(p.node, str), p.condition, p.examples)):
        run = list(group)
        result += [run[0]._replace(node="".join(str(part.node) for part in run))] if constant else run
    return tuple(result)
