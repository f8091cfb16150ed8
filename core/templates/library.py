"""The live templates of one project and environment: what they offer for work, and what they learn from runs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from wellworn.core.templates.guard import Guard
from wellworn.core.templates.index import TemplateIndex
from wellworn.core.templates.offer import Offer, Template, offer_of
from wellworn.core.templates.rules import WorkFacts
from wellworn.core.templates.situation import (
    Situation,
    details_of,
    plain_wording,
    remainders,
    running_digests,
    wording_digest,
)
from wellworn.core.templates.training import TrainingExample
from wellworn.core.templates.wording import Wording, parses

_MOST_WORDINGS = 100
_CONTEXTS_COMPARED = 5
_WordingParses = tuple[str, list[list[str]]]


class Library(TemplateIndex):
    def __init__(self, parent: "Library | None" = None) -> None:
        super().__init__(parent)
        self.tested: set[str] = set()
        """The templates that fitted the work of the run learned last."""

    def fork(self) -> "Library":
        """An overlay for one write. Its `templates` and `contexts` are what that write has changed."""
        return Library(self)

    def offers(self, thread: WorkFacts) -> list[Offer]:
        """Every template that has been seen in this work's situation, once for each way to read the text."""
        offers = [offer for readings in self._fits(thread) for offer in readings]
        if len(offers) > 1:
            offers.sort(key=lambda offer: (offer.template.merit, offer.context.id))
        return offers

    def likely_noise(self, thread: WorkFacts, template: Template) -> str | None:
        """The single uncopied path at which this work differs from the template's latest runs, if there is one.

        Such a path probably holds noise, like a request id, that the policy could ignore.
        """
        position = len(thread.steps)
        contexts = islice(self.contexts_of(template.id), _CONTEXTS_COMPARED * (position + 1))
        latest = [context for context in contexts if context.position == position]
        if len(latest) < 3 or any(context.runs > 1 for context in latest):
            return None
        *_, rest = remainders(thread, template.program.mask)
        own = details_of(rest, position).items()
        paths = {path for context in latest for path, _ in own ^ context.details.items()}
        return paths.pop() if len(paths) == 1 else None

    def _fits(self, thread: WorkFacts) -> Iterator[list[Offer]]:
        """For each context that fits, an offer for each way to read the text."""
        work, text = thread.work, thread.work.text
        masks, wordings = self.masks_and_wordings((work.node_type, work.layer, thread.boundary), text)
        readings = _parse_wordings(wordings, text) if text and wordings else []
        for mask in masks:
            running = running_digests(thread, mask)[-1]
            plain: _WordingParses = wording_digest(plain_wording(thread, mask)), [[]]
            for worded, found in [plain, *readings]:
                for template, context in self.in_situation(running + worded) if found else ():
                    own = template.program.mask.key == mask.key
                    if own and (filled := _filled(template, context, thread, found)):
                        yield filled

    def _tests(self, training_example: TrainingExample) -> Iterator[tuple[list[Offer], Offer | None]]:
        """For each context that fits the run's work: its offers, and the one that gives the run's first answer."""
        for offers in list(self._fits(training_example.start)):
            yield offers, next((offer for offer in offers if training_example.begins_with(offer)), None)

    def learn(self, training_example: TrainingExample, new_id: str) -> str:
        """Learn from an accepted run, and return the id of the one template that it counts for.

        That is the best template that reproduces the run, or a new one. Fitting templates that were wrong get
        a miss.
        """
        right, wrong, self.tested = [], [], set()
        for offers, agreeing in self._tests(training_example):
            self.tested.add(offers[0].template.id)
            reproduced = training_example.follow(agreeing, self) if agreeing else False
            if reproduced and agreeing:
                right.append(agreeing)
            elif reproduced is False:
                wrong.append(offers[0])
        if right:
            best = min(right, key=lambda offer: (offer.template.merit, offer.context.id))
            template, wording, spans = best.template, best.context.wording, best.facts["spans"]
        else:
            program, wording, spans = training_example.abstracted()
            template = self.with_program(program.key) or Template(id=new_id, program=program, guard=Guard())
        for offer in {offer.template.id: offer for offer in wrong}.values():
            self._miss(offer)
        training_example.teach(self, self.template(template.id) or template, wording, spans)
        return template.id

    def refute(self, training_example: TrainingExample) -> list[str]:
        """A rejected run is a miss for each template that would have given its answer."""
        giving = {
            offer.template.id: offer
            for _, offer in self._tests(training_example)
            if offer and training_example.follow(offer, self) is not False
        }
        for offer in giving.values():
            self._miss(offer)
        return sorted(giving)

    def _miss(self, offer: Offer) -> None:
        template = offer.template
        self.put_template(replace(template, guard=template.guard.after_miss()))

    def reset(self, template_id: str) -> None:
        if template := self.template(template_id):
            self.remove_contexts(template_id)
            self.put_template(replace(template, guard=template.guard.emptied()))

    def relearn(self, template_id: str, training_example: TrainingExample) -> None:
        """After `reset`, count one of the template's runs again."""
        template = self.template(template_id)
        if template is None:
            return
        for _, offer in self._tests(training_example):
            if offer and offer.template.id == template_id and training_example.follow(offer, self):
                training_example.teach(self, template, offer.context.wording, offer.facts["spans"])
                return
        _, wording, spans = training_example.abstracted()
        if not template.program.roles:
            wording, spans = plain_wording(training_example.thread, template.program.mask), []
        # A run whose spans cannot be found again adds nothing, which only makes the guard narrower.
        if len(spans) == len(template.program.roles) and training_example.is_given_by(
            template.program, spans
        ):
            training_example.teach(self, template, wording, spans)


def first_readings(offers: list[Offer]) -> list[Offer]:
    first: dict[str, Offer] = {}
    for offer in offers:
        first.setdefault(offer.context.id, offer)
    return list(first.values())


def _parse_wordings(wordings: set[Wording], text: str) -> list[_WordingParses]:
    literal_first = sorted(
        wordings, key=lambda wording: (-sum(len(str(part)) for part in wording[::2]), str(wording))
    )
    return [(wording_digest(wording), parses(wording, text)[0]) for wording in literal_first[:_MOST_WORDINGS]]


def _filled(
    template: Template, context: Situation, thread: WorkFacts, readings: list[list[str]]
) -> list[Offer]:
    offers = (offer_of(template, context, thread.facts | {"spans": spans}) for spans in readings)
    return list(filter(None, offers))
