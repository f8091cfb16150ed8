"""The node that holds an actor's verdicts in one domain."""

from functools import lru_cache

from wellworn.core.evidence.trust import Days
from wellworn.graph.nodes.rows import Packed, Properties, Resident, derived_id


class Trust(Resident):
    actor: str
    domain: str
    verdicts: Packed[Days] = ()

    @property
    def is_empty(self) -> bool:
        return not self.verdicts

    def derived(self) -> Properties:
        return {
            "name": f"{self.actor} in {self.domain}",
            "accepted": sum(accepted for _, accepted, _ in self.verdicts),
            "judged": sum(judged for _, _, judged in self.verdicts),
        }


@lru_cache(maxsize=4096)
def trust_id(tenant: str, actor: str, domain: str) -> str:
    return derived_id("trust", tenant, actor, domain)
