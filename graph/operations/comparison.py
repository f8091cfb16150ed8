"""Lets a caller report that a run's answer means the same as the withheld one, although they differ."""

from dataclasses import replace

from wellworn.core.errors import BadInput, NotFound
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.access.reading import visible
from wellworn.graph.learning import sums
from wellworn.graph.nodes.examples import Example, example_id
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.unit_of_work import Write


async def report_same(caller: Caller, impl_id: str, position: int | None) -> Impl:
    caller.require(Role.RECORD)
    missing = NotFound("implId: no such run", field="implId")
    (found,) = await visible(caller, Impl, [impl_id])
    if found is None:
        raise missing
    caller.require_name(found.actor, "implId")
    run = found.run()
    offset = 0 if position is None else position - len(run.work.steps)
    if not 0 <= offset <= len(run.steps):
        raise BadInput(
            "position: must be that of an answer that was withheld from this run", field="position"
        )

    async def apply(write: Write) -> Impl:
        if (impl := await write.get(Impl, impl_id)) is None:
            raise missing
        await sums.count(write, impl, -1)
        impl.replayed = [
            one.model_copy(update={"kept": True}) if one.offset == offset else one for one in impl.replayed
        ]
        await sums.count(write, impl, 1)
        if (example := await write.get(Example, example_id(impl.id, offset))) and example.trial:
            example.trial = replace(example.trial, agreed=bool(example.trial.features))
        return impl

    return await caller.write(found.tenant, apply)
