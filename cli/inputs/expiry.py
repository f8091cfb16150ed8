"""When a key or a grant ends, as a user gives it."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from cyclopts import Parameter

from wellworn.core.errors import BadInput

Expires = Annotated[
    str | None,
    Parameter(help="A span such as 12h or 30d, or a date such as 2030-01-31, in UTC. Default: never."),
]

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def expiry(given: str | None) -> str | None:
    if given is None:
        return None
    if span := re.fullmatch(r"([0-9]{1,5}) ?([hdw])", given.strip().lower()):
        return (datetime.now(UTC) + timedelta(**{_UNITS[span[2]]: int(span[1])})).isoformat()
    try:
        return datetime.fromisoformat(given.strip()).isoformat()
    except ValueError:
        raise BadInput(
            "--expires: give a span such as 12h, 30d or 4w, or a date such as 2030-01-31"
        ) from None
