"""Sends one client's requests: authentication, retries, error parsing and the revision header."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from wellworn.connection import encoding, revisions
from wellworn.connection.address import AddressResolver
from wellworn.connection.transport import Response, Transport
from wellworn.core.errors import BadInput, Forbidden, TooLarge, Unauthenticated, Unavailable, WellwornError
from wellworn.inputs import Json

_RETRY_PAUSES = (0.05, 0.25)
_TOLERATED_SKEW_SECONDS = 10
_ERRORS_BY_STATUS = {401: Unauthenticated, 403: Forbidden, 413: TooLarge}
NO_KEY = (
    "No key was found for {url}. Set WELLWORN_API_KEY or, for a server on this machine "
    "that was started with --home, set WELLWORN_HOME."
)


class ServerState:
    """What a client knows of its server: the address, revisions and clock. Its requesters share it."""

    def __init__(self, resolver: AddressResolver) -> None:
        self.resolver = resolver
        self.revisions = revisions.Revisions()
        self.clock_sample: tuple[str, float] | None = None
        """The Date header of the last answer, and this machine's time when it came."""
        self._last_timestamp = 0.0

    def timestamp(self) -> str:
        """The current time, unique on each call, and corrected if this clock is ahead of the server's."""
        from email.utils import parsedate_to_datetime

        self._last_timestamp = now = max(time.time(), self._last_timestamp + 2e-6)
        if self.clock_sample:
            theirs, ours = self.clock_sample
            ahead = ours - parsedate_to_datetime(theirs).timestamp()
            now -= ahead if ahead > _TOLERATED_SKEW_SECONDS else 0
        return datetime.fromtimestamp(now, UTC).isoformat()


@dataclass
class Requester:
    server: ServerState
    transport: Transport
    timeout: float

    def __post_init__(self) -> None:
        if not self.timeout > 0:
            raise BadInput("timeout: must be a number of seconds above 0", field="timeout")

    async def graphql(
        self, query: str, variables: dict[str, Json], *, repeatable: bool = True
    ) -> dict[str, Json]:
        data: dict[str, Json] = await self.post(
            "/graphql", encoding.graphql_body(query, variables), repeatable=repeatable
        )
        return data

    async def post(
        self, path: str, body: bytes, *, repeatable: bool = True, tenants: Iterable[str] | None = None
    ) -> Json:
        """The `data` of the response. Unless `repeatable`, it is retried only if the connection was refused."""
        deadline = time.monotonic() + self.timeout
        for pause in _RETRY_PAUSES:
            try:
                return await self._post_once(path, body, tenants, max(deadline - time.monotonic(), 0.001))
            except Unavailable as error:
                unsent = isinstance(error.__cause__, ConnectionRefusedError)
                if not (repeatable or unsent) or time.monotonic() + 2 * pause > deadline:
                    raise
            await self.transport.sleep(pause)
        return await self._post_once(path, body, tenants, max(deadline - time.monotonic(), 0.001))

    async def get(self, path: str, expected: str) -> dict[str, Json]:
        url = self.server.resolver.find().url
        return _parse_response(url, await self._send(url, path, None, {}, self.timeout), expected)

    async def _post_once(self, path: str, body: bytes, tenants: Iterable[str] | None, seconds: float) -> Json:
        url, key = self.server.resolver.find()
        headers = {"content-type": "application/json"}
        if key:
            headers["authorization"] = f"Bearer {key}"
        if seen := self.server.revisions.header(tenants):
            headers[revisions.HEADER] = seen
        response = await self._send_with_rate_limit(url, path, body, headers, seconds)
        if date := response.headers.get("date"):
            self.server.clock_sample = date, time.time()
        if written := response.headers.get(revisions.HEADER):
            self.server.revisions.note(written)
        if response.status == 401 and not key:
            raise Unauthenticated(NO_KEY.format(url=url))
        answer = _parse_response(url, response, "data", "errors")
        if answer.get("errors"):
            raise encoding.parse_error(answer["errors"][0])
        return answer["data"]

    async def _send_with_rate_limit(
        self, url: str, path: str, body: bytes, headers: dict[str, str], seconds: float
    ) -> Response:
        """Wait and resend on HTTP 429. The server ran nothing, so this is safe for any request."""
        deadline = time.monotonic() + seconds
        while (response := await self._send(url, path, body, headers, seconds)).status == 429:
            asked = response.headers.get("retry-after", "")
            pause = max(int(asked), 1) if asked.isdecimal() else 1
            if (seconds := deadline - time.monotonic() - pause) <= 0:
                raise Unavailable(
                    f"Wellworn at {url} has had too many requests with this key. Try again shortly."
                )
            await self.transport.sleep(pause)
        return response

    async def _send(
        self, url: str, path: str, body: bytes | None, headers: dict[str, str], seconds: float
    ) -> Response:
        try:
            return await self.transport.send(url + path, body, headers, seconds)
        except TimeoutError as error:
            raise Unavailable(f"Wellworn at {url} did not answer within {self.timeout:g} s.") from error
        except OSError as error:
            self.server.resolver.forget()
            raise Unavailable(
                f"Cannot reach Wellworn at {url}: {error}. Run `wellworn serve`, or set WELLWORN_URL."
            ) from error


def _parse_response(url: str, response: Response, *expected: str) -> dict[str, Json]:
    try:
        answer = json.loads(response.body)
    except ValueError:
        answer = None
    if isinstance(answer, dict) and any(map(answer.get, expected)):
        return answer
    # The response is not Wellworn's: it may come from a proxy.
    busy = response.status >= 500 or response.status in (408, 429)
    kind = Unavailable if busy else _ERRORS_BY_STATUS.get(response.status, WellwornError)
    raise kind(f"{url} answered with HTTP status {response.status}, and not as Wellworn does.")
