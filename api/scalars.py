"""The scalars and enums that the schema's types share."""

from datetime import UTC, datetime
from enum import Enum
from typing import TYPE_CHECKING, Any

import strawberry

from wellworn.core.policy import Zone
from wellworn.core.verdicts import Standing
from wellworn.core.work import ConstraintType, Primitive
from wellworn.graph.access import Role
from wellworn.graph.cascade.decision import Level
from wellworn.graph.storage.patterns import PromotionState
from wellworn.graph.storage.templates import TemplateState

if TYPE_CHECKING:
    JSON = Any
else:
    from strawberry.scalars import JSON

_LAST_SECOND = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC).timestamp()

__all__ = ["JSON", "Mode", "moment", "moment_if"]

for _enum in (ConstraintType, Level, Primitive, PromotionState, Role, Standing, TemplateState, Zone):
    strawberry.enum(_enum)


@strawberry.enum(description="In development, candidate patterns are offered too.")
class Mode(Enum):
    PRODUCTION = "PRODUCTION"
    DEVELOPMENT = "DEVELOPMENT"


def moment(timestamp: float) -> datetime:
    """The last day of 9999 in a western zone lies past the last date in UTC, and must not break a whole list."""
    return datetime.fromtimestamp(min(timestamp, _LAST_SECOND), UTC)


def moment_if(timestamp: float | None) -> datetime | None:
    return None if timestamp is None else moment(timestamp)
