"""What a match answers. Whatever the zone does not rest on is worked out only when it is asked for."""

from dataclasses import dataclass, field
from enum import StrEnum

from wellworn.core import tokens
from wellworn.core.lazy import lazy
from wellworn.core.policy import Zone
from wellworn.graph.cascade import precedents
from wellworn.graph.cascade.inquiry import Inquiry, Proposal
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.runs import Impl


class Level(StrEnum):
    L1 = "L1"
    L2 = "L2"
    RANKED = "RANKED"
    L3 = "L3"
    SEMANTIC = "SEMANTIC"
    NONE = "NONE"


@dataclass
class Decision:
    inquiry: Inquiry
    zone: Zone
    level: Level
    reason: str
    replay: Proposal | None = None
    drafts: list[Proposal] = field(default_factory=list)
    audit: bool = False
    """Whether the first draft stands in for a replay."""
    found: list[Impl] | None = None
    shared: PatternTemplate | None = None
    """Another's pattern with this boundary. It gave nothing to follow, so the token does not name it."""

    @property
    def best(self) -> Proposal | None:
        return self.replay or next(iter(self.drafts), None)

    @property
    def pattern(self) -> PatternTemplate | None:
        source = self.best or self.inquiry.seed
        return source.pattern if source else self.shared

    @lazy
    def id(self) -> str:
        if self.best and (self.replay or self.audit):
            return self.outcome_id(self.best)
        seed, pattern = self.inquiry.seed, None if self.shared else self.pattern
        return self._sign(
            tokens.Claim(self.zone, pattern.id if pattern else None, seed.pattern.id if seed else None)
        )

    def outcome_id(self, proposal: Proposal) -> str:
        return self._sign(
            tokens.Claim(
                self.zone,
                pattern=proposal.pattern.id,
                template=proposal.template.id,
                audit=self.audit and proposal is self.best,
                position=len(self.inquiry.work.steps),
                answer=self.inquiry.answer(proposal.offer),
            )
        )

    def sign_scaffold(self, claim: tokens.Claim) -> str:
        seed = self.inquiry.seed
        return self._sign(claim._replace(seed=seed.pattern.id if seed else None))

    @lazy
    def _intent(self) -> str:
        return tokens.intent_digest(self.inquiry.work)

    def _sign(self, claim: tokens.Claim) -> str:
        claim = claim._replace(revision=self.inquiry.revision)
        return tokens.sign(claim, self._intent, self.inquiry.caller.store.secret)

    @property
    def lacking(self) -> list[str]:
        if self.replay:
            return []
        obstacles = list(self.inquiry.obstacles(self.best)) if self.best else []
        reasons = list(dict.fromkeys(self.inquiry.withheld + obstacles))
        return (
            reasons
            if reasons or self.best
            else ["No template of this project and environment fits this work."]
        )

    async def precedents(self) -> list[Impl]:
        if self.found is None:
            self.found = await precedents.with_boundary(self.inquiry) if self.level is Level.L3 else []
        return self.found
