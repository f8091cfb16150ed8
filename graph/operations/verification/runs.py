"""Checks that a run's standing follows from its verdicts, and that it has the right references and edges."""

from collections.abc import Iterator

from wellworn.core.evidence.verdicts import Standing, counting, standing_of
from wellworn.core.namespace import within
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.recalls import Marker, Target
from wellworn.graph.nodes.rows import derived_id
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.operations.verification.recount import Difference, Node, Recount


def check_standing(node: Node, run: Impl, in_force: list[Marker]) -> Iterator[Difference]:
    applicable = [m for m in in_force if within(run.namespace, m.origin)]
    recalled_evaluators = {marker.subject for marker in applicable if marker.target is Target.EVALUATOR}
    valid = [
        verdict
        for verdict in counting(run.verdicts, run.actor)
        if verdict.evaluator not in recalled_evaluators
    ]
    expected = {
        marker.id for marker in applicable if (marker.target, marker.subject) == (Target.ACTOR, run.actor)
    }
    recalls = expected | (set(run.recalls) & {marker.id for marker in in_force})
    yield from node.differs("recalls", sorted(run.recalls), sorted(recalls))
    yield from node.differs("recalled", run.recalled, bool(recalls))
    yield from node.differs("evaluators", run.evaluators, sorted(verdict.evaluator for verdict in valid))
    standing = standing_of(valid)
    # A run that is accepted only after its content was pruned cannot be evidence.
    if standing is Standing.ACCEPTED and (recalls or (run.pruned and run.standing is Standing.UNJUDGED)):
        standing = Standing.UNJUDGED
    yield from node.differs("standing", run.standing, standing)


def check_places(recount: Recount, node: Node, run: Impl) -> Iterator[Difference]:
    accepted = run.is_evidence
    for field in ("admitted", "patternId", "templateId", "boundaryId"):
        if not (accepted and run.pruned):
            yield from node.differs(f"has {field}", field in node.properties, accepted)
    if not run.pruned:
        yield from node.differs("has answers", bool(run.answers), run.standing is not Standing.UNJUDGED)
    pattern = recount.get(PatternTemplate, run.pattern_id)
    yield from node.differs("founder", run.founder, pattern is not None and pattern.founder_id == run.id)


def check_edges(recount: Recount, node: Node, run: Impl) -> Iterator[Difference]:
    sent = run.run()
    names = {*sent.dependencies, *sent.work.dependencies}
    expected = {
        "DEPENDS_ON": [derived_id("dep", run.tenant, name) for name in names],
        "INSTANCE_OF": [run.pattern_id] if run.pattern_id else [],
        "SEEDED_BY": [seed for seed in run.seeds if recount.get(PatternTemplate, seed)],
        "DRAFTED_FROM": [i for i in run.drafted_from if (old := recount.get(Impl, i)) and old.seq < run.seq],
    }
    yield from node.differs("IMPLEMENTS edges", len(node.linked("IMPLEMENTS")), 1)
    for kind, targets in expected.items():
        yield from node.differs(f"{kind} edges", node.linked(kind), sorted(targets))
    # An undone recall keeps its edges.
    recalled_edges = sorted(set(node.linked("RECALLED")) & set(run.reached_by))
    yield from node.differs("RECALLED edges", recalled_edges, sorted(run.reached_by))


def check_founder(recount: Recount, node: Node, pattern: PatternTemplate) -> Iterator[Difference]:
    founders = [one for one in (pattern.founder_id, pattern.origin_id) if one]
    yield from node.differs("DERIVED_FROM edges", node.linked("DERIVED_FROM"), founders)
    if pattern.founder_id:
        founder = recount.get(Impl, pattern.founder_id)
        yield from node.differs("its founder's pattern", founder and founder.pattern_id, pattern.id)
