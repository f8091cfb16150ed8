"""What the predictor proposes for a piece of work: a replay within the error budget, or drafts."""

from collections.abc import Collection
from dataclasses import dataclass

from wellworn.core import templates
from wellworn.core.lazy import lazy
from wellworn.core.namespace import scope_of
from wellworn.core.prediction import Prediction, Request, RequestReader
from wellworn.core.templates.library import first_readings
from wellworn.graph.cache.measurement import MeasurementCache
from wellworn.graph.learning.examples import measurement_id_of
from wellworn.graph.learning.predicted_patterns import predicted_id, predicted_pattern
from wellworn.graph.matching.audits import replay_or_audit
from wellworn.graph.matching.context import MOST_DRAFTS, MatchContext, Proposal
from wellworn.graph.matching.decision import Decision, Level
from wellworn.graph.nodes.examples import Example
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.precedents import embedded_text
from wellworn.graph.nodes.rows import derived_id
from wellworn.graph.nodes.templates import Template

_SPARE_DRAFTS = 12


@dataclass
class Predictions:
    context: MatchContext
    reader: RequestReader
    measurement_id: str
    measurement: MeasurementCache
    _best: list[Prediction] | None = None

    @lazy
    def request(self) -> Request:
        return self.reader.request(self.context.user)

    async def best(self) -> list[Prediction]:
        if self._best is None:
            self._best = await self.predict(MOST_DRAFTS)
        return self._best

    async def predict(self, limit: int, without: Collection[str] = ()) -> list[Prediction]:
        store = self.context.caller.store
        vector = await store.vector_of(embedded_text(self.request.text))
        return await self.measurement.predict(self.request, vector, store.embedder.name, limit, without)

    def ended_templates(self) -> set[str]:
        """The templates that have examples here, and are retired or gone."""
        context = self.context
        found = {name: context.scope.template(name) for name in self.measurement.accepted}
        return {name for name, template in found.items() if template is None or context.has_ended(template)}

    def sources(self, prediction: Prediction) -> list[tuple[Example, Template | None]]:
        """The examples behind it that this caller may be shown and that have not expired, with their templates."""
        context, found = self.context, []
        for row in map(self.measurement.example, prediction.sources):
            if row is None or not context.caller.sees(row.namespace):
                continue
            template = context.scope.template(row.template_id or "")
            if row.template_id is None:
                if not context.policy.expired(row.at, context.now):
                    found.append((row, template))
            elif template and context.caller.sees(template.origin) and not context.has_ended(template):
                found.append((row, template))
        return found

    def propose(self, prediction: Prediction, *, draft: bool) -> Proposal | None:
        """A draft needs an accepted run behind it. A replay under a budget does not."""
        context, sources = self.context, self.sources(prediction)
        if prediction.private:
            context.withheld.append("An answer is withheld, as fewer than three other users have had it.")
            return None
        own = list({template.id: template for _, template in sources if template}.values())
        if not (own if draft else sources) or context.is_barred(prediction.outcome):
            return None
        patterns = list(filter(None, [context.pattern_of(template, draft=draft) for template in own]))
        pattern_id = predicted_id(self.measurement_id, prediction.program.key)
        if len(patterns) < len(own) or self._is_stopped(pattern_id):
            return None
        pattern = patterns[0] if own else self._stand_in(pattern_id)
        return Proposal(
            prediction.outcome,
            own[0] if own else self._template_for(prediction, pattern),
            pattern,
            self.measurement.calibration.confidence(prediction.features),
            tuple(dict.fromkeys(row.run_id for row, _ in sources)),
        )

    def _is_stopped(self, pattern_id: str) -> bool:
        context = self.context
        pattern = context.pattern_cache.pattern(pattern_id)
        if pattern and (not pattern.live or context.recalled(pattern.id, pattern.seq)):
            context.withheld.append(f"Pattern {pattern.id} is deprecated or recalled.")
            return True
        return False

    def _stand_in(self, pattern_id: str) -> PatternTemplate:
        """The pattern that stands for an answer while no accepted run gives it."""
        context = self.context
        return context.pattern_cache.pattern(pattern_id) or predicted_pattern(
            pattern_id, context.work, 0, context.now
        )

    def _template_for(self, prediction: Prediction, pattern: PatternTemplate) -> Template:
        work, scope = self.context.work, scope_of(self.context.work.namespace)
        return Template(
            id=derived_id("tpl", pattern.id),
            tenant=pattern.tenant,
            name=f"{work.node_type} template",
            seq=0,
            scope=scope,
            origin=work.namespace,
            pattern_id=pattern.id,
            node_type=work.node_type,
            layer=work.layer,
            program=prediction.program,
            guard=templates.Guard(),
            founded_at=pattern.founded_at,
        )


async def predictions_for(context: MatchContext) -> Predictions:
    reader = RequestReader(context.thread)
    measurement_id = measurement_id_of(context.work, reader.group)
    context.measurement = await context.tenant_cache.measurement(measurement_id)
    return Predictions(context, reader, measurement_id, context.measurement)


async def replay(predictions: Predictions) -> Decision | None:
    context, measurement, budget = predictions.context, predictions.measurement, predictions.context.budget
    if not budget:
        return None
    calibration, why_not = measurement.calibration, context.over_budget
    if (threshold := calibration.threshold(budget, context.policy.replay_operations)) is None:
        why_not.append(calibration.shortfall(budget, context.policy.replay_operations))
    elif context.recalls and context.recalls.recounting:
        why_not.append("A recall or an erasure is under way.")
    elif not (best := await predictions.best()):
        why_not.append("No earlier answer can be filled from this work.")
    elif proposal := predictions.propose(best[0], draft=False):
        why_not += [*best[0].obstacles, *context.forbidden(proposal.outcome)]
        if proposal.confidence < threshold:
            why_not.append(
                f"The best answer has a confidence of {proposal.confidence:.3f}, "
                f"and a budget of {budget:g} needs {threshold:.3f}."
            )
        if not why_not:
            proposal.features = tuple(round(feature, 4) for feature in best[0].features)
            rate = context.policy.audit_rate
            return replay_or_audit(
                context,
                proposal,
                Level.L2,
                f"Answers as confident as this one have agreed with the model within the budget of {budget:g}.",
                source=predictions.measurement_id,
                last_audit=measurement.last_audit,
                rate=rate and max(rate, calibration.audit_rate(budget, best[0].features)),
            )
    return None


async def drafts(predictions: Predictions) -> list[Proposal]:
    context, measurement = predictions.context, predictions.measurement
    found = [proposal for proposal in context.known if context.pattern_of(proposal.template, draft=True)]
    best = await predictions.best() if measurement.accepted else []
    proposed = [predictions.propose(one, draft=True) for one in best]
    if not all(proposed):
        # The examples of a retired template may fill every place among the neighbours, and hide its successor.
        ended = predictions.ended_templates()
        if ended or len(best) == MOST_DRAFTS:
            more = await predictions.predict(_SPARE_DRAFTS, ended)
            proposed = [predictions.propose(one, draft=True) for one in more]
    found += filter(None, proposed)
    # A template outlives the examples of its runs, which are pruned or dropped for their age.
    # Nothing is then known of whose data it holds, so it is not offered for a named user.
    for offer in () if context.work.user else first_readings(context.offers):
        if offer.template.id not in measurement.accepted and (proposal := context.propose(offer, draft=True)):
            found.append(proposal)
    distinct: dict[str, Proposal] = {}
    for proposal in found:
        distinct.setdefault(templates.exact_digest(proposal.outcome), proposal)
    return list(distinct.values())[:MOST_DRAFTS]
