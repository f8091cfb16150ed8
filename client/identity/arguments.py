"""What differs from call to call, as a work's input: arguments, context-local values and the order of keys."""

from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from wellworn.identity.bytecode import digest_of
from wellworn.identity.definitions import SECRET
from wellworn.identity.digests import Identity, IdentityCache
from wellworn.identity.origins import Origin, origin_of
from wellworn.identity.walk import WalkOptions
from wellworn.inputs import Json
from wellworn.serialization.codec import TYPE, Unrepresentable

CONTEXT, KEY_ORDER, _CLASSES = "$context", "$order", "$classes"


def objects_in(data: Json) -> Iterator[dict[str, Json]]:
    waiting = [data]
    while waiting:
        if type(data := waiting.pop()) is dict:
            yield data
            waiting += data.values()
        elif type(data) is list:
            waiting += data


def key_order(objects: list[dict[str, Json]]) -> str | None:
    """A digest of the order of keys, which the server would ignore. None if all keys are sorted.

    While the same keys always come in one order, as in a list of messages, the number of objects does not count.
    """
    orders = [tuple(found) for found in objects if TYPE not in found]
    distinct = set(orders)
    if len(distinct) > len(set(map(frozenset, distinct))):
        return digest_of(("each", orders))
    unsorted = sorted(order for order in distinct if list(order) != sorted(order))
    return digest_of(unsorted) if unsorted else None


def class_identities(
    objects: list[dict[str, Json]], identities: IdentityCache, options: WalkOptions
) -> list[Identity]:
    """Identities of the program's classes among encoded values, since a function may call their methods."""
    kinds = map(options.codec.class_named, sorted({found[TYPE] for found in objects if TYPE in found}))
    return [
        identities.of(kind, kind.__name__)
        for kind in kinds
        if kind and kind.__name__ not in options.ignore and origin_of(kind, options.package) is Origin.PROGRAM
    ]


def context_of(reached: list[Identity], identities: IdentityCache, options: WalkOptions) -> dict[str, Json]:
    """The present value of each ContextVar and of each attribute of a thread-local within reach."""
    holders = [found for identity in reached for found in identity.context]
    values: dict[str, Json] = {}
    seen: dict[int, str] = {}
    for name, holder in holders:
        if id(holder) in seen:
            continue
        seen[id(holder)] = f"{len(seen)}:{name}" if name in seen.values() else name
        for key, value in _current_values(seen[id(holder)], holder):
            if (own_name := key.rpartition(":")[2]) in options.ignore:
                continue
            try:
                data = options.codec.encode(value)
            except Unrepresentable:
                inner = [identities.of(value, own_name)]
                values[key] = inner[0].digest
            else:
                inner = class_identities(list(objects_in(data)), identities, options)
                values[key] = _without_secrets(own_name, data)
                if inner and not options.version:
                    values[f"{_CLASSES}:{key}"] = digest_of([identity.digest for identity in inner])
            holders += [found for identity in inner for found in identity.context]
    return values


def _current_values(name: str, holder: Any) -> list[tuple[str, Any]]:
    if type(holder) is not ContextVar:
        return [(f"{name}:{attribute}", value) for attribute, value in sorted(vars(holder).items())]
    try:
        return [(name, holder.get())]
    except LookupError:
        return []


def _without_secrets(name: str, data: Json) -> Json:
    """Replace each secret with its digest, which still tells two users apart."""
    if data is not None and SECRET.search(name):
        return digest_of(data)
    if type(data) is dict:
        return {key: _without_secrets(key, item) for key, item in data.items()}
    return [_without_secrets("", item) for item in data] if type(data) is list else data
