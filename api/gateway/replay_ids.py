"""The ids of a replay in the Responses API, where a later request may refer to an answer and not repeat it.

The upstream has never seen a replay. So such an id holds, encrypted, the items that it stands for, and any worker can
put them back into a request without having stored anything.
"""

import json
import secrets
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode

from blake3 import blake3
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from wellworn.api.http.web import encode
from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, TooLarge
from wellworn.core.messages.json_values import Object, as_object
from wellworn.core.namespace import scope_of

MARK = "_wellworn_"
_RESPONSE, _MESSAGE, _CALL = (prefix + MARK for prefix in ("resp", "msg", "fc"))
_NONCE_BYTES = 12


def is_stored(request: Object) -> bool:
    """Whether the vendor would keep the response for later requests to refer to."""
    return request.get("store") is not False


class ReplayIds:
    def __init__(self, secret: bytes, namespace: str) -> None:
        self._secret, self._scope = secret, scope_of(namespace).encode()
        self._room = limits.BODY_BYTES

    def for_response(self, request: Object, output: list[Object]) -> str:
        if not is_stored(request):
            return _RESPONSE + secrets.token_hex(12)
        return _RESPONSE + self._encrypt(
            [request.get("previous_response_id"), [*_items(request), *map(_as_input, output)]]
        )

    def for_item(self, request: Object, item: Object) -> str:
        is_message = item["type"] == "message"
        if not is_stored(request):
            return (_MESSAGE if is_message else _CALL) + secrets.token_hex(12)
        return (_MESSAGE if is_message else _CALL) + self._encrypt(item)

    def expand(self, request: Object) -> Object:
        """The request with each reference to a replay written out. The same object if it has none."""
        previous, given = request.get("previous_response_id"), _items(request)
        items = list(map(self._expand_item, given))
        if isinstance(previous, str) and previous.startswith(_RESPONSE):
            previous, earlier = self._decrypt(previous, "previous_response_id")
            rest = {name: value for name, value in request.items() if name != "previous_response_id"}
            return (
                rest | {"input": earlier + items} | ({"previous_response_id": previous} if previous else {})
            )
        return request if items == given else request | {"input": items}

    def _expand_item(self, item: Json) -> Json:
        item_id = as_object(item).get("id")
        if not (isinstance(item_id, str) and item_id.startswith((_MESSAGE, _CALL))):
            return item
        if item.get("type") == "item_reference" or item.keys() == {"id"}:
            return _as_input(self._decrypt(item_id, "input[].id"))
        return _as_input({name: value for name, value in item.items() if name != "id"})

    def _cipher(self) -> AESGCM:
        return AESGCM(blake3(b"replay ids", key=self._secret).digest())

    def _encrypt(self, value: Json) -> str:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        sealed = nonce + self._cipher().encrypt(nonce, zlib.compress(encode(value)), self._scope)
        return urlsafe_b64encode(sealed).decode().rstrip("=")

    def _decrypt(self, given: str, field: str) -> Json:
        try:
            sealed = urlsafe_b64decode(given.partition(MARK)[2] + "==")
            packed = self._cipher().decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], self._scope)
        except (ValueError, InvalidTag):
            cause = (
                "is not the id of a stored replay in this project and environment. Send the items themselves."
            )
            raise BadInput(f"{field}: {cause}", field=field) from None
        text = zlib.decompress(packed)
        self._room -= len(text)
        if self._room < 0:
            raise TooLarge(
                f"{field}: the replays referred to hold over {limits.BODY_BYTES >> 20} MB.", field=field
            )
        return json.loads(text)


def _items(request: Object) -> list[Json]:
    given = request.get("input")
    if isinstance(given, str):
        return [{"role": "user", "content": given}]
    return given if isinstance(given, list) else []


def _as_input(item: Object) -> Object:
    """An output message needs an id that the upstream gave, and a plain assistant message needs none."""
    parts = item.get("content")
    if isinstance(parts, list) and all(isinstance(as_object(part).get("text"), str) for part in parts):
        return {"role": "assistant", "content": "".join(part["text"] for part in parts)}
    return item
