"""Rows: graph nodes as Python objects, with conversion to and from Neo4j properties.

Rows are msgspec structs and not pydantic models, because a worker caches hundreds of thousands and a write
copies each one that it touches. They do not validate: callers' input is validated earlier.

Two field names recur. `seq` is a sequence number that orders a tenant's rows. `scope` is a namespace cut to
its project and environment.
"""

from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache, partial
from itertools import compress
from operator import is_not
from typing import (
    Annotated,
    Any,
    ClassVar,
    NamedTuple,
    Self,
    TypeVar,
    dataclass_transform,
    get_args,
    get_type_hints,
)

from msgspec import Struct, StructMeta, field
from msgspec.structs import astuple, replace
from pydantic import TypeAdapter
from pydantic_core import to_json

from wellworn.core.canonical import Json, digest

T = TypeVar("T")

# Neo4j properties cannot hold maps, mixed lists or huge integers, so `Packed` fields are stored as JSON text.
# A function in the field's `Annotated` metadata, if there is one, parses that text instead of pydantic.
Packed = Annotated[T, "packed"]
Properties = dict[str, Any]
Edges = dict[str, dict[str | None, Properties]]
"""By type, each target's id with the edge's properties. A target of None stands for no edge."""

_EMPTY: list[Any] = []

ROW_BYTES = 1_000

END = 2**63 - 1
"""Greater than every `seq`."""


def pack(value: Any) -> str:
    return to_json(value, by_alias=True).decode()


def derived_id(prefix: str, *facts: Json) -> str:
    return f"{prefix}_{digest(facts, size=12)}"


def resident_part(tenant: str) -> str:
    return f"resident:{tenant}"


class _RowMeta(StructMeta):
    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        return super().__new__(cls, name, bases, namespace, kw_only=True, rename="camel", gc=False)


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
class Row(Struct, metaclass=_RowMeta):
    """A subclass's name is its node's label. A write assigns to fields and never mutates their values."""

    kinds: ClassVar[dict[str, type["Row"]]] = {}

    id: str
    tenant: str
    pending: bool | None = None
    """True while resumable work on it is unfinished; see `upkeep`."""

    def __init_subclass__(cls) -> None:
        Row.kinds[cls.__name__] = cls

    @classmethod
    def of(cls, properties: Properties, known: dict[Any, Any] | None = None) -> Self:
        """Build a row from a node's properties.

        Rows read with the same `known` share equal values, to save memory.
        """
        known = {} if known is None else known
        fields: dict[str, Any] = {}
        for name, stored_as, load, _ in _columns(cls):
            if (value := properties.get(stored_as)) is None:
                continue
            if type(value) is not str:
                fields[name] = _EMPTY if value == _EMPTY else load(value) if load else value
            elif load is None:
                fields[name] = known.setdefault(value, value)
            elif (key := (load, value)) in known:
                fields[name] = known[key]
            else:
                fields[name] = known[key] = load(value)
        return cls(**fields)

    def copy(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def pick(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    @property
    def part(self) -> str | None:
        """The name of the cache partition that holds this row, or None if it is not cached."""
        return None

    @property
    def weight(self) -> int:
        """Its approximate memory use in a cache, counted in ordinary rows of about `ROW_BYTES`."""
        return 1

    @property
    def is_empty(self) -> bool:
        """Whether all its counts are zero, in which case the write deletes it."""
        return False

    def derived(self) -> Properties:
        """Properties worked out from the fields, for Cypher to read."""
        return {}

    def edges(self) -> Edges:
        """Outgoing edges derived from the fields. Saving the row updates them."""
        return {}

    def differs(self, old: "Row") -> bool:
        return any(map(is_not, astuple(self), astuple(old)))

    def properties(self, since: "Row | None" = None) -> Properties:
        """The properties to store: all, or only those changed from the copy `since`.

        A None removes a property.
        """
        values = astuple(self)
        pairs: Iterable[tuple[_Column, Any]] = zip(_columns(type(self)), values, strict=True)
        if since is not None:
            pairs = compress(pairs, map(is_not, values, astuple(since)))
        stored = {
            stored_as: dump(value).decode() if dump and value is not None else value
            for (_, stored_as, _, dump), value in pairs
        }
        stored.update(self.derived(), kind=type(self).__name__, part=self.part)
        return stored


class _Column(NamedTuple):
    name: str
    stored_as: str
    load: Callable[[Any], Any] | None
    dump: Callable[[Any], bytes] | None


@cache
def _columns(kind: type[Row]) -> list[_Column]:
    hints, columns = get_type_hints(kind, include_extras=True), []
    for name, stored_as in zip(kind.__struct_fields__, kind.__struct_encode_fields__, strict=True):
        hint = hints[name]
        if marks := getattr(hint, "__metadata__", ()):
            adapter = TypeAdapter(hint)
            dump = partial(adapter.serializer.to_json, by_alias=True, warnings=False)
            load = next(filter(callable, marks), adapter.validator.validate_json)
            columns.append(_Column(name, stored_as, load, dump))
        else:
            convert = TypeAdapter(hint).validator.validate_python if _holds_enum(hint) else None
            columns.append(_Column(name, stored_as, convert, None))
    return columns


def _holds_enum(hint: Any) -> bool:
    return (isinstance(hint, type) and issubclass(hint, Enum)) or any(map(_holds_enum, get_args(hint)))


def revive(properties: Properties, known: dict[Any, Any] | None = None) -> Row:
    return Row.kinds[properties["kind"]].of(properties, known)


class Resident(Row):
    """A row that stays in memory for as long as its tenant is cached."""

    @property
    def part(self) -> str:
        return resident_part(self.tenant)
