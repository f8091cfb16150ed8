"""Messages between peers, signed with Ed25519. One is a line of text: kind, issuer, audience, signature, JSON."""

import re
from dataclasses import dataclass
from typing import Annotated, TypeVar

from blake3 import blake3
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import AfterValidator, ConfigDict, ValidationError

from wellworn.core import limits
from wellworn.core.errors import BadInput, TooLarge
from wellworn.core.model import Model
from wellworn.core.sizes import count_values

_KEY = "ed25519:[0-9a-f]{64}"
_HEAD = re.compile(rf"(\S+) ({_KEY}) ({_KEY}) ([0-9a-f]{{128}}) ")


def _public_key(text: str) -> str:
    if not re.fullmatch(_KEY, key := text.strip().lower()):
        raise ValueError("must be ed25519: and 64 hex digits, as `wellworn peer identity` prints it")
    return key


PublicKey = Annotated[str, AfterValidator(_public_key)]


class Message(Model):
    model_config = ConfigDict(allow_inf_nan=False)

    issued_at: float

    @classmethod
    def kind(cls) -> str:
        return f"wellworn-{cls.__name__.lower()}-1"


M = TypeVar("M", bound=Message)


class Identity:
    """An org's key pair. It is derived from the instance's secret, so all workers agree without storing it."""

    def __init__(self, secret: bytes, org: str) -> None:
        seed = blake3(b"identity " + org.encode(), key=secret).digest()
        self._private = Ed25519PrivateKey.from_private_bytes(seed)
        self.public_key = "ed25519:" + self._private.public_key().public_bytes_raw().hex()

    def seal(self, message: Message, audience: str) -> str:
        return self.sign(message.kind(), audience, message.model_dump_json(by_alias=True))

    def sign(self, kind: str, audience: str, payload: str) -> str:
        head = f"{kind} {self.public_key} {audience}"
        return f"{head} {self._private.sign(f'{head} {payload}'.encode()).hex()} {payload}"


@dataclass(frozen=True)
class Envelope:
    """A received message whose signature has not been verified yet."""

    kind: str
    issuer: str
    audience: str
    signature: str
    payload: str

    @classmethod
    def read(cls, text: str, field: str, most_bytes: int) -> "Envelope":
        if len(text) > most_bytes or len(text.encode(errors="replace")) > most_bytes:
            raise TooLarge(f"{field}: is larger than {most_bytes // 2**20} MB", field=field)
        line = text.removeprefix("\ufeff").strip()
        if not (head := _HEAD.match(line)):
            raise BadInput(f"{field}: does not begin as one that Wellworn signed", field=field)
        return cls(head[1], head[2], head[3], head[4], line[head.end() :])

    def open(self, model: type[M], field: str) -> M:
        """Verify the signature, and only then parse the message."""
        try:
            key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(self.issuer.partition(":")[2]))
            signed = f"{self.kind} {self.issuer} {self.audience} {self.payload}".encode()
            key.verify(bytes.fromhex(self.signature), signed)
        except (InvalidSignature, ValueError):
            raise BadInput(f"{field}: was changed after it was signed", field=field) from None
        if self.kind != model.kind():
            raise BadInput(f"{field}: is not a {model.kind()}; both sides need the same version", field=field)
        if count_values(self.payload) > limits.BUNDLE_VALUES:
            raise TooLarge(f"{field}: holds more than {limits.BUNDLE_VALUES:,} values", field=field)
        try:
            return model.model_validate_json(self.payload)
        except ValidationError as error:
            # Pydantic's error message could quote the sender's text, so report only its type.
            cause = error.errors()[0]["type"]
            raise BadInput(f"{field}: is signed, but malformed ({cause})", field=field) from None
