"""The scalars and enums that the schema's types share."""

from datetime import UTC, datetime, timedelta
from enum import Enum
from typing import TYPE_CHECKING, Any

import strawberry

from wellworn.core.evidence.verdicts import Standing
from wellworn.core.policy import Zone
from wellworn.core.work import ConstraintType, Primitive
from wellworn.graph.access.caller import Role
from wellworn.graph.matching.decision import Level
from wellworn.graph.nodes.patterns import PromotionState
from wellworn.graph.nodes.templates import TemplateState

if TYPE_CHECKING:
    JSON = Any
else:
    from strawberry.scalars import JSON

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_SECOND = datetime(1, 1, 1, tzinfo=UTC).timestamp()
_LAST_SECOND = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC).timestamp()

__all__ = ["JSON", "Mode", "moment", "moment_if"]

for _enum in (ConstraintType, Level, Primitive, PromotionState, Role, Standing, TemplateState, Zone):
    strawberry.enum(_enum)


@strawberry.enum(description="In development, candidate patterns are offered too.")
class Mode(Enum):
    PRODUCTION = "PRODUCTION"
    DEVELOPMENT = "DEVELOPMENT"


def moment(timestamp: float) -> datetime:
    """A time on the first or last day of the calendar may lie outside it in UTC, and must not break a list."""
    return _EPOCH + timedelta(seconds=min(max(timestamp, _FIRST_SECOND), _LAST_SECOND))


def moment_if(timestamp: float | None) -> datetime | None:
    return None if timestamp is None else moment(timestamp)
