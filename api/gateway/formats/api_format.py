"""What the gateway must know of an API."""

import re
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from wellworn.api.gateway.replay_ids import ReplayIds
from wellworn.api.http.web import encode
from wellworn.core.canonical import Json
from wellworn.core.messages.json_values import Object, as_object
from wellworn.core.work import Step


@dataclass(frozen=True)
class Replay:
    """An answer to write: tool calls or, if there are none, text."""

    request: Object
    text: str
    calls: list[Step]
    created: int
    ids: ReplayIds


class ApiFormat(ABC):
    path: ClassVar[str]
    vendor: ClassVar[str]
    flavor: ClassVar[str]
    """The API's name in genai-prices."""
    last_event: ClassVar[re.Pattern[bytes]]
    """Only a stream that holds this has ended."""
    unsupported_fields: ClassVar[tuple[str, ...]]
    """They ask for more than text and function calls, or change what the vendor keeps."""
    function_types: ClassVar[tuple[str | None, ...]] = ("function",)

    def unsupported(self, request: Object) -> list[str]:
        """The fields for which a replay could not stand in for the model."""
        found = [name for name in self.unsupported_fields if request.get(name) not in (None, False, [])]
        if any(tool.get("type") not in self.function_types for tool in listed(request.get("tools"))):
            found.append("tools[].type")
        return found

    def tool_names(self, request: Object) -> list[Json]:
        return [
            (as_object(tool.get("function")) or tool).get("name") for tool in listed(request.get("tools"))
        ]

    @abstractmethod
    def is_plain(self, response: Object, events: list[Object]) -> bool:
        """Whether the text or the calls are all that a client needs of this answer. A stream's is joined."""

    @abstractmethod
    def response(self, replay: Replay) -> Object: ...

    @abstractmethod
    def stream(self, request: Object, response: Object) -> Iterator[bytes]:
        """What `response` gave, as server-sent events."""


def listed(value: Json) -> list[Object]:
    return [as_object(item) for item in value] if isinstance(value, list) else []


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(12)


def json_text(value: Json) -> str:
    return encode(value).decode()


def named_event(kind: str, **fields: Json) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (kind.encode(), encode({"type": kind, **fields}))
