"""Runs a staged job (a recall, an erasure or a pruning) inside the request that started it."""

from math import inf
from time import monotonic

from wellworn.core.errors import Unavailable
from wellworn.graph.access.caller import Caller
from wellworn.graph.removal.stages import S
from wellworn.graph.unit_of_work import Write


async def run_to_completion(caller: Caller, row: S, seconds: float = inf) -> S:
    """The row once its work is done, or as it stands when the time is up."""
    kind, row_id, deadline = type(row), row.id, monotonic() + seconds

    async def step(write: Write) -> S | None:
        if (current := await write.get(kind, row_id)) and current.pending:
            write.resume(current)
        return current

    while row.pending and monotonic() < deadline:
        try:
            current = await caller.write(row.tenant, step)
        except Unavailable:
            if seconds == inf:
                raise
            break  # The job continues in the background. An error would make the caller start it again.
        if current is None:
            break
        row = current
    return row
