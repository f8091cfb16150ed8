"""The home folder, where a server on this machine leaves its admin key and its address."""

import json
import os
from pathlib import Path

import platformdirs

from wellworn.core.errors import Unavailable

ADMIN_KEY_FILE = "admin.key"
ADDRESS_FILE = "server.json"


def default_home() -> Path:
    if home := os.environ.get("WELLWORN_HOME"):
        return Path(home).expanduser()
    return platformdirs.user_data_path("wellworn", appauthor=False)


def read_admin_key(home: Path) -> str | None:
    return _read(home / ADMIN_KEY_FILE)


def read_address(home: Path) -> dict[str, str] | None:
    """A running server's `url` and `boltUri` and, where it has them, `browserUrl` and `passwordFile`."""
    text = _read(home / ADDRESS_FILE)
    return json.loads(text) if text else None


def _read(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8-sig").strip() or None
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unavailable(
            f"Cannot read {path}: {error.strerror}. Set WELLWORN_HOME, or WELLWORN_URL and WELLWORN_API_KEY."
        ) from None
