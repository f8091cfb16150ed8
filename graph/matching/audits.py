"""Each replay may be held back for a blind audit: the caller runs its model, and the answers are compared."""

from wellworn.core.policy import Zone
from wellworn.graph.matching.context import MatchContext, Proposal
from wellworn.graph.matching.decision import Audit, Decision, Level


def replay_or_audit(
    context: MatchContext,
    proposal: Proposal,
    level: Level,
    reason: str,
    *,
    source: str,
    last_audit: int,
    rate: float,
) -> Decision:
    """Replay the proposal, or withhold it at random as an audit. `source` is the audited template or measurement."""
    store = context.caller.store
    rate = store.unaudited.audit_rate(source, last_audit, rate)
    if store.random.random() >= rate:
        store.unaudited.count(source, last_audit)
        return Decision(context, Zone.REPLAY, level, reason, replay=proposal)
    reason = (
        "This would replay, and is an audit: call your model, and record the run with this id in followed."
    )
    return Decision(context, Zone.CREATE, level, reason, withheld=Audit(proposal, 1 / rate))
