"""Bold drafts: templates that were seen with similar work, filled from this work. None is ever admitted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from heapq import nsmallest
from itertools import islice, pairwise
from math import log, sqrt
from typing import Any

from wellworn.core.hashing import work_hash
from wellworn.core.templates.catalogue import Catalogue
from wellworn.core.templates.context import Context, details_of, remainders
from wellworn.core.templates.offer import Offer, Template, offer_of
from wellworn.core.templates.program import Mask
from wellworn.core.templates.rules import Thread
from wellworn.core.templates.tagger import LONGEST_TEXT, Tagger, Tagging, symbol_of, symbols_of
from wellworn.core.templates.wording import TOKEN, parses

_POSTINGS_READ = 1_200
_NEIGHBOURS = 40
_ALIKE = 3
_MOST_ROLES = 14
_WORDS_INDEXED = 200
_LEAST_SIMILARITY = 0.15
_LEAST_AGREEMENT = 0.5
# How a draft's likelihood weighs similar wording and like inputs against the reading of its spans.
_SIMILARITY_WEIGHT = 10.0
_AGREEMENT_WEIGHT = 20.0
_ANY = ""
_SETTINGS = ("nodeType", "layer", "domain", "primitive", "produces", "dial", "conventions", "dependencies")
_WHOLE = Mask("", 2**31, {})


def _terms(symbols: Sequence[str]) -> set[str]:
    words = symbols[:_WORDS_INDEXED]
    return {*words, *map(" ".join, pairwise(words))}


class _Flow:
    """The contexts that share one L2 hash, by their words and details."""

    def __init__(self) -> None:
        self.postings: dict[str, dict[str, None]] = defaultdict(dict)
        self.symbols: dict[str, tuple[str, ...]] = {}
        self.by_roles: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        self.tagger = Tagger()

    def weight(self, term: str) -> float:
        return log(1 + len(self.symbols) / (1 + len(self.postings.get(term, ())))) ** 2

    def _rarest_first(self, terms: Iterable[str]) -> list[str]:
        return [term for _, term in sorted((len(self.postings[t]), t) for t in terms if t in self.postings)]

    def alike(self, details: Iterable[str]) -> list[str]:
        """A few contexts that share most details: those with a rare one, narrowed by each of the others."""
        terms, found = self._rarest_first([_ANY, *details]), []
        for start in range(min(2, len(terms))):
            steps = [set(islice(reversed(self.postings[terms[start]]), _POSTINGS_READ // 4))]
            for term in terms[start + 1 :]:
                steps.append(self.postings[term].keys() & steps[-1] or steps[-1])
            # Where few are left, the step before fills up with those that lack one detail.
            found += nsmallest(
                _ALIKE, next((step for step in reversed(steps) if len(step) >= _ALIKE), steps[0])
            )
            found += nsmallest(_ALIKE, steps[-1])
        return found

    def near(self, terms: Iterable[str]) -> list[str]:
        """The contexts that share the rarest terms. It reads a bounded number of postings."""
        votes: dict[str, float] = defaultdict(float)
        budget = _POSTINGS_READ
        for term in self._rarest_first(terms):
            posting, weight = self.postings[term], self.weight(term)
            if len(posting) > budget and votes:
                break
            for context_id in islice(reversed(posting), budget):
                votes[context_id] += weight
            budget -= len(posting)
        return nsmallest(_NEIGHBOURS, votes, key=lambda i: (-votes[i] / sqrt(len(self.symbols[i]) + 4), i))


class Guesser:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._flows: dict[str, _Flow] = defaultdict(_Flow)
        self._copies: Counter[str] = Counter()
        for context in catalogue.contexts.values():
            if template := catalogue.template(context.template):
                self.count(template, context, 1)

    def count(self, template: Template, context: Context, sign: int) -> None:
        flow, roles = self._flows[context.flow], template.program.roles
        symbols = symbols_of(context.wording, roles) if context.wording else ()
        if context.wording and len(symbols) <= LONGEST_TEXT:
            flow.tagger.count(context.wording, roles, context.examples, sign)
        # A context that is replaced is counted in before its old self is counted out.
        self._copies[context.id] += sign
        if self._copies[context.id] != (sign > 0):
            return
        terms = {_ANY, *_terms(symbols), *map("=".join, context.details.items())}
        lists: list[tuple[dict[Any, dict[str, None]], object]] = [(flow.postings, term) for term in terms]
        for index, key in [*lists, (flow.by_roles, tuple(sorted(map(symbol_of, roles))))]:
            if sign > 0:
                index[key][context.id] = None
            elif index[key].pop(context.id, None) is None and not index[key]:
                del index[key]
        if sign > 0:
            flow.symbols[context.id] = symbols[:_WORDS_INDEXED]
        else:
            del flow.symbols[context.id], self._copies[context.id]

    def ranked(self, thread: Thread, offers: list[Offer]) -> Iterator[Offer]:
        flow = self._flows.get(work_hash(thread.work, 2))
        search = _Search(self._catalogue, flow, thread, offers) if flow else None
        # A wording with spans may fit a text by chance, so only then are offers weighed against guesses.
        if not any(offer.template.program.roles for offer in offers):
            yield from offers
        if search:
            yield from search.ranked()
        yield from offers


class _Search:
    def __init__(self, catalogue: Catalogue, flow: _Flow, thread: Thread, offers: list[Offer]) -> None:
        self._catalogue, self._flow, self._thread, self._rules = catalogue, flow, thread, thread.rules
        self._offers = offers
        self._text = thread.work.text or ""
        self._position = len(thread.steps)
        self._details: dict[str, dict[str, str]] = {}
        self._weights: dict[str, float] = {}

    def _details_under(self, mask: Mask) -> dict[str, str]:
        if mask.key not in self._details:
            *_, rest = remainders(self._thread, mask)

            self._details[mask.key] = details_of(rest, self._position)
        return self._details[mask.key]

    def _differences(self, template: Template, context: Context) -> set[str]:
        return {
            path for path, _ in self._details_under(template.program.mask).items() ^ context.details.items()
        }

    def _agreement(self, template: Template, context: Context) -> float:
        """The share of the work that is copied, or is as it was. Settings count little against it, and never for it."""
        different = self._differences(template, context)
        if not different or "conventions.language" in different:
            return float(not different)
        same = len([path for path in context.details.keys() - different if not path.startswith(_SETTINGS)])
        same += len(template.program.holes) + bool(self._text)
        return same / (same + sum([0.25 if path.startswith(_SETTINGS) else 1 for path in different]))

    def _weight(self, terms: Iterable[str]) -> float:
        weights = self._weights
        return sum(
            weights.get(term) or weights.setdefault(term, self._flow.weight(term)) for term in sorted(terms)
        )

    def _unseen(self, template: Template, context: Context, *, reworded: bool) -> list[str]:
        paths = sorted(self._differences(template, context))
        lacking = ["This wording has not been seen with this answer."] if reworded else []
        if paths:
            lacking.append(
                f"The answer does not copy {', '.join(paths[:5])}, and has not been seen with this work's values there."
            )
        if (
            len(paths) == 1
            and context.runs == 1
            and template.guard.observations > 2
            and not paths[0].startswith(_SETTINGS)
        ):
            lacking.append(
                f"If {paths[0]} never bears on the answer, as a request id does not, add it to the policy's ignore."
            )
        return lacking or ["This work has not been seen with this answer."]

    def _pair(self, context_id: str) -> tuple[Template, Context]:
        context = self._catalogue.contexts[context_id]
        return self._catalogue.templates[context.template], context

    def ranked(self) -> Iterator[Offer]:
        words = TOKEN.findall(self._text[: 40 * _WORDS_INDEXED].lower())
        near = [offer.context.id for offer in self._offers]
        if words:
            near += self._flow.near(_terms(words))
        else:
            near += self._flow.alike(map("=".join, self._details_under(_WHOLE).items()))
        near = [context_id for context_id in dict.fromkeys(near) if context_id in self._flow.symbols]
        scored = self._read(near) if 0 < len(words) <= LONGEST_TEXT else self._as_worded(near, words)
        known = {(offer.context.id, *offer.facts["spans"]): offer for offer in self._offers}
        fitted = set()
        for _, context_id, spans, reworded in sorted(scored, key=lambda entry: (-entry[0], entry[1:])):
            if (context_id, *spans) in known:
                fitted.add(context_id)
            elif reworded and context_id in fitted:
                continue  # Its own wording fits better, and a second reading would only garble that draft.
            template, context = self._pair(context_id)
            unseen = partial(self._unseen, template, context, reworded=reworded)
            facts = self._thread.facts | {"spans": spans}
            if offer := known.get((context_id, *spans)) or offer_of(
                template, context, facts, self._rules, unseen
            ):
                yield offer

    def _likelihood(self, context_id: str, terms: set[str], norm: float) -> float | None:
        template, context = self._pair(context_id)
        theirs = _terms(self._flow.symbols[context_id])
        similarity = (
            self._weight(terms & theirs) / sqrt(norm * self._weight(theirs)) if terms and theirs else 1.0
        )
        agreement = self._agreement(template, context)
        if (
            similarity < _LEAST_SIMILARITY
            or agreement < _LEAST_AGREEMENT
            or context.position != self._position
        ):
            return None
        return (
            _SIMILARITY_WEIGHT * similarity
            + _AGREEMENT_WEIGHT * agreement
            + 0.3 * log(template.guard.observations + 1)
        )

    def _as_worded(self, near: list[str], words: list[str]) -> Iterator[tuple[float, str, list[str], bool]]:
        """Without a text, or with one too long to tag, a template's spans are filled only by its own wording."""
        terms = _terms(words)
        norm = self._weight(terms)
        for context_id in near:
            wording = self._pair(context_id)[1].wording or ("",)
            readings = parses(wording, self._text)[0][:1] if len(wording) > 1 else [[]]
            if readings and (likelihood := self._likelihood(context_id, terms, norm)) is not None:
                yield (
                    likelihood,
                    context_id,
                    readings[0],
                    len(wording) == 1 and wording[0] not in ("", self._text),
                )

    def _read(self, near: list[str]) -> Iterator[tuple[float, str, list[str], bool]]:
        roles = Counter(role for context_id in near for role in self._pair(context_id)[0].program.roles)
        taggings = self._flow.tagger.tag(self._text, (role for role, _ in roles.most_common(_MOST_ROLES)))
        best: dict[tuple[str, ...], list[Tagging]] = defaultdict(list)
        for tagging in taggings:
            best[tuple(sorted(role for role, _ in tagging.spans))].append(tagging)
        best.setdefault((), [Tagging(taggings[-1].score - 5, tuple(TOKEN.findall(self._text.lower())), ())])
        for wanted, readings in best.items():
            having = self._flow.by_roles.get(wanted, {})
            candidates = [i for i in near if i in having] or list(islice(reversed(having), 4))
            for tagging in readings[:2] if candidates else ():
                terms = _terms(tagging.symbols)
                norm = self._weight(terms)
                for context_id in candidates:
                    if (likelihood := self._likelihood(context_id, terms, norm)) is not None:
                        reworded = tagging.symbols != self._flow.symbols[context_id]
                        yield (
                            tagging.score + likelihood,
                            context_id,
                            self._spans(tagging, context_id),
                            reworded,
                        )

    def _spans(self, tagging: Tagging, context_id: str) -> list[str]:
        """Spans of one role are given out in the order in which the context's wording has them."""
        template, context = self._pair(context_id)
        roles, remaining = template.program.roles, list(tagging.spans)
        spans = [""] * len(roles)
        for number in map(int, (context.wording or ())[1::2]):
            taken = next(found for found in remaining if found[0] == symbol_of(roles[number]))
            remaining.remove(taken)
            spans[number] = self._text[slice(*taken[1])]
        return spans
