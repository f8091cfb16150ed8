"""Calls the server's HTTP routes that the SDK does not cover."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import urllib3

from wellworn.connection import encoding
from wellworn.connection.requester import NO_KEY
from wellworn.core.errors import Unauthenticated, Unavailable, WellwornError

_CONNECT_SECONDS = 10


@contextmanager
def posted(url: str, key: str | None, path: str, seconds: float) -> Iterator[urllib3.BaseHTTPResponse]:
    """POST, and yield the successful response with its body unread. `seconds` is the read timeout."""
    headers = {"authorization": f"Bearer {key}"} if key else {}
    timeout = urllib3.Timeout(connect=_CONNECT_SECONDS, read=seconds)
    try:
        with (
            urllib3.PoolManager(retries=False, timeout=timeout) as http,
            http.request("POST", url + path, headers=headers, preload_content=False) as answer,
        ):
            if answer.status == 401 and not key:
                raise Unauthenticated(NO_KEY.format(url=url))
            if answer.status != 200:
                raise refusal(url, answer)
            yield answer
    except urllib3.exceptions.NewConnectionError:
        raise Unavailable(
            f"Cannot reach Wellworn at {url}. Run `wellworn serve`, or set WELLWORN_URL."
        ) from None
    except urllib3.exceptions.HTTPError as error:
        raise Unavailable(f"The connection to {url} failed: {error}") from None


def refusal(url: str, answer: urllib3.BaseHTTPResponse) -> WellwornError:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        return encoding.parse_error(answer.json()["errors"][0])
    return Unavailable(f"{url} answered with HTTP status {answer.status}, and not as Wellworn does.")
