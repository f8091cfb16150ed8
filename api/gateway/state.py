"""What a worker holds for the gateway while it runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property

from wellworn.api.gateway.prices import Prices
from wellworn.api.gateway.upstream import Upstream, new_session
from wellworn.core.errors import NotFound
from wellworn.graph.access.store import Store
from wellworn.graph.operations.gateway.lookup import Lookup
from wellworn.graph.operations.gateway.recorder import Recorder


class Gateway:
    def __init__(self, store: Store) -> None:
        self._settings = store.settings
        self._upstreams: dict[str, Upstream] = {}
        self.lookup = Lookup(store)
        self.recorder = Recorder(store)

    @cached_property
    def prices(self) -> Prices:
        return Prices(self._settings.prices)

    def upstream(self, vendor: str) -> Upstream:
        if vendor not in self._upstreams:
            setting = f"WELLWORN_{vendor.upper()}_BASE_URL"
            raise NotFound(f"The gateway is off for this API. Set {setting} on the server to turn it on.")
        return self._upstreams[vendor]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        named = self._settings.upstreams
        if named:
            await asyncio.to_thread(lambda: self.prices)
        async with new_session(self._settings) as session, self.recorder.running():
            self._upstreams = {vendor: Upstream(session, vendor, *found) for vendor, found in named.items()}
            try:
                yield
            finally:
                await self.lookup.close()
