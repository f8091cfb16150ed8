"""Relearns the generator as examples change, and merges its answer into the predictor's predictions."""

from collections import deque
from itertools import islice
from math import log

from wellworn.core.canonical import Json, digest
from wellworn.core.generalization.conditions import SearchBudget
from wellworn.core.generalization.documents import documents_of, is_plain, outcome_of
from wellworn.core.generalization.generator import Draft, Generator, GeneratorExample, NoGenerator
from wellworn.core.prediction import Example, Prediction, Request
from wellworn.core.prediction.example import outcome_from
from wellworn.core.prediction.features import Signals, features_of
from wellworn.core.templates.nodes import Const
from wellworn.core.templates.paths import leaves
from wellworn.core.templates.program import Program
from wellworn.core.templates.stages import exact_digest

_MOST_EXAMPLES = 300
_MOST_CHARS = 400_000
_LARGEST_EXAMPLE = 100_000
_TRIAL_EXAMPLES = 12
_STEPS_AN_EXAMPLE = 100_000
_SLOW_STEPS = 1_200_000
_RECENT_RESULTS = 30
_LEAST_RESULTS = 8
_LEAST_EXPLAINED = 0.25
_LEAST_RELIABILITY = 0.3
_PROGRAM_KEY = digest("generator")


def _training_example(id: str, example: Example) -> GeneratorExample | None:
    outcome = outcome_from(example.program, example.facts)
    documents = outcome and is_plain(example.request.input) and documents_of(outcome)
    return GeneratorExample(id, example.request, documents) if documents else None


def _is_one_name(given: Json) -> bool:
    values = [value for _, value in islice(leaves(given), 2)]
    return len(values) == 1 and type(values[0]) is str and " " not in values[0]


def _is_hand_written(examples: list[Example]) -> bool:
    """Whether files differ in more than a name, though a name is all that their inputs hold."""
    named = all(each.program.files and _is_one_name(each.request.input) for each in examples)
    return named and len({each.program.key for each in examples}) > len(examples) / 2


class Fit:
    """Tests the generator on the examples that it has not seen, and learns a new one if that is worth its cost."""

    def __init__(self, owner: "Generalizer") -> None:
        self.urgent = owner.generator is None and not owner.next_attempt
        """True for the first fit. Until it is applied, nothing filters out malformed predictions."""
        self.generator, self.misses, self.removals = owner.generator, owner.misses, owner.removals
        self.steps = owner.steps
        self.slow = owner.steps > _SLOW_STEPS
        """Whether it may take too long for a request to wait for it."""
        self.untested = set(owner.untested)
        self.unlearned = owner.unlearned + len(self.untested)
        self.results: list[bool] = []
        self._owner, self._stored = owner, dict(owner.stored)

    def run(self) -> None:
        """May run in another thread: it reads only its own snapshot of the examples."""
        if known := self.generator:
            for id in sorted(self.untested, key=lambda id: self._stored[id][0])[-_RECENT_RESULTS:]:
                if example := _training_example(id, self._stored[id][1]):
                    draft = known.draft(example.request)
                    agreed = draft is not None and draft.outcome == outcome_of(*example.documents)
                    self.results += [agreed] if draft else []
                    self.misses += 1 if not agreed else 0.25 * bool(draft and draft.doubts)
            needed = self.misses >= len(known.ids) / 25 or self.unlearned >= len(known.ids) / 2
            if not needed or self.unlearned * _STEPS_AN_EXAMPLE < self.steps:
                return
        elif _is_hand_written([example for _, example in self._stored.values()]):
            return
        examples, self.misses, self.unlearned = self._newest(), 0, 0
        budget = SearchBudget()
        try:
            # A few examples are enough to show that nothing can be learned, as with code that people wrote.
            if known is None and len(examples) > 2 * _TRIAL_EXAMPLES:
                Generator(examples[-_TRIAL_EXAMPLES:], budget)
            generator = Generator(examples, budget) if examples else None
        except (NoGenerator, RecursionError):
            generator = None
        self.steps = budget.spent
        self.generator = generator if generator and generator.share_explained >= _LEAST_EXPLAINED else None

    def _newest(self) -> list[GeneratorExample]:
        """Oldest first, with only the last answer for each input."""
        found: dict[str, GeneratorExample] = {}
        room = _MOST_CHARS
        for id, (_, stored) in sorted(self._stored.items(), key=lambda each: -each[1][0])[:_MOST_EXAMPLES]:
            if (key := digest(stored.request.input)) not in found and (
                example := _training_example(id, stored)
            ):
                if (room := room - sum(map(len, example.documents))) < 0:
                    break
                found[key] = example
        return list(reversed(found.values()))

    def apply(self) -> None:
        self._owner.install(self)


