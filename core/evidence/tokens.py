"""Decision and outcome ids. Each is a signed token of what a match offered, so matching needs no write."""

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
    """The contents of a token."""

    zone: str
    pattern: str | None = None
    seed: str | None = None
    template: str | None = None
    audit: bool = False
    position: int = 0
    """How many steps the thread had taken."""
    answer: str | None = None
    revision: int = 0
    """The tenant's revision at match time. Recalls with a later revision were not applied to this offer."""
    sources: tuple[str, ...] = ()
    """The runs that the offer was built from, nearest first."""
    first_step: str | None = None
    """The digest of the offer's first step. A run that takes this step counts as a copy of the offer."""
    features: tuple[float, ...] | None = None
    """The inputs of the confidence model. Set only under an error budget."""
    confidence: float = 0.0
    weight: float = 1.0
    """The sampling weight of an audit under an error budget: how many replays it represents."""


def intent_digest(work: Work) -> str:
    """The digest that ties a token to its work. It omits the key, and the steps, which grow during a run."""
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
    # Several Base64 strings decode to the same bytes. Accept only the one that was issued.
    if not compare_digest(raw[:_SIGNATURE_BYTES], _signature(body, intent, secret)) or _base64(raw) != token:
        raise BadInput(
            f"{field}: not an id that this server gave for this work. "
            "Record the same work that was matched, in the same project and environment.",
            field=field,
        )
    values: list[Json] = [tuple(value) if type(value) is list else value for value in orjson.loads(body)]
    return Claim(*values)
