"""Each replay may be held back for a blind audit: the caller runs its model, and the answers are compared."""

from wellworn.core.policy import Zone
from wellworn.graph.cascade.decision import Audit, Decision, Level
from wellworn.graph.cascade.inquiry import Inquiry, Proposal


def replay_or_audit(
    inquiry: Inquiry,
    proposal: Proposal,
    level: Level,
    reason: str,
    *,
    source: str,
    last_audit: int,
    rate: float,
) -> Decision:
    """`source` is the template or measurement whose audits these are."""
    store = inquiry.caller.store
    rate = store.unaudited.audit_rate(source, last_audit, rate)
    if store.random.random() >= rate:
        store.unaudited.count(source, last_audit)
        return Decision(inquiry, Zone.REPLAY, level, reason, replay=proposal)
    reason = (
        "This would replay, and is an audit: call your model, and record the run with this id in followed."
    )
    return Decision(inquiry, Zone.CREATE, level, reason, withheld=Audit(proposal, 1 / rate))
