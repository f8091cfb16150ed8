"""Before a run is learned, the answer that would have been given for each of its calls is scored against it."""

import asyncio
from dataclasses import dataclass, field

from wellworn.core import prediction, templates
from wellworn.core.evidence.model_calls import ModelCall
from wellworn.core.evidence.tokens import Claim
from wellworn.core.evidence.verdicts import counting, is_conclusive
from wellworn.core.namespace import scope_of
from wellworn.core.policy import Zone
from wellworn.core.work import Outcome
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.cache.measurement import MeasurementCache
from wellworn.graph.cache.tenant import TenantCache
from wellworn.graph.learning import examples
from wellworn.graph.learning.following import FollowedOffers
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.nodes.examples import Example
from wellworn.graph.nodes.runs import Impl

_PREDICTIONS = 3
_INLINE_CHARS = 16_000


@dataclass(frozen=True)
class WithheldAnswer:
    """The answer that Wellworn had for one call of a run."""

    position: int
    audit: bool
    agreed: bool
    outcome: Outcome


@dataclass
class ScoredRun:
    examples: list[Example] = field(default_factory=list)
    withheld: list[WithheldAnswer] = field(default_factory=list)


class PredictionScorer:
    """Scores the runs of one request in order. Each is learned ahead of the write, for the next to be scored by."""

    def __init__(self, caller: Caller, *, batch: bool) -> None:
        self._caller, self._store = caller, caller.store
        self._batch = batch
        self._predicting: dict[MeasurementCache, bool] = {}
        """For each measurement, whether its latest call was worth predicting."""
        self._ahead: list[tuple[MeasurementCache, Example]] = []

    async def score(
        self, tenant_cache: TenantCache, impl: Impl, analysis: RunAnalysis, followed: FollowedOffers
    ) -> ScoredRun:
        scored, run = ScoredRun(), analysis.run
        rules = tenant_cache.policies.of(impl.namespace).rules
        conclusive = is_conclusive(counting(filter(None, [run.verdict]), run.actor))
        for number, call in enumerate(analysis.calls):
            copied, audit = followed.copies.get(call.offset), followed.audits.get(call.offset)
            # An audit always counts: a thread that ends where a step was withheld has disagreed with it.
            skipped = (call.is_empty or number >= examples.MOST_CALLS) and not audit
            if skipped or (copied and not conclusive):
                continue
            arguments = impl, call, rules, self._store.secret
            small = len(impl.content) < _INLINE_CHARS
            row = (
                examples.example_of(*arguments)
                if small
                else await asyncio.to_thread(examples.example_of, *arguments)
            )
            part = await tenant_cache.measurement(row.measurement_id)
            row.vector = await self._store.vector_of(row.text)
            row.embedded_by = self._store.embedder.name if row.vector else row.embedded_by
            row.rejected = run.verdict is not None and not run.verdict.accepted
            scored.examples.append(row)
            known = part.example(row.id) is not None
            assert row.content is not None
            self._predicting[part] = part.novelty.worth_predicting(row.content.program, batch=self._batch)
            if (audit or self._predicting[part]) and not (copied and copied.zone == Zone.REPLAY):
                await self._try(tenant_cache, part, impl, call, row, audit, scored)
            if not known:
                row.seq = part.newest + 1
                part.put(row)
                self._ahead.append((part, row))
        return scored

    async def _try(
        self,
        tenant_cache: TenantCache,
        part: MeasurementCache,
        impl: Impl,
        call: ModelCall,
        row: Example,
        audit: Claim | None,
        scored: ScoredRun,
    ) -> None:
        assert row.content is not None
        rules, model = tenant_cache.policies.of(impl.namespace).rules, self._store.embedder.name
        await part.learn(model, patient=True)
        predictions = await part.predict(row.content.request, row.vector, model, _PREDICTIONS)
        answer = call.answer(rules)
        agreed = [templates.answer_digest(call.work, one.outcome, rules) == answer for one in predictions]
        if audit and audit.features is not None:
            row.trial = examples.replay_trial(
                audit.features,
                audit.confidence,
                agreed=audit.answer == answer,
                weight=audit.weight,
                audit=True,
            )
        else:
            confidences = [part.calibration.confidence(one.features) for one in predictions]
            row.trial = prediction.trial_of(predictions, confidences, agreed, weight=1.0, audit=False)
        right = [
            source for one, same in zip(predictions, agreed, strict=True) if same for source in one.sources
        ]
        confirmed = (source.template_id for source in map(part.example, right) if source)
        impl.confirms = sorted({*impl.confirms, *filter(None, confirmed)})

        shown = [one.outcome for one in predictions if self._may_show(part, one)]
        if audit:
            library = (await tenant_cache.scope(scope_of(impl.namespace))).library
            shown += [offer.outcome for offer in library.offers(templates.WorkFacts(call.work, rules))]
            shown = [one for one in shown if templates.answer_digest(call.work, one, rules) == audit.answer]
        elif not (predictions and shown and shown[0] is predictions[0].outcome):
            return
        if shown and self._caller.may(Role.READ):
            same = audit.answer == answer if audit else agreed[0]
            scored.withheld.append(WithheldAnswer(call.start, audit is not None, same, shown[0]))

    def _may_show(self, part: MeasurementCache, predicted: prediction.Prediction) -> bool:
        sources = map(part.known, predicted.sources)
        return not predicted.private and any(row and self._caller.sees(row.namespace) for row in sources)

    async def finish(self) -> None:
        """After the write, whether or not it was committed."""
        for part, row in self._ahead:
            part.drop_unless_stored(row)
        for part in filter(self._predicting.get, self._predicting):
            await part.learn(self._store.embedder.name, patient=True)
