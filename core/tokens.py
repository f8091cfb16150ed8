"""The id of a decision or an outcome: a signed statement of what was offered, so that a match writes nothing."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from hmac import compare_digest
from typing import NamedTuple

import orjson
from blake3 import blake3

from wellworn.core.canonical import digest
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
    """For a scaffold, the runs that it came from."""


def intent_digest(work: Work) -> str:
    """What a token is bound to: the work apart from its key and its steps, which grow along a thread."""
    asked = [work.node_type, work.layer, work.text, work.input, work.conventions, work.dependencies]
    return digest([scope_of(work.namespace), *asked])


def _signature(body: bytes, intent: str, secret: bytes) -> bytes:
    return blake3(b"token" + intent.encode() + body, key=secret).digest(_SIGNATURE_BYTES)


def sign(claim: Claim, intent: str, secret: bytes) -> str:
    body = orjson.dumps(tuple(claim))
    return _encoded(_signature(body, intent, secret) + body)


def _encoded(raw: bytes) -> str:
    return urlsafe_b64encode(raw).decode().rstrip("=")


def verify(token: str, intent: str, secret: bytes, field: str) -> Claim:
    try:
        raw = urlsafe_b64decode(token + "==")
    except ValueError:
        raw = b""
    body = raw[_SIGNATURE_BYTES:]
    claim = None
    if compare_digest(raw[:_SIGNATURE_BYTES], _signature(body, intent, secret)):
        claim = Claim(*orjson.loads(body))
        claim = claim._replace(sources=tuple(claim.sources))
    # Base64 has several spellings of the same bytes; only the one that was issued is taken.
    if claim is None or _encoded(raw) != token:
        raise BadInput(
            f"{field}: not an id that this server gave for this work. "
            "Record the same work that was matched, in the same project and environment.",
            field=field,
        )
    return claim
