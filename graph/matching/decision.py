"""The result of a match. Parts that do not affect the zone are computed only on request."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from wellworn.core.evidence import tokens
from wellworn.core.evidence.model_calls import first_step_digest
from wellworn.core.lazy import lazy
from wellworn.core.policy import Zone
from wellworn.graph.matching import precedents
from wellworn.graph.matching.context import MatchContext, Proposal
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.runs import Impl


class Level(StrEnum):
    L1 = "L1"
    L2 = "L2"
    RANKED = "RANKED"
    L3 = "L3"
    SEMANTIC = "SEMANTIC"
    NONE = "NONE"


class Audit(NamedTuple):
    proposal: Proposal
    weight: float
    """How many would-be replays it stands for."""


@dataclass
class Decision:
    context: MatchContext
    zone: Zone
    level: Level
    reason: str
    replay: Proposal | None = None
    drafts: list[Proposal] = field(default_factory=list)
    withheld: Audit | None = None
    """The replay that an audit withholds. It is recorded only in the decision's signed id."""
    found: list[Impl] | None = None
    shared: PatternTemplate | None = None
    """A shared pattern with this boundary. It offers nothing to follow, so the signed id omits it."""

    @property
    def audit(self) -> bool:
        return self.withheld is not None

    @property
    def best(self) -> Proposal | None:
        return self.replay or next(iter(self.drafts), None)

    @property
    def pattern(self) -> PatternTemplate | None:
        source = self.best or self.context.seed
        return source.pattern if source else self.shared

    @lazy
    def id(self) -> str:
        if self.replay:
            return self._sign(self._claim(self.replay))
        if audit := self.withheld:
            # The caller never sees the withheld answer, so the claim gives its run no lineage.
            claim = self._claim(audit.proposal)._replace(pattern=None, sources=(), first_step=None)
            return self._sign(claim._replace(audit=True, weight=audit.weight))
        seed, pattern = self.context.seed, None if self.shared else self.pattern
        return self._sign(
            tokens.Claim(self.zone, pattern.id if pattern else None, seed.pattern.id if seed else None)
        )

    def outcome_id(self, proposal: Proposal) -> str:
        return self.id if proposal is self.replay else self._sign(self._claim(proposal))

    def _claim(self, proposal: Proposal) -> tokens.Claim:
        return tokens.Claim(
            self.zone,
            pattern=proposal.pattern.id,
            template=proposal.template.id,
            position=len(self.context.work.steps),
            answer=self.context.answer(proposal.outcome),
            sources=proposal.sources,
            first_step=first_step_digest(proposal.outcome),
            features=proposal.features,
            confidence=proposal.confidence if proposal.features is not None else 0.0,
        )

    def sign_scaffold(self, claim: tokens.Claim) -> str:
        seed = self.context.seed
        return self._sign(claim._replace(seed=seed.pattern.id if seed else None))

    @lazy
    def _intent(self) -> str:
        return tokens.intent_digest(self.context.work)

    def _sign(self, claim: tokens.Claim) -> str:
        claim = claim._replace(revision=self.context.revision)
        return tokens.sign(claim, self._intent, self.context.caller.store.secret)

    async def precedents(self) -> list[Impl]:
        if self.found is None:
            self.found = await precedents.with_boundary(self.context) if self.level is Level.L3 else []
        return self.found
