"""The programs learned from some examples, and what they predict for a request."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from wellworn.core.canonical import Json, digest
from wellworn.core.generalization.conditions import SearchBudget
from wellworn.core.generalization.copies import find_matches
from wellworn.core.generalization.documents import escaped, is_plain, outcome_of
from wellworn.core.generalization.model import Sample, fit
from wellworn.core.generalization.program import Trace
from wellworn.core.generalization.spec import IndexedSpec, generic_path, map_paths, with_entries
from wellworn.core.generalization.values import DISTINCT
from wellworn.core.generalization.wrapping import Wrapping
from wellworn.core.prediction import Request
from wellworn.core.templates.paths import Path
from wellworn.core.templates.program import Program
from wellworn.core.work import Outcome

_MOST_SOURCES = 6


class GeneratorExample(NamedTuple):
    id: str
    request: Request
    documents: tuple[str, str]


@dataclass
class Draft:
    outcome: Outcome
    sources: list[str]
    doubts: list[str]
    """The choices that this draft depends on and that the examples do not determine."""
    private: bool


def _context(request: Request) -> str:
    """A digest of everything in the request except its input."""
    return digest(
        [request.text, {k: v for k, v in request.fields.items() if not k.startswith("input")}], size=8
    )


class NoGenerator(Exception):
    """The answers do not follow from their specs."""


class Generator:
    def __init__(self, examples: list[GeneratorExample], budget: SearchBudget) -> None:
        """`examples` are ordered oldest first. Raises NoGenerator."""
        self.ids = [example.id for example in examples]
        self._users = [example.request.user for example in examples]
        self._contexts = {_context(example.request) for example in examples}
        self._maps = map_paths([example.request.input for example in examples])
        specs = [self._specs(example.request.input) for example in examples]
        self._wrapping = Wrapping([spec for _, spec in specs], [example.documents[1] for example in examples])
        self._models = []
        for number in range(2):
            texts = [example.documents[number] for example in examples]
            if number:
                texts = [
                    self._wrapping.joined(spec, text) for (_, spec), text in zip(specs, texts, strict=True)
                ]
            samples = [
                Sample(spec[number], text, find_matches(spec[number], text))
                for spec, text in zip(specs, texts, strict=True)
            ]
            if (model := fit(samples, budget)) is None:
                raise NoGenerator
            self._models.append(model)
        explained = list(map(all, zip(*(model.explained for model in self._models), strict=True)))
        self.share_explained = sum(explained) / len(examples)
        self._exceptions = {
            digest(example.request.input)
            for example, fits in zip(examples, explained, strict=True)
            if not fits
        }

    def _specs(self, given: Json) -> tuple[IndexedSpec, IndexedSpec]:
        value = with_entries(given, self._maps)
        spec, for_json = IndexedSpec(value), escaped(value)
        return spec if for_json == value else IndexedSpec(for_json), spec

    def draft(self, request: Request) -> Draft | None:
        if not is_plain(request.input) or digest(request.input) in self._exceptions:
            return None
        trace, texts, doubts = Trace(), [], list[str]()
        for model, spec in zip(self._models, self._specs(request.input), strict=True):
            if model.missing_entries(spec) or model.has_new_flag(spec):
                return None
            if (text := model.text(spec, trace)) is None:
                return None
            texts.append(text)
            doubts += model.doubts(spec)
        if (outcome := outcome_of(texts[0], self._wrapping.wrapped(spec, texts[1]))) is None:
            return None
        if _context(request) not in self._contexts:
            doubts.append("whether the answer depends on more than the input")
        users = (set(map(self._users.__getitem__, examples)) for examples in trace.evidence)
        private = any(request.user not in each and len(each) < DISTINCT for each in users)
        return Draft(outcome, self._sources(trace), list(dict.fromkeys([*trace.doubts, *doubts])), private)

    def _sources(self, trace: Trace) -> list[str]:
        """The ids of a few examples that together contain the parts used in the draft."""
        left, chosen = list(trace.evidence), list[int]()
        while left and len(chosen) < _MOST_SOURCES:
            counts = Counter(chain.from_iterable(left))
            chosen.append(best := max(counts, key=lambda example: (counts[example], example)))
            left = [examples for examples in left if best not in examples]
        return [self.ids[example] for example in chosen]

    def rules_out(self, request: Request, programs: list[Program]) -> list[bool]:
        """For each single-example program, whether it would produce malformed files for this request.

        It would if the request sets a flag that no example set, if it copies a value missing from a look-up
        table, or if it copies a looked-up value from a fixed list index.
        """
        model, spec = self._models[1], self._specs(request.input)[1]
        missing, new_flag = model.missing_entries(spec), model.has_new_flag(spec)

        def garbles(path: Path) -> bool:
            looked_up = self._spec_path(path[1:]) if path[0] == "input" else ()
            if None not in looked_up:
                return looked_up in missing and model.is_category(looked_up)
            return looked_up in missing or (looked_up in model.looked_up and None not in path)

        return [bool(each.files) and (new_flag or any(map(garbles, each.places))) for each in programs]

    def _spec_path(self, path: Path) -> Path:
        for depth in range(1, len(path)):
            if generic_path(path[:depth]) in self._maps:
                return generic_path((*path[:depth], None, "value", *path[depth + 1 :]))
        return generic_path(path)
