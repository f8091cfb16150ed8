"""Builds a large tenant in minutes: its runs directly in Cypher, and their sums by the server's own code.

    with large_graph(home, impls) as graph:   # graph.database is a running LocalNeo4j
        ...

Runs come in cohorts of 1,000: a founder, and 999 that its pattern seeded and that joined it. Cohorts are
spread over 20 projects, 8 node types and 90 days. No templates are learned.
"""

import asyncio
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from wellworn.core.evidence.trust import DAY, day_of
from wellworn.core.evidence.verdicts import Standing
from wellworn.core.policy import Zone
from wellworn.core.work import File, Run, Verdict, Work
from wellworn.graph.access.store import Store
from wellworn.graph.learning import sums
from wellworn.graph.local import LocalNeo4j
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.rows import derived_id
from wellworn.graph.nodes.runs import Dependency, Impl
from wellworn.graph.pipeline.writer import Writes
from wellworn.graph.settings import Settings

TENANT = "large"
COHORT = 1_000
DIAMONDS, DIAMOND_WIDTH = 40, 24
MODEL = Dependency(id=derived_id("dep", TENANT, "model@1"), tenant=TENANT, name="model@1")

RUNS = """
MATCH (model:Wellworn {id: $model}), (pattern:Wellworn {id: $run.patternId})
OPTIONAL MATCH (seed:Wellworn {id: $run.seedId})
UNWIND range(0, $count - 1) AS n
WITH *, $run AS same, $run.id + '_' + n AS id
CREATE (run:Wellworn:Impl)
SET run = same {
  .*, id: id, name: id, key: id, content: replace(same.content, 'KEY', id), seq: same.seq + n, admitted: same.seq + n
}
CREATE (run)-[:IMPLEMENTS]->(:Wellworn:SpecNode {
  id: 'spec_' + id, kind: 'SpecNode', tenant: run.tenant, namespace: run.namespace, nodeType: run.nodeType,
  name: id, key: id
})
CREATE (run)-[:DEPENDS_ON]->(model), (run)-[:INSTANCE_OF]->(pattern)
FOREACH (_ IN CASE WHEN seed IS NULL THEN [] ELSE [1] END | CREATE (run)-[:SEEDED_BY {zone: run.zone}]->(seed))
FOREACH (_ IN CASE WHEN run.founder THEN [1] ELSE [] END | CREATE (pattern)-[:DERIVED_FROM]->(run))
"""
JOIN_DIAMOND = """
MATCH (above:Wellworn {id: $above})<-[:INSTANCE_OF]-(run {founder: false}), (below:Wellworn {id: $below})
CREATE (below)-[:ONCE_DERIVED_FROM]->(run)
"""


@dataclass(frozen=True)
class LargeGraph:
    database: LocalNeo4j
    root: str
    """A run with 100,000 descendants, or with half of all runs if that is fewer."""
    leaf: str
    """A pattern that, with its descendants, makes 1,000 nodes."""
    diamonds: str
    """A pattern above 40 stacked diamonds, of 1,000 nodes in all."""

    @property
    def env(self) -> dict[str, str]:
        """For `running_server`."""
        database = self.database
        return {
            "NEO4J_URI": database.uri,
            "NEO4J_USERNAME": database.username,
            "NEO4J_PASSWORD": database.password,
        }


