"""The options that commands share: `def command(*, connection: Connection = LOCAL, json: AsJson = False)`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wellworn import Client  # type: ignore[attr-defined, unused-ignore]
from wellworn.core.errors import Unavailable
from wellworn.home import read_address, read_admin_key

AsJson = Annotated[bool, Parameter(name="--json", help="Print JSON, for scripts.")]


@Parameter(name="*", group="Connection")
@dataclass(frozen=True, kw_only=True)
class Connection:
    url: str | None = None
    """The server. Default: WELLWORN_URL, else the one on this machine."""
    api_key: str | None = None
    """Default: WELLWORN_API_KEY, else the admin key of the server on this machine."""
    home: Path | None = None
    """The home folder of a server that was started with --home."""

    def client(self) -> Client:
        url, key = self.url, self.api_key
        if self.home and not url:
            home = self.home.expanduser()
            if not (address := read_address(home)):
                raise Unavailable(f"No server is running in {home}. Start one: wellworn serve --home {home}")
            url, key = address["url"], key or read_admin_key(home)
        return Client(url, key)


LOCAL = Connection()