class Generalizer:
    def __init__(self) -> None:
        self.stored: dict[str, tuple[int, Example]] = {}
        self.generator: Generator | None = None
        self.untested: set[str] = set()
        self.unlearned = 0
        """How many examples were tested since the generator was learned."""
        self.misses = 0.0
        """How many of those it got wrong or gave no draft for. A draft with doubts counts in part."""
        self.steps = 0
        """The number of search steps that the last fit used."""
        self.removals = 0
        self.next_attempt = 0
        """After a fit that found nothing, how many new examples to wait for."""
        self._recent_results: deque[bool] = deque(maxlen=_RECENT_RESULTS)

    def put(self, id: str, seq: int, example: Example) -> None:
        request = example.request
        is_spec = type(request.input) in (dict, list) and not (request.steps or example.program.actions)
        if is_spec and example.size <= _LARGEST_EXAMPLE and id not in self.stored:
            self.stored[id] = seq, example
            self.untested.add(id)

    def remove(self, id: str) -> None:
        """Remove an example, and discard the generator if it was learned from that example."""
        if self.stored.pop(id, None) is None:
            return
        self.untested.discard(id)
        self.removals += 1
        if self.generator and id in self.generator.ids:
            self.generator, self.untested = None, set(self.stored)

    def due_fit(self) -> Fit | None:
        return Fit(self) if len(self.untested) >= max(1, self.next_attempt) else None

    def install(self, fit: Fit) -> None:
        """A fit that began before a removal may have learned from what was removed, and is dropped."""
        if fit.removals != self.removals:
            return
        self._recent_results += fit.results
        self.untested -= fit.untested
        self.steps = fit.steps
        self.generator, self.misses, self.unlearned = fit.generator, fit.misses, fit.unlearned
        if len(self._recent_results) >= _LEAST_RESULTS and not any(self._recent_results):
            self.generator = None
            self._recent_results.clear()
        self.next_attempt = 0 if self.generator else min(max(len(self.stored) // 2, 1), _MOST_EXAMPLES)

    def predict(self, request: Request, simpler: list[Prediction]) -> list[Prediction]:
        """Drop malformed predictions from `simpler`, and add the draft: first if the generator has proved reliable."""
        if self.generator is None or request.steps or type(request.input) not in (dict, list):
            return simpler
        draft = self.generator.draft(request)
        answer = draft and exact_digest(draft.outcome)
        same = next((one for one in simpler if answer and exact_digest(one.outcome) == answer), None)
        garbled = self.generator.rules_out(request, [one.program for one in simpler])
        kept = [
            one
            for one, bad in zip(simpler, garbled, strict=True)
            if one is same or not bad or self._was_asked(request, one)
        ]
        if draft is None or (same and same is kept[0] and (draft.private or not same.obstacles)):
            return kept
        reliability = (sum(self._recent_results) + 0.5) / (len(self._recent_results) + 1)
        if any(self._recent_results) and reliability >= _LEAST_RELIABILITY and not draft.private:
            return [self._prediction(draft, 0, reliability), *(one for one in kept if one is not same)]
        return kept if same else [*kept, self._prediction(draft, len(kept), reliability)]

    def _was_asked(self, request: Request, prediction: Prediction) -> bool:
        examples = (self.stored[id][1] for id in prediction.sources if id in self.stored)
        return any(example.request.input == request.input for example in examples)

    def _prediction(self, draft: Draft, rank: int, reliability: float) -> Prediction:
        signals = Signals(*[0.0] * len(Signals._fields))._replace(
            share=log(reliability / (1 - reliability)),
            vote=reliability,
            rival_vote=1 - reliability,
            reliability=reliability,
            examples=log(min(len(self.stored), 200)),
            unexplained=float(bool(draft.doubts)),
        )
        obstacles = [f"The accepted runs leave open {doubt}." for doubt in draft.doubts[:3]]
        if len(self._recent_results) < _LEAST_RESULTS:
            obstacles.append(
                "The generator learned from the accepted runs has been tested on too few others."
            )
        files = [(Const(file.path), Const(file.content)) for file in draft.outcome.files]
        return Prediction(
            outcome=draft.outcome,
            program=Program(node_type="", layer="", output=Const(draft.outcome.output), files=list(files)),
            sources=draft.sources,
            features=features_of(rank, _PROGRAM_KEY, signals),
            obstacles=obstacles,
            private=draft.private,
        )
