"""The state of one match: the work, the caches, its seed, and what the project's templates propose."""

from collections.abc import Iterator
from dataclasses import dataclass

from wellworn.core import templates
from wellworn.core.lazy import lazy
from wellworn.core.namespace import scope_of
from wellworn.core.patterns.ranking import Ranking
from wellworn.core.policy import Zone
from wellworn.core.work import Outcome, Work
from wellworn.graph.access.audience import Audience
from wellworn.graph.access.caller import Caller
from wellworn.graph.cache.file_runs import FileRunCache
from wellworn.graph.cache.measurement import MeasurementCache
from wellworn.graph.cache.patterns import PatternCache
from wellworn.graph.cache.templates import TemplateCache
from wellworn.graph.cache.tenant import TenantCache
from wellworn.graph.learning import holds
from wellworn.graph.learning.review import learned_under_policy
from wellworn.graph.matching.own_runs import OwnRuns
from wellworn.graph.matching.scaffold_size import small_enough
from wellworn.graph.matching.seeds import Seed as Seed
from wellworn.graph.matching.seeds import prefer_own_style
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.questions import Question, question_id
from wellworn.graph.nodes.runs import user_digest
from wellworn.graph.nodes.templates import Template

MOST_DRAFTS = 3


@dataclass(slots=True)
class Proposal:
    """An outcome that may be replayed or drafted, with the template and pattern that it came from."""

    outcome: Outcome
    template: Template
    pattern: PatternTemplate
    confidence: float
    sources: tuple[str, ...]
    """The runs whose content it holds."""
    lender: str | None = None
    """Who lent the template, if it is not the project's own."""
    features: tuple[float, ...] | None = None
    """Set for a replay under an error budget."""


