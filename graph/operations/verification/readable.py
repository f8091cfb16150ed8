"""Validates a node that may be damaged. Ordinary reads skip validation."""

from functools import cache
from typing import Annotated, Any, get_type_hints

from msgspec.structs import fields
from pydantic import BaseModel, Json, create_model

from wellworn.graph.nodes.rows import Properties, Row, revive


def checked(properties: Properties) -> Row:
    """Raises a ValidationError that names the first property which is missing or of another type."""
    _model(Row.kinds[properties["kind"]]).model_validate(properties)
    return revive(properties)


@cache
def _model(kind: type[Row]) -> type[BaseModel]:
    hints, declared = get_type_hints(kind, include_extras=True), dict[str, Any]()
    for field in fields(kind):
        hint: Any = hints[field.name]
        stored: Any = Annotated[hint, Json] if hasattr(hint, "__metadata__") else hint
        declared[field.encode_name] = stored, ... if field.required else None
    return create_model(kind.__name__, **declared)
