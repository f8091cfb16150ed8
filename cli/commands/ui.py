"""`wellworn ui`: the Control Center, signed in."""

import webbrowser
from contextlib import suppress

from wellworn.cli.inputs.options import LOCAL, Connection
from wellworn.cli.server.routes import posted, refusal

_TIMEOUT_SECONDS = 10


def ui(*, link: bool = False, connection: Connection = LOCAL) -> None:
    """Open the Control Center in a browser, signed in.

    Parameters
    ----------
    link
        Print a link that signs in once, and open nothing.
    """
    url, key = connection.address()
    if link:
        print(sign_in_link(url, key))
    else:
        open_control_center(url, key)


def open_control_center(url: str, key: str | None) -> None:
    """Where there is no browser to open, as over SSH, the link is printed."""
    address = sign_in_link(url, key)
    if webbrowser.open(address):
        print(f"Opened the Control Center at {url}/")
    else:
        print(f"Open the Control Center with this link. It works once, within two minutes.\n  {address}")


def sign_in_link(url: str, key: str | None) -> str:
    """The link holds a ticket and not the key, since it shows in the process list and the browser's history."""
    with posted(url, key, "/api/ticket", _TIMEOUT_SECONDS) as answer:
        with suppress(ValueError, LookupError, TypeError):
            return f"{url}/#ticket={answer.json()['ticket']}"
        raise refusal(url, answer)
