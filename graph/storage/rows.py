"""A node of the graph as a model, and the way between the two."""

from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BeforeValidator, ConfigDict, PlainSerializer
from pydantic_core import from_json, to_json

from wellworn.core.canonical import Json, digest
from wellworn.core.model import Model

T = TypeVar("T")

# Neo4j properties hold no maps, mixed lists or huge integers, so such fields are stored as JSON text.
Packed = Annotated[
    T,
    BeforeValidator(lambda value: from_json(value) if isinstance(value, str) else value),
    PlainSerializer(lambda value: None if value is None else pack(value)),
]

END = 2**63 - 1
"""Past every `seq`."""


def pack(value: Any) -> str:
    return to_json(value, by_alias=True).decode()


def derived_id(prefix: str, *facts: Json) -> str:
    return f"{prefix}_{digest(facts, size=12)}"


def resident_part(tenant: str) -> str:
    return f"resident:{tenant}"


class Row(Model):
    """A subclass's name is its node's label. A write assigns to fields and never mutates their values."""

    model_config = ConfigDict(extra="ignore")
    kinds: ClassVar[dict[str, type["Row"]]] = {}

    id: str
    tenant: str
    pending: bool | None = None
    """True while resumable work on it is unfinished; see `upkeep`."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        Row.kinds[cls.__name__] = cls

    @property
    def part(self) -> str | None:
        """The part of the in-memory index that holds it, if any."""
        return None

    @property
    def spent(self) -> bool:
        """Whether its sums have fallen to nothing, so that it is deleted."""
        return False

    def derived(self) -> dict[str, Any]:
        """Properties worked out from the fields, for Cypher to read."""
        return {}

    def properties(self, fields: set[str] | None = None) -> dict[str, Any]:
        stored = self.model_dump(by_alias=True, include=fields)
        return stored | self.derived() | {"kind": type(self).__name__, "part": self.part}


def revive(properties: dict[str, Any]) -> Row:
    return Row.kinds[properties["kind"]].model_validate(properties)
