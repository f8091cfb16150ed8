"""Finds the server's URL and the API key."""

import os
from typing import NamedTuple
from urllib.parse import urlsplit

from wellworn.core.errors import BadInput
from wellworn.home import default_home, read_address, read_admin_key

DEFAULT_URL = "http://127.0.0.1:8470"


class Address(NamedTuple):
    url: str
    key: str | None

    def __repr__(self) -> str:
        return f"Address({self.url!r})"


class AddressResolver:
    """Arguments come first, then the environment, then the home folder."""

    def __init__(self, url: str | None, key: str | None) -> None:
        url = url or os.environ.get("WELLWORN_URL", "").strip()
        self._url = _base_url(url) if url else None
        self._key = _checked_key(key or os.environ.get("WELLWORN_API_KEY"))
        self._home = default_home()
        self._found: Address | None = None

    def find(self) -> Address:
        if found := self._found:
            return found
        found = self._resolve()
        if found.key:
            self._found = found
        return found

    def forget(self) -> None:
        """Drop the cached address: the local server may have stopped, or restarted on another port."""
        self._found = None

    def _resolve(self) -> Address:
        if self._url and self._key:
            return Address(self._url, self._key)
        own = self._home_server()
        if own and (self._url or own).replace("//localhost:", "//127.0.0.1:") == own:
            admin_key = os.environ.get("WELLWORN_ADMIN_KEY") or read_admin_key(self._home)
            return Address(own, self._key or _checked_key(admin_key))
        return Address(self._url or DEFAULT_URL, self._key)

    def _home_server(self) -> str | None:
        """The local server's URL, if it runs. A killed server leaves its address file, and its port may be reused."""
        import psutil

        address = read_address(self._home)
        if address is None or ("pid" in address and not psutil.pid_exists(int(address["pid"]))):
            return None
        return _base_url(address["url"])


def _base_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or parts.username or parts.query:
        raise BadInput(
            f"url: must look like {DEFAULT_URL}, with no password or query. Check WELLWORN_URL.", field="url"
        )
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/graphql')}"


def _checked_key(key: str | None) -> str | None:
    key = (key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise BadInput("key: holds a character that no key has. Check WELLWORN_API_KEY.", field="key")
    return key or None