@contextmanager
def large_graph(home: Path, impls: int) -> Iterator[LargeGraph]:
    """A home that already holds a graph of this size is used again."""
    done = home / "impls.json"
    if (home / "neo4j").exists() and not (done.exists() and json.loads(done.read_text()) == impls):
        sys.exit(f"{home} holds another graph, or an unfinished one. Name an empty folder.")
    cohorts = max(3, impls // COHORT)
    with LocalNeo4j(home) as database:
        graph = LargeGraph(database, "impl_0_founder_0", f"pat_{cohorts - 1}", f"pat_{cohorts}")
        if not done.exists():
            asyncio.run(_build(Settings(**graph.env), cohorts))
            done.write_text(json.dumps(impls))
        yield graph


async def _build(settings: Settings, cohorts: int) -> None:
    store = Store(settings)
    await store.open()
    try:
        family = min(100, cohorts // 2)
        for number in range(cohorts):
            await _cohort(store, number, (number - 1) // 2 if 0 < number < family else None, COHORT - 1)
            print(f"\rBuilding: {(number + 1) * COHORT:,} runs", end="", file=sys.stderr)
        print(file=sys.stderr)
        for number in range(cohorts, cohorts + DIAMONDS + 1):
            first, last = number == cohorts, number == cohorts + DIAMONDS
            await _cohort(
                store, number, None if first else number - 1, 0 if last else DIAMOND_WIDTH - 1 - first
            )
            if not first:
                await _run(store, JOIN_DIAMOND, above=f"pat_{number - 1}", below=f"pat_{number}")
    finally:
        await store.close()


async def _cohort(store: Store, number: int, parent: int | None, followers: int) -> None:
    """One pattern with its runs. Its founder was seeded by the pattern of cohort `parent`."""

    async def count(writes: Writes) -> list[tuple[Impl, int]]:
        write, pattern_id = writes[TENANT], f"pat_{number}"
        seed_id = None if parent is None else f"pat_{parent}"
        at = write.now - number % 90 * DAY
        founder = _impl(number, "founder", at, write.next_seq(), seed_id)
        founder.founder, founder.abandoned_id = True, seed_id
        follower = _impl(number, "run", at, write.next_seq(COHORT), pattern_id)
        await write.ensure(Dependency, MODEL.id, name=MODEL.name)
        write.put(
            PatternTemplate(
                id=pattern_id,
                tenant=TENANT,
                name=f"{founder.node_type} {number}",
                seq=write.next_seq(),
                node_type=founder.node_type,
                layer="default",
                conventions={},
                code=False,
                signature="{}",
                surface="exact",
                founded_at=at,
                founder_id=f"{founder.id}_0",
            )
        )
        kinds = [(founder, 1), (follower, followers)]
        for impl, copies in kinds:
            await sums.count(write, impl, copies)
        return kinds

    # The bulk writes can keep Neo4j from answering for longer than a request would wait.
    await store.index.poll(patience=120)
    for impl, copies in (await store.writer.submit([TENANT], count)).result:
        await _run(store, RUNS, run=impl.properties(), count=copies, model=MODEL.id)


def _impl(number: int, role: str, at: float, seq: int, seed_id: str | None) -> Impl:
    work = Work(
        namespace=f"{TENANT}/project{number % 20}", node_type=f"type{number % 8}", key="KEY", input={"n": 1}
    )
    files = [File(path="KEY.txt", content="What a model wrote.\n" * 10)]
    run = Run(
        work=work, actor="model", pipeline_run=f"build {number}", files=files, dependencies=[MODEL.name]
    )
    return Impl(
        id=f"impl_{number}_{role}",
        tenant=TENANT,
        name="",
        seq=seq,
        namespace=work.namespace,
        node_type=work.node_type,
        domain=work.node_type,
        actor=run.actor,
        pipeline_run=run.pipeline_run,
        attempts=1,
        at=at,
        day=day_of(at),
        content=run.model_dump_json(by_alias=True, exclude={"verdict", "followed"}),
        verdicts=[Verdict(evaluator="checker", accepted=True)],
        evaluators=["checker"],
        standing=Standing.ACCEPTED,
        zone=Zone.ADAPT if seed_id else Zone.CREATE,
        seeds={seed_id: Zone.ADAPT} if seed_id else {},
        seed_id=seed_id,
        pattern_id=f"pat_{number}",
        surface="exact",
    )


async def _run(store: Store, query: str, /, **parameters: object) -> None:
    async with store.db.session() as session:
        await (await session.run(query, parameters)).consume()
