"""Recall, erasure and pruning."""

from enum import Enum
from functools import partial

import strawberry
from strawberry import ID

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.types.paging import Connection, paged
from wellworn.api.graphql.types.recall import Recall
from wellworn.graph.nodes.recalls import Target
from wellworn.graph.operations.removal import erasure, prune, recall


@strawberry.enum
class NamedTarget(Enum):
    ACTOR = "ACTOR"
    EVALUATOR = "EVALUATOR"
    DEPENDENCY = "DEPENDENCY"


@strawberry.type
class Erased:
    erased: strawberry.Private[erasure.Erased]

    impl_count: int = of("erased.runs")
    copy_count: int = of("erased.copies", "Other runs that had copied from those, and lost their content.")


@strawberry.type(description="In a preview these are upper bounds: runs of disputed work are kept.")
class Pruned:
    impl_count: int = strawberry.field(description="Runs that lost their content.")
    pattern_count: int


@strawberry.type
class RecallQuery:
    @resolver(name="recall", description="A recall that was applied.")
    async def past_recall(self, info: Info, id: ID) -> Recall | None:
        row = await recall.stored(info.context.caller, id)
        return Recall(report=recall.Report(row)) if row else None

    @resolver(description="The recalls that bear on a namespace, newest first, undone ones included.")
    async def recalls(
        self, info: Info, namespace: str, first: int = 50, after: str | None = None
    ) -> Connection[Recall]:
        fetch = partial(recall.list_recalls, info.context.caller, namespace)
        return await paged(
            fetch,
            first,
            after,
            position=lambda row: row.seq,
            node=lambda row: Recall(report=recall.Report(row)),
        )


@strawberry.type
class RecallMutation:
    @resolver(name="recall", description="Of a run, a pattern or a dependency. By default only a preview.")
    async def recall_node(self, info: Info, id: ID, reason: str, dry_run: bool = True) -> Recall:
        return Recall(report=await recall.recall_node(info.context.caller, id, reason, dry_run=dry_run))

    @resolver(
        description="Of an actor, an evaluator or a name@version, within a namespace. "
        "A name that no run there has is refused, unless `allowUnknown` is set."
    )
    async def recall_named(
        self,
        info: Info,
        namespace: str,
        target: NamedTarget,
        name: str,
        reason: str,
        dry_run: bool = True,
        allow_unknown: bool = False,
    ) -> Recall:
        caller, kind = info.context.caller, Target(target.value)
        return Recall(
            report=await recall.recall_named(
                caller, namespace, kind, name, reason, dry_run=dry_run, allow_unknown=allow_unknown
            )
        )

    @strawberry.mutation
    async def undo_recall(self, info: Info, id: ID) -> Recall:
        return Recall(report=await recall.undo(info.context.caller, id))

    @resolver(description="Removes a run and its content everywhere, and recounts. It cannot be undone.")
    async def erase(self, info: Info, impl_id: ID) -> Erased:
        return Erased(erased=await erasure.erase_run(info.context.caller, impl_id))

    @resolver(description="Erases all within an org, project, environment or job. It cannot be undone.")
    async def erase_namespace(self, info: Info, namespace: str, dry_run: bool = False) -> Erased:
        return Erased(erased=await erasure.erase_namespace(info.context.caller, namespace, dry_run=dry_run))

    @resolver(
        name="prune",
        description="Drops the content of runs older than `contentDays`, and one-off patterns older than "
        "`patternDays`. With neither, the policy's ages hold. By default only a preview.",
    )
    async def prune_namespace(
        self,
        info: Info,
        namespace: str,
        content_days: float | None = None,
        pattern_days: float | None = None,
        dry_run: bool = True,
    ) -> Pruned:
        ages = prune.Ages.parse({"contentDays": content_days, "patternDays": pattern_days})
        done = await prune.prune(info.context.caller, namespace, ages, dry_run=dry_run)
        return Pruned(impl_count=done.impl_count, pattern_count=done.pattern_count)
