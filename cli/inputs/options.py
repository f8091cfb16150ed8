"""The options that commands share: `def command(*, connection: Connection = LOCAL, json: AsJson = False)`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wellworn import Client
from wellworn.clients import TIMEOUT_SECONDS
from wellworn.connection.address import Address, AddressResolver
from wellworn.core.errors import Unavailable
from wellworn.home import default_home, read_address

AsJson = Annotated[bool, Parameter(name="--json", help="Print JSON, for scripts.")]
Apply = Annotated[bool, Parameter(help="Do it. Without this, nothing is changed.")]


@Parameter(name="*", group="Connection")
@dataclass(frozen=True, kw_only=True)
class Connection:
    url: str | None = None
    """The server. Default: WELLWORN_URL, else the one on this machine."""
    api_key: str | None = None
    """Default: WELLWORN_API_KEY, else the admin key of the server on this machine."""
    home: Path | None = None
    """The home folder of a server that was started with --home."""

    def client(self, timeout: float = TIMEOUT_SECONDS) -> Client:
        url = self.url
        if self.home:
            home = self.home.expanduser()
            os.environ["WELLWORN_HOME"] = str(home)  # The SDK finds the admin key there.
            if not url and not (url := (read_address(home) or {}).get("url")):
                raise Unavailable(f"No server is running in {home}. Start one: wellworn serve --home {home}")
        return Client(url, self.api_key, timeout)

    def address(self) -> Address:
        return AddressResolver(self.client().url, self.api_key).find()

    def folder(self) -> Path:
        return (self.home or default_home()).expanduser()


LOCAL = Connection()
