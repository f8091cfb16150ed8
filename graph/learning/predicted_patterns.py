"""Placeholder patterns for predicted answers.

An answer that only unjudged runs gave has no pattern. Its first replay creates one, so that lineage and
recall can track it.
"""

from wellworn.core.namespace import project_of, tenant_of
from wellworn.core.work import Work
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.rows import derived_id
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.unit_of_work import Write

_PREFIX = "pat_predicted"


def predicted_id(measurement_id: str, program_key: str) -> str:
    return derived_id(_PREFIX, measurement_id, program_key)


def predicted_pattern(pattern_id: str, work: Work, seq: int, now: float) -> PatternTemplate:
    return PatternTemplate(
        id=pattern_id,
        tenant=tenant_of(work.namespace),
        name=f"{work.node_type}: a predicted answer",
        seq=seq,
        node_type=work.node_type,
        layer=work.layer,
        conventions={},
        code=False,
        signature="null",
        surface="exact",
        founded_at=now,
        predicted=True,
        only=project_of(work.namespace),
    )


async def create_predicted_patterns(write: Write, impl: Impl, work: Work) -> None:
    for pattern_id in impl.seeds:
        if pattern_id.startswith(_PREFIX) and await write.get(PatternTemplate, pattern_id) is None:
            write.put(predicted_pattern(pattern_id, work, write.next_seq(), write.now))
