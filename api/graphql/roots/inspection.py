"""Queries that explain how a node type is doing, and that prepare work for a trial match."""

import strawberry
from strawberry import ID, Private

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.scalars import JSON
from wellworn.api.graphql.types.advice import Advice
from wellworn.api.graphql.types.impl import Impl
from wellworn.graph.operations import scaffold_diff, work_reading
from wellworn.graph.operations.reports import advice, measurements


@strawberry.type(description="A call in which the prediction differed from the model, or was rejected.")
class Disagreement:
    found: Private[measurements.Disagreement]

    position: int = of("found.position", "How many steps the thread had taken.")
    audit: bool = of("found.audit", "Whether the call was an audit, and would otherwise have been replayed.")
    confidence: float = of("found.confidence")
    budget: float | None = of(
        "found.budget", "The smallest of 0.5%, 1%, 2% and 5% that now replays an answer this confident."
    )
    answer: JSON | None = of(
        "found.answer", "The model's steps, output and files. Null where the prediction itself was rejected."
    )
    predicted: JSON | None = of(
        "found.predicted", "Wellworn's. Null if no stored call has that answer, as after an erasure."
    )
    has_holes: bool = of(
        "found.has_holes", "Whether `predicted` shows ⟦name⟧ for values that are not stored."
    )
    earlier: JSON | None = of(
        "found.earlier", "With `hasHoles`: the same template as the model filled it for another request."
    )

    @strawberry.field
    def impl(self) -> Impl:
        return Impl(row=self.found.run)


@strawberry.type
class FileDiff:
    diff: Private[scaffold_diff.FileDiff]

    path: str = of("diff.path")
    lines: JSON = of("diff.lines", "Pairs of the scaffold's line and the run's; null where one has none.")
    truncated: bool = of(
        "diff.truncated", f"Only a run's first {scaffold_diff.MOST_LINES} lines are compared."
    )


@strawberry.type
class InspectionQuery:
    @resolver(
        description="Why an error budget saves nothing for a node type in a project or environment. "
        "Null if one is in force and saves calls.",
        graphql_type=Advice | None,
    )
    async def node_type_advice(
        self, info: Info, namespace: str, node_type: str, layer: str = "default"
    ) -> advice.Advice | None:
        return await advice.node_type_advice(info.context.caller, namespace, node_type, layer)

    @resolver(description="For a node type in a project or environment, newest first.")
    async def disagreements(
        self, info: Info, namespace: str, node_type: str, layer: str = "default", first: int = 10
    ) -> list[Disagreement]:
        found = await measurements.disagreements(info.context.caller, namespace, node_type, layer, first)
        return [Disagreement(found=each) for each in found]

    @resolver(
        name="scaffoldDiff",
        description="A run's files beside the scaffold that the project's other runs give for its work. "
        "Empty if it has no files, or there is no such scaffold.",
    )
    async def diff(self, info: Info, impl_id: ID) -> list[FileDiff]:
        diffs = await scaffold_diff.scaffold_diff(info.context.caller, impl_id)
        return [FileDiff(diff=diff) for diff in diffs]

    @resolver(
        description="Checks work, and returns it as a WorkInput. `chatRequest` is the body of a request "
        "to a model, which then gives the text, input, steps, user and dependencies."
    )
    def read_work(self, info: Info, work: JSON, chat_request: JSON | None = None) -> JSON:
        return work_reading.read_work(info.context.caller, work, chat_request).model_dump(by_alias=True)
