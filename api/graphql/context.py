"""What the resolvers of one request share: the caller, and loaders that batch its reads."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import strawberry
from strawberry.dataloader import DataLoader

from wellworn.core.sizes import Allowance
from wellworn.graph.access import reading
from wellworn.graph.access.caller import Caller
from wellworn.graph.nodes.rows import Row
from wellworn.graph.operations import lineage

R = TypeVar("R", bound=Row)


class RequestContext:
    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.allowance = Allowance()
        self._loaders: dict[type[Row], DataLoader[str, Any]] = {}

    async def load(self, kind: type[R], row_id: str | None) -> R | None:
        if row_id is None:
            return None
        if kind not in self._loaders:
            # No cache: a later mutation of the same request may have changed the row.
            self._loaders[kind] = DataLoader(partial(self._read, kind), cache=False)
        row: R | None = await self._loaders[kind].load(row_id)
        return row

    @cached_property
    def neighbours(self) -> DataLoader[str, lineage.Neighbours]:
        return DataLoader(partial(lineage.neighbours, self.caller), cache=False)

    async def _read(self, kind: type[R], ids: Sequence[str]) -> list[R | None]:
        return await reading.read(self.caller, kind, ids)


Info = strawberry.Info[RequestContext, None]
