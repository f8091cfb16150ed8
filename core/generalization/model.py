"""Fits the simplest program to specs and their texts, and reports which new specs it can handle."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from wellworn.core.generalization.blocks import unit_shape
from wellworn.core.generalization.conditions import Condition, Row, SearchBudget, TooCostly
from wellworn.core.generalization.copies import Token, ValueOccurrence, disjoint, tokenize
from wellworn.core.generalization.learner import Learner
from wellworn.core.generalization.program import Hole, PartSequence, Trace, size, walk
from wellworn.core.generalization.spec import IndexedSpec, generic_path, item_of
from wellworn.core.generalization.values import DISTINCT, ObservedValues
from wellworn.core.templates.paths import Path, Unfillable, named

_MOST_ONE_OFF = 0.12
_LEAST_TO_JUDGE = 4


@dataclass(frozen=True)
class Sample:
    spec: IndexedSpec
    text: str
    matches: list[ValueOccurrence]


class TextModel:
    def __init__(self, program: PartSequence, values: ObservedValues, samples: list[Sample]) -> None:
        self._program, self._values = program, values
        self.copied: set[Path] = set()
        self.looked_up: set[Path] = set()
        """The paths whose values it compares with those that it has seen."""
        self.size = size(program)
        for each in walk(program):
            if isinstance(each, Condition):
                self.looked_up.update(term.test.path for term in each.terms if term.test.kind == "is")
            elif isinstance(each, Hole):
                self.copied.add(each.readings[0][0])
        self.explained = [self.text(sample.spec, Trace()) == sample.text for sample in samples]

    def text(self, spec: IndexedSpec, trace: Trace) -> str | None:
        try:
            return self._program.write(Row(0, spec), trace)
        except Unfillable:
            return None

    def missing_entries(self, spec: IndexedSpec) -> set[Path]:
        """The paths at which a look-up table has not seen this spec's value."""
        return {path for path in self._new_values(spec) if path in self.looked_up and not self._is_open(path)}

    def is_category(self, path: Path) -> bool:
        return self._values.is_category(path)

    def _is_open(self, path: Path) -> bool:
        return path in self.copied and self._values.is_open(path)

    def _new_values(self, spec: IndexedSpec) -> dict[Path, list[object]]:
        found = defaultdict(list)
        for source, value in spec.scalars.items():
            if repr(value) not in self._values.seen.get(path := generic_path(source), ()):
                found[path].append(value)
        return found

    def has_new_flag(self, spec: IndexedSpec) -> bool:
        """Whether the spec turns on something that no example did."""
        return any(value is True for values in self._new_values(spec).values() for value in values)

    def doubts(self, spec: IndexedSpec) -> Iterator[str]:
        for path, values in self._new_values(spec).items():
            least, most = self._values.ranges.get(path, (0, 0))
            if (
                path in self.looked_up
                or len(self._values.seen.get(path, ())) < DISTINCT
                or any(isinstance(value, int | float) and not least <= value <= most for value in values)
            ):
                yield f"what this value of {named(path)} changes"


def fit(samples: list[Sample], budget: SearchBudget) -> TextModel | None:
    """None if the texts do not follow from their specs."""
    specs, texts = [sample.spec for sample in samples], [sample.text for sample in samples]
    values, models = ObservedValues(specs), []
    for paths in _copied_paths(samples, values):
        tokens = tokenize(
            texts, [sample.matches for sample in samples], {p: values.seen[p].total() for p in paths}
        )
        if len(samples) >= _LEAST_TO_JUDGE and _one_off_share(tokens) > _MOST_ONE_OFF + 1 / len(samples):
            continue
        try:
            models.append(TextModel(Learner(values, budget).learn(specs, tokens), values, samples))
        except TooCostly:
            break
    return min(models, key=lambda model: model.size - 20 * sum(model.explained), default=None)


def _one_off_share(texts: list[list[Token]]) -> float:
    """The median share of a text's distinct words that are neither copied nor found in another text."""
    words = [{token for token in unit_shape(tokens) if isinstance(token, str)} for tokens in texts]
    counts = Counter(word for each in words for word in each)
    shares = sorted(sum(counts[word] == 1 for word in each) / max(len(each), 1) for each in words)
    return shares[len(shares) // 2]


def _copied_paths(samples: list[Sample], values: ObservedValues) -> list[set[Path]]:
    """Alternative sets of paths to treat as copied: all that tend to occur in the text, then fewer categories."""
    found: dict[Path, set[str]] = defaultdict(set)
    for sample in samples:
        for match in disjoint(sample.matches, None, len(sample.text)):
            for source in match.forms:
                found[generic_path(source)].add(repr(sample.spec.scalars[source]))
    shares = {path: len(seen) / len(values.seen[path]) for path, seen in found.items()}
    copied = {path for path, share in shares.items() if share > (0.7 if values.is_category(path) else 0.2)}
    # A list of objects needs one copied value by which its items are found.
    names: dict[Path, Path] = {}
    for path in sorted(copied, key=lambda path: (len(found[path]), repr(path))):
        if path[-1] is not None and None in path:
            names[item_of(tuple(0 if part is None else part for part in path))] = path
    plain = {path for path in copied if not values.is_closed(path) or path in names.values()}
    whole = plain | {path for path in copied if path[-1] is None or path in values.ranges}
    options = [copied, whole, plain]
    return [paths for number, paths in enumerate(options) if paths not in options[:number]]
