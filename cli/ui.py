"""`wellworn ui`: the Control Center, signed in."""

import webbrowser
from contextlib import suppress

import urllib3

from wellworn import wire
from wellworn.address import Locator
from wellworn.cli.options import LOCAL, Connection
from wellworn.core.errors import Unauthenticated, Unavailable


def ui(*, link: bool = False, connection: Connection = LOCAL) -> None:
    """Open the Control Center in a browser, signed in.

    Parameters
    ----------
    link
        Print a link that signs in once, and open nothing.
    """
    url, key = Locator(connection.client().url, connection.api_key).find()
    if not key:
        raise Unauthenticated(f"No key was found for {url}. Run `wellworn serve`, or set WELLWORN_API_KEY.")
    if link:
        print(sign_in_link(url, key))
    else:
        open_control_center(url, key)


def open_control_center(url: str, key: str) -> None:
    """Where there is no browser to open, as over SSH, the link is printed."""
    address = sign_in_link(url, key)
    if webbrowser.open(address):
        print(f"Opened the Control Center at {url}/")
    else:
        print(f"Open the Control Center with this link. It works once, within two minutes.\n  {address}")


def sign_in_link(url: str, key: str) -> str:
    """The link holds a ticket and not the key, since it shows in the process list and the browser's history."""
    try:
        with urllib3.PoolManager(retries=False, timeout=10) as http:
            response = http.request("POST", f"{url}/api/ticket", headers={"authorization": f"Bearer {key}"})
    except urllib3.exceptions.HTTPError:
        raise Unavailable(
            f"Cannot reach Wellworn at {url}. Run `wellworn serve`, or set WELLWORN_URL."
        ) from None
    with suppress(ValueError, LookupError, TypeError):
        answer = response.json()
        if response.status != 200:
            raise wire.error_of(answer["errors"][0])
        return f"{url}/#ticket={answer['ticket']}"
    raise Unavailable(f"{url} answered with HTTP status {response.status}, and not as Wellworn does.")
