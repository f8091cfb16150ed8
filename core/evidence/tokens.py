"""The id of a decision or an outcome: a signed statement of what was offered, so that a match writes nothing."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from hmac import compare_digest
from typing import NamedTuple

import orjson
from blake3 import blake3

from wellworn.core.canonical import Json, digest
from wellworn.core.errors import BadInput
from wellworn.core.namespace import scope_of
from wellworn.core.work import Work

_SIGNATURE_BYTES = 16


class Claim(NamedTuple):
    zone: str
    pattern: str | None = None
    seed: str | None = None
    template: str | None = None
    audit: bool = False
    position: int = 0
    """How many steps the thread had taken."""
    answer: str | None = None
    revision: int = 0
    """The tenant's revision as the worker knew it: any recall after that came too late for this offer."""
    sources: tuple[str, ...] = ()
    """The runs whose content the offer holds, the nearest first."""
    first_step: str | None = None
    """The digest of the offer's first step. A thread that takes it has copied it, whatever it does next."""
    features: tuple[float, ...] | None = None
    """Set under an error budget: what the confidence was worked out from."""
    confidence: float = 0.0
    weight: float = 1.0
    """How many would-be replays an audit under a budget stands for."""


def intent_digest(work: Work) -> str:
    """What a token is bound to: the work apart from its key and its steps, which grow along a thread."""
    asked = [work.node_type, work.layer, work.text, work.input, work.conventions, work.dependencies]
    return digest([scope_of(work.namespace), *asked, *filter(None, [work.user])])


def _signature(body: bytes, intent: str, secret: bytes) -> bytes:
    return blake3(b"token" + intent.encode() + body, key=secret).digest(_SIGNATURE_BYTES)


def _base64(raw: bytes) -> str:
    return urlsafe_b64encode(raw).decode().rstrip("=")


def sign(claim: Claim, intent: str, secret: bytes) -> str:
    body = orjson.dumps(tuple(claim))
    return _base64(_signature(body, intent, secret) + body)


def verify(token: str, intent: str, secret: bytes, field: str) -> Claim:
    try:
        raw = urlsafe_b64decode(token + "==")
    except ValueError:
        raw = b""
    body = raw[_SIGNATURE_BYTES:]
    # Base64 has several spellings of the same bytes; only the one that was issued is taken.
    if not compare_digest(raw[:_SIGNATURE_BYTES], _signature(body, intent, secret)) or _base64(raw) != token:
        raise BadInput(
            f"{field}: not an id that this server gave for this work. "
            "Record the same work that was matched, in the same project and environment.",
            field=field,
        )
    values: list[Json] = [tuple(value) if type(value) is list else value for value in orjson.loads(body)]
    return Claim(*values)
