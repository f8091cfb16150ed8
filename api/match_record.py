"""Matching and recording from a caller's unchecked data. GraphQL and the JSON routes both call these."""

from wellworn.api import json_results
from wellworn.api.graphql.scalars import Mode
from wellworn.core.budget import checked_budget
from wellworn.core.canonical import Json
from wellworn.core.sizes import Allowance, parse_batch, parse_within_limits
from wellworn.core.work import Run, Work
from wellworn.graph.access.caller import Caller
from wellworn.graph.event_loop import collect_yielding
from wellworn.graph.matching.decision import Decision
from wellworn.graph.operations import match, record


async def match_one(caller: Caller, work: Json, mode: Mode, max_error: float | None) -> Decision:
    (decision,) = await _match(caller, [parse_within_limits(Work, work, "work")], mode, max_error)
    return decision


async def match_many(caller: Caller, works: Json, mode: Mode, max_error: float | None) -> list[Decision]:
    return await _match(caller, await collect_yielding(parse_batch(Work, works, "works")), mode, max_error)


async def _match(caller: Caller, works: list[Work], mode: Mode, max_error: float | None) -> list[Decision]:
    budget = checked_budget(max_error, "maxError")
    return await match.match_many(caller, works, development=mode is Mode.DEVELOPMENT, max_error=budget)


async def match_json(
    caller: Caller, works: Json, mode: Mode, max_error: float | None, *, explain: bool
) -> Json:
    decisions, allowance = await match_many(caller, works, mode, max_error), Allowance()
    return [allowance.spend(await json_results.decision(each, explain=explain)) for each in decisions]


async def record_many(caller: Caller, runs: Json, *, compare: bool = True) -> list[record.Recorded]:
    return await record.record(
        caller, await collect_yielding(parse_batch(Run, runs, "runs")), compare=compare
    )


async def record_json(caller: Caller, runs: Json, *, compare: bool) -> Json:
    results, allowance = await record_many(caller, runs, compare=compare), Allowance()
    return await collect_yielding(
        allowance.spend(json_results.recorded(result, compare=compare)) for result in results
    )
