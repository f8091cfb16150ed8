"""One client's line to its server: the key, retries, errors, and reading its own writes."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from wellworn import revisions, wire
from wellworn.address import Locator
from wellworn.core.errors import BadInput, Forbidden, TooLarge, Unauthenticated, Unavailable, WellwornError
from wellworn.inputs import Json
from wellworn.transport import Response, Transport

_PAUSES = (0.05, 0.25)
_TOLERATED_SKEW_SECONDS = 10
_REFUSALS = {401: Unauthenticated, 403: Forbidden, 413: TooLarge}
NO_KEY = (
    "No key was found for {url}. Set WELLWORN_API_KEY or, for a server on this machine "
    "that was started with --home, set WELLWORN_HOME."
)


class Knowledge:
    """What a client has learned of its server. All of its links share it."""

    def __init__(self, locator: Locator) -> None:
        self.locator = locator
        self.written = revisions.Revisions()
        self.clocks: tuple[str, float] | None = None
        """The Date header of the last answer, and this machine's time when it came."""
        self._stamped = 0.0

    def stamp(self) -> str:
        """The time now, never the same twice, and not ahead of the server's, which would refuse it."""
        from email.utils import parsedate_to_datetime

        self._stamped = now = max(time.time(), self._stamped + 2e-6)
        if self.clocks:
            theirs, ours = self.clocks
            ahead = ours - parsedate_to_datetime(theirs).timestamp()
            now -= ahead if ahead > _TOLERATED_SKEW_SECONDS else 0
        return datetime.fromtimestamp(now, UTC).isoformat()


@dataclass
class Link:
    known: Knowledge
    transport: Transport
    timeout: float

    def __post_init__(self) -> None:
        if not self.timeout > 0:
            raise BadInput("timeout: must be a number of seconds above 0", field="timeout")

    async def graphql(
        self, query: str, variables: dict[str, Json], *, repeatable: bool = True
    ) -> dict[str, Json]:
        data: dict[str, Json] = await self.post(
            "/graphql", wire.graphql_body(query, variables), repeatable=repeatable
        )
        return data

    async def post(
        self, path: str, body: bytes, *, repeatable: bool = True, tenants: Iterable[str] | None = None
    ) -> Json:
        """The `data` of the response. A request that is not `repeatable` is retried only if it never left."""
        deadline = time.monotonic() + self.timeout
        for pause in _PAUSES:
            try:
                return await self._post_once(path, body, tenants, max(deadline - time.monotonic(), 0.001))
            except Unavailable as error:
                unsent = isinstance(error.__cause__, ConnectionRefusedError)
                if not (repeatable or unsent) or time.monotonic() + 2 * pause > deadline:
                    raise
            await self.transport.sleep(pause)
        return await self._post_once(path, body, tenants, max(deadline - time.monotonic(), 0.001))

    async def get(self, path: str, expected: str) -> dict[str, Json]:
        url = self.known.locator.find().url
        return _parsed(url, await self._send(url, path, None, {}, self.timeout), expected)

    async def _post_once(self, path: str, body: bytes, tenants: Iterable[str] | None, seconds: float) -> Json:
        url, key = self.known.locator.find()
        headers = {"content-type": "application/json"}
        if key:
            headers["authorization"] = f"Bearer {key}"
        if seen := self.known.written.header(tenants):
            headers[revisions.HEADER] = seen
        response = await self._send_when_let(url, path, body, headers, seconds)
        if date := response.headers.get("date"):
            self.known.clocks = date, time.time()
        if written := response.headers.get(revisions.HEADER):
            self.known.written.note(written)
        if response.status == 401 and not key:
            raise Unauthenticated(NO_KEY.format(url=url))
        answer = _parsed(url, response, "data", "errors")
        if answer.get("errors"):
            raise wire.error_of(answer["errors"][0])
        return answer["data"]

    async def _send_when_let(
        self, url: str, path: str, body: bytes, headers: dict[str, str], seconds: float
    ) -> Response:
        """A request refused for its rate did nothing, so any may be sent again."""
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
            self.known.locator.forget()
            raise Unavailable(
                f"Cannot reach Wellworn at {url}: {error}. Run `wellworn serve`, or set WELLWORN_URL."
            ) from error


def _parsed(url: str, response: Response, *expected: str) -> dict[str, Json]:
    try:
        answer = json.loads(response.body)
    except ValueError:
        answer = None
    if isinstance(answer, dict) and any(map(answer.get, expected)):
        return answer
    # A proxy in front of the server answers in its own words.
    busy = response.status >= 500 or response.status in (408, 429)
    kind = Unavailable if busy else _REFUSALS.get(response.status, WellwornError)
    raise kind(f"{url} answered with HTTP status {response.status}, and not as Wellworn does.")