class MatchContext:
    def __init__(
        self,
        caller: Caller,
        work: Work,
        development: bool,
        max_error: float | None,
        tenant_cache: TenantCache,
        scope: TemplateCache,
        pattern_cache: PatternCache,
        examples: FileRunCache,
    ) -> None:
        self.caller = caller
        self.work = work
        self.development = development
        self.tenant_cache = tenant_cache
        self.revision = tenant_cache.revision
        self.recalls = holds.recall_filter(tenant_cache, work.namespace)
        self.scope = scope
        self.pattern_cache = pattern_cache
        self.examples = examples
        self.policy = tenant_cache.policies.of(work.namespace)
        self.budget = self.policy.budget(work.node_type, max_error)
        self.now = caller.store.clock()
        self.offers = scope.library.offers(self.thread) if scope.library.contexts else []
        self.withheld: list[str] = []
        """Why a template that fits this work is not proposed."""
        self.skipped_seeds: list[str] = []
        """The ids of patterns to skip as seeds: copies that are no longer shared."""
        self.known: list[Proposal] = []
        """Answers of crystallized templates that were accepted for this exact work, but may not replay."""
        self.question: Question | None = None
        """The evidence for this exact work. It is loaded only if a crystallized template fits."""
        self.measurement: MeasurementCache | None = None
        self.over_budget: list[str] = []
        """Why the error budget allows no replay."""
        self._last_answer: tuple[Outcome, str] | None = None

    @lazy
    def user(self) -> str | None:
        return user_digest(self.work, self.caller.store.secret)

    @lazy
    def thread(self) -> templates.WorkFacts:
        return templates.WorkFacts(self.work, self.policy.rules)

    @lazy
    def audience(self) -> Audience:
        return Audience.of_work(self.work)

    def skip_seed(self, pattern_id: str) -> None:
        self.skipped_seeds.append(pattern_id)
        del self.seed

    @lazy
    def own(self) -> OwnRuns:
        return OwnRuns(self, small_enough(self.examples.runs.values(), self.work))

    @lazy
    def seed(self) -> Seed | None:
        return prefer_own_style(self, self._ranked_seed()) if self.examples.runs else self._ranked_seed()

    def _ranked_seed(self) -> Seed | None:
        ranking = self.pattern_cache.rankings[self.development]
        if not self.skipped_seeds:
            return self._best_seed(ranking)
        hidden = list(filter(None, map(ranking.get, self.skipped_seeds)))
        try:
            for candidate in hidden:
                ranking.remove(candidate.id)
            return self._best_seed(ranking)
        finally:
            ranking.put(*hidden)

    def _best_seed(self, ranking: Ranking) -> Seed | None:
        policy = self.policy
        while Zone.ADAPT in policy.zones:
            best = ranking.best(
                self.work,
                development=self.development,
                weights=policy.weights,
                threshold=policy.seed_threshold,
                trial_threshold=policy.trial_threshold,
            )
            if best is None or (pattern := self.pattern_cache.pattern(best.candidate.id)) is None:
                break
            if self.recalled(pattern.id, pattern.seq):
                break
            if not policy.expired(pattern.founded_at, self.now):
                return Seed(best, pattern)
            if not self._pattern_expired(pattern):
                break
            ranking.remove(pattern.id)
        return None

    def recalled(self, pattern_id: str | None, seq: int) -> bool:
        return self.recalls is not None and self.recalls.stops(pattern_id, seq)

    def _pattern_expired(self, pattern: PatternTemplate) -> bool:
        return self.tenant_cache.policies.of(self.tenant_cache.tenant).expired(pattern.founded_at, self.now)

    @lazy
    def question_id(self) -> str:
        return question_id(scope_of(self.work.namespace), templates.work_digest(self.thread))

    @lazy
    def dispute(self) -> Question | None:
        return self.scope.disputed.get(self.question_id) if self.scope.disputed else None

    def answer(self, outcome: Outcome) -> str:
        """The outcome's digest. The last one is kept, since several checks in a row ask for it."""
        if self._last_answer is None or self._last_answer[0] is not outcome:
            self._last_answer = outcome, templates.answer_digest(self.work, outcome, self.policy.rules)
        return self._last_answer[1]

    def is_barred(self, outcome: Outcome) -> bool:
        barred = self.dispute is not None and self.answer(outcome) in self.dispute.rejected
        if barred:
            self.withheld.append("An answer was rejected for this work, or failed an audit, and is barred.")
        return barred

    async def matches_flags(self, draft: Proposal) -> bool:
        files = draft.outcome.files
        if not files or draft in self.known or (await self.own.switches()).allow(files):
            return True
        self.withheld.append("A draft is withheld, as its code was written for another value of a flag.")
        return False

    def has_ended(self, template: Template) -> bool:
        """Whether the template has ended permanently, so that later runs start a new one."""
        pattern = self.pattern_cache.pattern(template.pattern_id)
        return pattern is None or bool(pattern.closed) or self._template_expired(template, pattern)

    def _template_expired(self, template: Template, pattern: PatternTemplate) -> bool:
        return self.policy.expired(template.founded_at, self.now) or self._pattern_expired(pattern)

    def pattern_of(self, template: Template, *, draft: bool) -> PatternTemplate | None:
        """The template's pattern, unless something stops the template."""
        pattern = self.pattern_cache.pattern(template.pattern_id)
        if self.recalled(template.pattern_id, template.seq):
            self.withheld.append(f"Pattern {template.pattern_id} is stopped by a recall or an erasure.")
        elif pattern is None or not pattern.live:
            self.withheld.append(f"Pattern {template.pattern_id} is deprecated.")
        elif self._template_expired(template, pattern):
            self.withheld.append(f"Template {template.id} has expired.")
        elif template.pending:
            self.withheld.append(f"Template {template.id} is being rebuilt, as evidence was taken away.")
        elif template.contradictions or (draft and template.rejections):
            cause = "An audit of" if template.contradictions else "An answer of"
            verb = "got another answer" if template.contradictions else "was rejected"
            self.withheld.append(
                f"{cause} template {template.id} {verb}, so it is suspended until an accepted run "
                "gives its answer independently."
            )
        else:
            return pattern
        return None

    def propose(self, offer: templates.Offer, *, draft: bool) -> Proposal | None:
        """The offer, unless its template is stopped or this answer is barred."""
        template = self.scope.template(offer.template.id)
        if template is None or not self.caller.sees(template.origin) or self.is_barred(offer.outcome):
            return None
        if (pattern := self.pattern_of(template, draft=draft)) is None:
            return None
        sources = tuple(filter(None, [template.founder_id]))
        return Proposal(offer.outcome, template, pattern, template.guard.success, sources)

    def forbidden(self, outcome: Outcome) -> Iterator[str]:
        """The reasons why the policy forbids any replay of this outcome."""
        for step in outcome.steps:
            if not self.policy.may_replay(step):
                yield f"The step {step.op} has effects, and the policy's replayOperations does not list it."
        if Zone.REPLAY not in self.policy.zones:
            yield "The policy does not allow the REPLAY zone."
        if not learned_under_policy(self.tenant_cache):
            yield "The evidence is being read again, as the policy's ignored paths changed."
