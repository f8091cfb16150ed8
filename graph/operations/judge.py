"""A verdict on a stored run."""

from datetime import datetime

from wellworn.core.errors import BadInput, NotFound
from wellworn.core.work import Verdict
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.access.reading import visible
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.learning.standing import add_verdict
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.operations.background import embedding
from wellworn.graph.unit_of_work import Write

_CLOCK_SKEW_SECONDS = 30


def refuse_future(caller: Caller, at: datetime | None, field: str) -> None:
    if at is not None and at.timestamp() > caller.store.clock() + _CLOCK_SKEW_SECONDS:
        raise BadInput(
            f"{field}: {at.isoformat()} lies in the future. A time with no zone is read as UTC.", field=field
        )


def check_verdict(caller: Caller, verdict: Verdict, field: str) -> None:
    caller.require(Role.JUDGE)
    caller.require_name(verdict.evaluator, f"{field}.evaluator")
    refuse_future(caller, verdict.at, f"{field}.at")


async def judge(caller: Caller, impl_id: str, verdict: Verdict) -> Impl:
    check_verdict(caller, verdict, "verdict")
    missing = NotFound("implId: no such run", field="implId")
    (found,) = await visible(caller, Impl, [impl_id])
    if found is None:
        raise missing
    analysis = RunAnalysis(found.run())
    if verdict.accepted:
        rules = (await caller.tenant_cache(found.tenant)).policies.of(found.namespace).rules
        await analysis.prepare(rules, len(found.content))
    vectors = await embedding.vectors_for(caller.store, [analysis.work] if verdict.accepted else [])

    async def apply(write: Write) -> Impl:
        impl = await write.get(Impl, impl_id)
        if impl is None:
            raise missing
        await add_verdict(write, impl, analysis, verdict, with_run=False)
        embedding.attach(caller.store, write, impl.wording_id, vectors)
        return impl

    return await caller.write(found.tenant, apply)
