"""Reading a request's JSON, within the limits."""

import json

from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Receive

from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, TooLarge
from wellworn.core.sizes import count_values

CUT_SHORT = "The request's body was cut short."


class LimitedBody:
    """Stands in for ASGI's `receive`, and stops reading a body as soon as it passes the limit."""

    def __init__(self, receive: Receive, most: int | None = None) -> None:
        self._receive, self._most = receive, most or limits.BODY_BYTES
        self.size = 0

    async def __call__(self) -> Message:
        message = await self._receive()
        self.size += len(message.get("body", b""))
        if self.size > self._most:
            raise TooLarge(f"The request is larger than {self._most // 2**20} MB. Send smaller batches.")
        return message


async def read(request: Request, most: int | None = None) -> bytes:
    try:
        return await Request(request.scope, LimitedBody(request.receive, most)).body()
    except ClientDisconnect:
        raise BadInput(CUT_SHORT) from None


def decode(data: str | bytes) -> Json:
    try:
        text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "surrogatepass")
        # Parsed JSON takes up to 25 times the memory of its text, so count the values before parsing.
        if len(text) > limits.BODY_VALUES and count_values(text) > limits.BODY_VALUES:
            raise TooLarge(
                f"The request holds more than {limits.BODY_VALUES:,} values. Send smaller batches."
            )
        return json.loads(text)
    except RecursionError:
        raise TooLarge(f"The request's JSON nests deeper than {limits.JSON_DEPTH}.") from None
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"The request is not valid JSON: {error}") from None
    except ValueError:
        raise TooLarge(f"The request holds an integer of more than {limits.INTEGER_DIGITS} digits.") from None
