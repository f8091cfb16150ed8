"""One piece of work held against the index: its seed, and what its project's templates propose."""

from collections.abc import Iterator
from dataclasses import dataclass

from wellworn.core import templates
from wellworn.core.lazy import lazy
from wellworn.core.namespace import scope_of
from wellworn.core.policy import Zone
from wellworn.core.ranking import Ranking
from wellworn.core.trust import day_of
from wellworn.core.work import Work
from wellworn.graph.access import Caller
from wellworn.graph.cascade.own_runs import OwnRuns
from wellworn.graph.cascade.seeds import Seed as Seed
from wellworn.graph.cascade.seeds import own_first
from wellworn.graph.evidence.crystallization import criteria_of
from wellworn.graph.evidence.review import learned_under_policy
from wellworn.graph.memory.examples import Examples
from wellworn.graph.memory.parts import Scope, Shelf
from wellworn.graph.memory.view import View
from wellworn.graph.removal import markers
from wellworn.graph.storage.ledgers import Question, Trust, question_id
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.templates import Template, TemplateState

MOST_DRAFTS = 3
_SPARE_DRAFTS = 12


@dataclass(slots=True)
class Proposal:
    offer: templates.Offer
    template: Template
    pattern: PatternTemplate
    lender: str | None = None
    """Who lent the template, if it is not the project's own."""


class Inquiry:
    def __init__(
        self,
        caller: Caller,
        work: Work,
        development: bool,
        view: View,
        scope: Scope,
        shelf: Shelf,
        examples: Examples,
    ) -> None:
        self.caller = caller
        self.work = work
        self.development = development
        self.view = view
        self.revision = view.revision
        self.recalls = markers.withheld(view, work.namespace)
        self.scope = scope
        self.shelf = shelf
        self.examples = examples
        self.policy = view.policies.of(work.namespace)
        self.now = caller.store.clock()
        self.offers = scope.library.offers(self.thread) if scope.library.contexts else []
        self.withheld: list[str] = []
        """Why a template that fits this work is not proposed."""
        self.passed_over: list[str] = []
        """Copies that are no longer shared."""

    @lazy
    def thread(self) -> templates.Thread:
        return templates.Thread(self.work, self.policy.rules)

    def pass_over(self, pattern_id: str) -> None:
        self.passed_over.append(pattern_id)
        del self.seed

    @lazy
    def own(self) -> OwnRuns:
        return OwnRuns(self, self.examples.runs.values())

    @lazy
    def seed(self) -> Seed | None:
        return own_first(self, self._ranked()) if self.examples.runs else self._ranked()

    def _ranked(self) -> Seed | None:
        ranking = self.shelf.rankings[self.development]
        if not self.passed_over:
            return self._best(ranking)
        hidden = list(filter(None, map(ranking.get, self.passed_over)))
        try:
            for candidate in hidden:
                ranking.remove(candidate.id)
            return self._best(ranking)
        finally:
            ranking.put(*hidden)

    def _best(self, ranking: Ranking) -> Seed | None:
        policy = self.policy
        while Zone.ADAPT in policy.zones:
            best = ranking.best(
                self.work,
                development=self.development,
                weights=policy.weights,
                threshold=policy.seed_threshold,
                trial_threshold=policy.trial_threshold,
            )
            if best is None or (pattern := self.shelf.pattern(best.candidate.id)) is None:
                break
            if self.recalled(pattern.id, pattern.seq):
                break
            if not policy.expired(pattern.founded_at, self.now):
                return Seed(best, pattern)
            if not self._expired(pattern):
                break
            ranking.remove(pattern.id)
        return None

    def recalled(self, pattern_id: str | None, seq: int) -> bool:
        return self.recalls is not None and self.recalls.stops(pattern_id, seq)

    def _expired(self, pattern: PatternTemplate) -> bool:
        return self.view.policies.of(self.view.tenant).expired(pattern.founded_at, self.now)

    @lazy
    def dispute(self) -> Question | None:
        if not self.scope.disputed:
            return None
        asked = templates.work_digest(self.thread)
        return self.scope.disputed.get(question_id(scope_of(self.work.namespace), asked))

    def answer(self, offer: templates.Offer) -> str:
        return templates.answer_digest(self.work, offer.outcome, self.policy.rules)

    async def propose(self, offer: templates.Offer) -> Proposal | None:
        """The offer, unless its template is stopped or this answer is barred."""
        template = self.scope.template(offer.template.id)
        if template is None or not self.caller.sees(template.origin):
            return None
        pattern = self.shelf.pattern(template.pattern_id)
        if pattern is None:
            pattern = (await self.view.shelf(template.node_type, template.layer)).pattern(template.pattern_id)
        if self.recalled(template.pattern_id, template.seq):
            self.withheld.append(f"Pattern {template.pattern_id} is stopped by a recall or an erasure.")
        elif pattern is None or not pattern.live:
            self.withheld.append(f"Pattern {template.pattern_id} is deprecated.")
        elif self.policy.expired(template.founded_at, self.now) or self._expired(pattern):
            self.withheld.append(f"Template {template.id} has expired.")
        elif template.pending:
            self.withheld.append(f"Template {template.id} is being rebuilt, as evidence was taken away.")
        elif self.dispute and self.answer(offer) in self.dispute.rejected:
            self.withheld.append(f"The answer of template {template.id} was rejected for this work.")
        else:
            return Proposal(offer, template, pattern)
        return None

    async def drafts(self) -> list[Proposal]:
        found: list[Proposal | None] = []
        for limit in (MOST_DRAFTS, _SPARE_DRAFTS) if self.scope.library.contexts else ():
            offers = self.scope.library.drafts(self.thread, self.offers, limit)
            found = [await self.propose(offer) for offer in offers]
            if all(found):
                break
        return list(filter(None, found))[:MOST_DRAFTS]

    def obstacles(self, proposal: Proposal) -> Iterator[str]:
        """All that keeps a proposal from being replayed. It is replayed only if this yields nothing."""
        offer, template, policy = proposal.offer, proposal.template, self.policy
        if proposal.lender:
            yield f"The template is lent by {proposal.lender}. Only one that this project's own runs prove replays."
            return
        contributor = self.view.resident(Trust, template.trust_id)
        unmet = [c for c in criteria_of(template, contributor, policy, day_of(self.now)) if not c.met]
        yield from map(str, unmet)
        if template.state is not TemplateState.CRYSTALLIZED and not unmet:
            yield (
                "A rival compresses better."
                if template.outdone_by
                else "The template is not crystallized yet."
            )
        if not offer.admitted:
            yield from offer.lacking or ["The template's guard does not cover this work."]
        if self.dispute and len(self.dispute.accepted) > 1:
            yield "This work has had two different accepted answers."
        elif self.dispute and self.dispute.accepted and self.answer(offer) not in self.dispute.accepted:
            yield "This work has had another accepted answer."
        for rival in self.offers:
            if rival is not offer and rival.admitted and self.answer(rival) != self.answer(offer):
                yield "Another template admits this work and answers it differently."
                break
        for step in offer.outcome.steps:
            if not policy.may_replay(step):
                yield f"The step {step.op} has effects, and the policy's replayOperations does not list it."
        if Zone.REPLAY not in policy.zones:
            yield "The policy does not allow the REPLAY zone."
        if not learned_under_policy(self.view):
            yield "The evidence is being read again, as the policy's ignored paths changed."

    def may_replay(self, proposal: Proposal) -> bool:
        return next(self.obstacles(proposal), None) is None
