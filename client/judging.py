"""Verdicts. The server knows a dated one by its date, so each is dated before it is first sent."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wellworn.core import limits
from wellworn.core.errors import BadInput, Unavailable, WellwornError
from wellworn.inputs import Json, VerdictLike, as_json
from wellworn.link import Link
from wellworn.results import Impl


class Judgement(NamedTuple):
    impl_id: str
    verdict: Json
    stamped: bool
    """Whether the date is this client's, and not the caller's."""


def dated(link: Link, impl_id: str, verdict: VerdictLike) -> Judgement:
    given = as_json(verdict)
    if isinstance(given, dict) and not given.get("at"):
        return Judgement(impl_id, given | {"at": link.known.stamp()}, True)
    return Judgement(impl_id, given, False)


async def judge(link: Link, judgement: Judgement) -> Impl:
    try:
        return (await _send(link, [judgement]))[0]
    except BadInput as error:
        if not (judgement.stamped and error.field == "verdict.at"):
            raise
    # This machine's clock is ahead, and the refusal has told by how much.
    return (await _send(link, [dated(link, judgement.impl_id, judgement.verdict | {"at": None})]))[0]


async def judge_many(link: Link, verdicts: Iterable[tuple[str, VerdictLike]]) -> list[Impl]:
    pairs = list(verdicts)
    judged: list[Impl] = []
    for start in range(0, len(pairs), limits.QUERY_ALIASES):
        batch = [dated(link, *pair) for pair in pairs[start : start + limits.QUERY_ALIASES]]
        try:
            judged += await _send(link, batch)
        except Unavailable:
            raise
        except WellwornError:
            # One at a time finds the one at fault. Those that were applied are known by their dates.
            for judgement in batch:
                try:
                    judged.append(await judge(link, judgement))
                except WellwornError as error:
                    field = f"verdicts[{len(judged)}]"
                    raise type(error)(f"{field}: {error}", field=field) from None
    return judged


async def _send(link: Link, batch: Sequence[Judgement]) -> list[Impl]:
    declared, fields = [], []
    variables: dict[str, Json] = {}
    for number, (impl_id, verdict, _) in enumerate(batch):
        n = number or ""
        declared.append(f"$implId{n}: ID!, $verdict{n}: VerdictInput!")
        fields.append(f"impl{n}: judge(implId: $implId{n}, verdict: $verdict{n}) {{ id accepted standing }}")
        variables |= {f"implId{n}": impl_id, f"verdict{n}": verdict}
    data = await link.graphql(f"mutation({', '.join(declared)}) {{ {' '.join(fields)} }}", variables)
    return [Impl(**impl) for impl in data.values()]
