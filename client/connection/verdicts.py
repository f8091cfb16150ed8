"""Sends verdicts. Each is dated before it is first sent, since the server detects a retry by its date."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wellworn.connection.requester import Requester
from wellworn.core import limits
from wellworn.core.errors import BadInput, Unavailable, WellwornError
from wellworn.inputs import Json, VerdictLike, as_json
from wellworn.results import Impl


class DatedVerdict(NamedTuple):
    impl_id: str
    verdict: Json
    dated_by_client: bool
    """Whether the date is this client's, and not the caller's."""


def dated(requester: Requester, impl_id: str, verdict: VerdictLike) -> DatedVerdict:
    given = as_json(verdict)
    if isinstance(given, dict) and not given.get("at"):
        return DatedVerdict(impl_id, given | {"at": requester.server.timestamp()}, True)
    return DatedVerdict(impl_id, given, False)


async def send_verdict(requester: Requester, dated_verdict: DatedVerdict) -> Impl:
    try:
        return (await _send(requester, [dated_verdict]))[0]
    except BadInput as error:
        if not (dated_verdict.dated_by_client and error.field == "verdict.at"):
            raise
    # This machine's clock is ahead. The refusal's Date header gave the offset, so date it again.
    return (
        await _send(
            requester, [dated(requester, dated_verdict.impl_id, dated_verdict.verdict | {"at": None})]
        )
    )[0]


async def send_verdicts(requester: Requester, verdicts: Iterable[tuple[str, VerdictLike]]) -> list[Impl]:
    pairs = list(verdicts)
    judged: list[Impl] = []
    for start in range(0, len(pairs), limits.QUERY_ALIASES):
        batch = [dated(requester, *pair) for pair in pairs[start : start + limits.QUERY_ALIASES]]
        try:
            judged += await _send(requester, batch)
        except Unavailable:
            raise
        except WellwornError:
            # Resend them singly to find the bad one. The server ignores those that it already applied.
            for dated_verdict in batch:
                try:
                    judged.append(await send_verdict(requester, dated_verdict))
                except WellwornError as error:
                    field = f"verdicts[{len(judged)}]"
                    raise type(error)(f"{field}: {error}", field=field) from None
    return judged


async def _send(requester: Requester, batch: Sequence[DatedVerdict]) -> list[Impl]:
    declared, fields = [], []
    variables: dict[str, Json] = {}
    for number, (impl_id, verdict, _) in enumerate(batch):
        n = number or ""
        declared.append(f"$implId{n}: ID!, $verdict{n}: VerdictInput!")
        fields.append(f"impl{n}: judge(implId: $implId{n}, verdict: $verdict{n}) {{ id accepted standing }}")
        variables |= {f"implId{n}": impl_id, f"verdict{n}": verdict}
    data = await requester.graphql(f"mutation({', '.join(declared)}) {{ {' '.join(fields)} }}", variables)
    return [Impl(**impl) for impl in data.values()]
