"""Tests templates against one judged run, and updates a template's evidence from it."""

from dataclasses import replace

from wellworn.core.canonical import Json, canonical, digest
from wellworn.core.lazy import lazy
from wellworn.core.templates.abstraction import abstract
from wellworn.core.templates.index import TemplateIndex
from wellworn.core.templates.nodes import Facts
from wellworn.core.templates.offer import Offer, Template, bounded_outcome, follows, values_at
from wellworn.core.templates.paths import Unfillable
from wellworn.core.templates.program import Program
from wellworn.core.templates.rules import Rules, WorkFacts
from wellworn.core.templates.situation import (
    Situation,
    details_of,
    plain_wording,
    remainders,
    running_digests,
    wording_digest,
)
from wellworn.core.templates.stages import exact_digest, outcome_of, segments
from wellworn.core.templates.wording import Wording, wording_of
from wellworn.core.work import Run


def _context_id(template_id: str, situation: str) -> str:
    return digest([template_id, situation], size=12)


class TrainingExample:
    def __init__(self, run: Run, rules: Rules) -> None:
        self.run = run
        self.rules = rules
        self._steps = run.work.steps + run.steps
        self.thread = WorkFacts(run.work, rules, run.steps)
        self.start = WorkFacts(run.work, rules) if run.steps else self.thread
        self._abstracted: tuple[Program, Wording | None, list[str]] | None = None
        self._remainders: dict[str, list[Json]] = {}

    @lazy
    def _answers(self) -> dict[int, str]:
        """The digest of what the run did, by the number of steps after which it did so."""
        return {
            start: exact_digest(outcome_of(self.run, self._steps[start:end], complete))
            for start, end, complete in segments(self._steps, len(self.run.work.steps))
        }

    def abstracted(self) -> tuple[Program, Wording | None, list[str]]:
        """The run's own program, with its wording and spans. It needs no library, and is slow on a large run."""
        if self._abstracted is None:
            program, places = abstract(self.run, self.thread.facts)
            text = self.run.work.text or ""
            wording = wording_of(text, places) if places else plain_wording(self.thread, program.mask)
            self._abstracted = program, wording, [text[slice(*place)] for place in places]
        return self._abstracted

    def begins_with(self, offer: Offer) -> bool:
        return exact_digest(offer.outcome) == self._answers[offer.context.position]

    def _gives(self, program: Program, facts: Facts, position: int) -> bool:
        try:
            return exact_digest(bounded_outcome(program, facts, position)) == self._answers[position]
        except Unfillable:
            return False

    def is_given_by(self, program: Program, spans: list[str]) -> bool:
        facts = self.thread.facts | {"spans": spans}
        if program.given != len(self.run.work.steps) or not all(
            self._gives(program, facts, n) for n in self._answers
        ):
            return False
        try:
            return follows(program, facts, len(self._steps))
        except Unfillable:
            return False

    def follow(self, offer: Offer, index: TemplateIndex) -> bool | None:
        """Check the rest of the run against an offer that gave its first answer.

        True if the template reproduces the whole run. False if it is wrong in a situation that it has seen.
        None if it differs only in a situation that it has not seen, which does not count as a miss.
        """
        program, spans = offer.template.program, offer.facts["spans"]
        if len(self._answers) == 1:
            return program.given == offer.context.position or None
        if self.is_given_by(program, spans):
            return True
        facts, worded = self.thread.facts | {"spans": spans}, wording_digest(offer.context.wording)
        running = running_digests(self.thread, program.mask)
        for position in self._answers:
            if not index.context(_context_id(offer.template.id, running[position] + worded)):
                return None
            if not self._gives(program, facts, position):
                return False
        return None

    def teach(
        self, index: TemplateIndex, template: Template, wording: Wording | None, spans: list[str]
    ) -> None:
        """Count this run for the template, and note each situation of its thread."""
        run, program, thread = self.run, template.program, self.thread
        values = values_at(program, thread.facts | {"spans": spans}, len(self._steps))
        outcome = [
            [[step.op, step.args] for step in run.steps],
            run.output,
            [[f.path, f.content] for f in run.files],
        ]
        guard = template.guard.after_hit(program, values, len(canonical(outcome)))
        index.put_template(replace(template, guard=guard))
        running, worded = running_digests(thread, program.mask), wording_digest(wording)
        for position in range(program.given, len(self._steps) + 1):
            situation = running[position] + worded
            context_id = _context_id(template.id, situation)
            old = index.context(context_id) or self._new_context(
                template, context_id, position, situation, wording
            )
            index.put_context(replace(old, runs=old.runs + 1))

    def _new_context(
        self, template: Template, context_id: str, position: int, situation: str, wording: Wording | None
    ) -> Situation:
        if template.id not in self._remainders:
            self._remainders[template.id] = list(remainders(self.thread, template.program.mask))
        return Situation(
            id=context_id,
            template=template.id,
            position=position,
            situation=situation,
            boundary=self.start.boundary,
            wording=wording,
            details=details_of(self._remainders[template.id][position], position),
        )
