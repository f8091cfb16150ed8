"""A node of the graph as an object, and the way between the two.

Rows are structs and not pydantic models, since a worker holds hundreds of thousands and a write copies each
that it touches. What a caller sends is checked before it becomes one.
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

# Neo4j properties hold no maps, mixed lists or huge integers, so such fields are stored as JSON text.
# A further mark, a function, reads that text in place of pydantic.
Packed = Annotated[T, "packed"]
Properties = dict[str, Any]
Edges = dict[str, dict[str | None, Properties]]
"""By type, each target's id with the edge's properties. A target of None stands for no edge."""

_EMPTY: list[Any] = []

END = 2**63 - 1
"""Past every `seq`."""


def pack(value: Any) -> str:
    return to_json(value, by_alias=True).decode()


def derived_id(prefix: str, *facts: Json) -> str:
    return f"{prefix}_{digest(facts, size=12)}"


def resident_part(tenant: str) -> str:
    return f"resident:{tenant}"


class _Kind(StructMeta):
    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        return super().__new__(cls, name, bases, namespace, kw_only=True, rename="camel", gc=False)


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
class Row(Struct, metaclass=_Kind):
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
        """From a node's properties. Rows that are read with one `known` share their equal values."""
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
        """The part of the in-memory index that holds it, if any."""
        return None

    @property
    def spent(self) -> bool:
        """Whether its sums have fallen to nothing, so that it is deleted."""
        return False

    def derived(self) -> Properties:
        """Properties worked out from the fields, for Cypher to read."""
        return {}

    def edges(self) -> Edges:
        """Outgoing edges that follow from the fields. Saving the row keeps them in step."""
        return {}

    def differs(self, old: "Row") -> bool:
        return any(map(is_not, astuple(self), astuple(old)))

    def properties(self, since: "Row | None" = None) -> Properties:
        """All of them, or those that were assigned after the copy `since` was made. None removes one."""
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
    """Held in memory for as long as its tenant is."""

    @property
    def part(self) -> str:
        return resident_part(self.tenant)
