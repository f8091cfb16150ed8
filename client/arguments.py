"""What differs from call to call, as a work's input: arguments, context-local values and the order of keys."""

from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from wellworn.bytecode import digest_of
from wellworn.definitions import SECRET
from wellworn.identity import Identities, Identity
from wellworn.inputs import Json
from wellworn.origins import Origin, origin_of
from wellworn.values import TYPE, Inexact
from wellworn.walk import Rules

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
    """The server takes objects with the same keys for equal. None means that all keys are sorted.

    While the same keys always come in one order, as in a list of messages, the number of objects does not count.
    """
    orders = [tuple(found) for found in objects if TYPE not in found]
    distinct = set(orders)
    if len(distinct) > len(set(map(frozenset, distinct))):
        return digest_of(("each", orders))
    unsorted = sorted(order for order in distinct if list(order) != sorted(order))
    return digest_of(unsorted) if unsorted else None


def class_identities(objects: list[dict[str, Json]], identities: Identities, rules: Rules) -> list[Identity]:
    """Of the program's own classes among encoded values, whose methods and properties a function may call."""
    kinds = map(rules.codec.class_named, sorted({found[TYPE] for found in objects if TYPE in found}))
    return [
        identities.of(kind, kind.__name__)
        for kind in kinds
        if kind and kind.__name__ not in rules.ignore and origin_of(kind, rules.package) is Origin.PROGRAM
    ]


def context_of(reached: list[Identity], identities: Identities, rules: Rules) -> dict[str, Json]:
    """The present value of each ContextVar and of each attribute of a thread-local within reach."""
    holders = [found for identity in reached for found in identity.context]
    values: dict[str, Json] = {}
    met: dict[int, str] = {}
    for name, holder in holders:
        if id(holder) in met:
            continue
        met[id(holder)] = f"{len(met)}:{name}" if name in met.values() else name
        for key, value in _present(met[id(holder)], holder):
            if (own_name := key.rpartition(":")[2]) in rules.ignore:
                continue
            try:
                data = rules.codec.encode(value)
            except Inexact:
                inner = [identities.of(value, own_name)]
                values[key] = inner[0].digest
            else:
                inner = class_identities(list(objects_in(data)), identities, rules)
                values[key] = _without_secrets(own_name, data)
                if inner and not rules.version:
                    values[f"{_CLASSES}:{key}"] = digest_of([identity.digest for identity in inner])
            holders += [found for identity in inner for found in identity.context]
    return values


def _present(name: str, holder: Any) -> list[tuple[str, Any]]:
    if type(holder) is not ContextVar:
        return [(f"{name}:{attribute}", value) for attribute, value in sorted(vars(holder).items())]
    try:
        return [(name, holder.get())]
    except LookupError:
        return []


def _without_secrets(name: str, data: Json) -> Json:
    """A token still tells its owner from others by its digest."""
    if data is not None and SECRET.search(name):
        return digest_of(data)
    if type(data) is dict:
        return {key: _without_secrets(key, item) for key, item in data.items()}
    return [_without_secrets("", item) for item in data] if type(data) is list else data
