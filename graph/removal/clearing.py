"""Reducing a run to its outline: no text, input, steps, output or file contents."""

from wellworn.core.work import File, Run, Work
from wellworn.graph.learning import examples
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.unit_of_work import Write


async def drop_content(write: Write, impl: Impl, run: Run, *, keep_paths: bool) -> None:
    """Reduce a run to its outline.

    The caller must subtract it from the sums first, and add it back afterwards.
    """
    # With these digests a later rejection still bars the answer.
    impl.answers = RunAnalysis(run).answers(write.policy(impl.namespace).rules)
    kept = run.work.model_dump(include={"namespace", "node_type", "layer", "domain", "key", "dependencies"})
    outline = Run(
        work=Work(**kept),
        files=[File(path=file.path, content="") for file in run.files if keep_paths],
        **run.model_dump(
            include={"actor", "thread", "pipeline_run", "attempts", "dependencies", "usage", "at"}
        ),
    )
    impl.content, impl.pruned = outline.model_dump_json(by_alias=True, exclude={"verdict", "followed"}), True
    impl.describe(outline)
    impl.boundary_id = impl.wording_id = None
    await examples.delete_examples(write, impl)


async def drop_copied_content(write: Write, impl: Impl) -> None:
    """Clear a run that copied from an erased run. It no longer counts as evidence."""
    answers = impl.answers if impl.pruned else None
    await drop_content(write, impl, impl.run(), keep_paths=False)
    impl.answers = impl.answers if answers is None else answers
    impl.name, impl.notes, impl.cleared, impl.conclusive = impl.key or impl.node_type, [], True, False
    impl.verdicts = [verdict.model_copy(update={"reason": None}) for verdict in impl.verdicts]
