"""Times as logs and spreadsheets spell them. One without a zone is UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from dateutil import parser

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.logs.options import DateOrder
from wellworn.core.messages.json_values import shown

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_NUMBER = re.compile(r"(?!\d{8}$)\d+(\.\d+)?")  # eight digits are a date
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d{4}")
_ALL_DIGITS = re.compile(r"(?<![\d:])\d\d?([-/. ])\d\d?\1\d\d")
_BEFORE_AN_OFFSET = re.compile(r"(GMT|UTC)(?=[-+]\d)")  # dateutil would invert the offset, as POSIX does
_LONGEST = 100
_TWO_NUMBERS = re.compile(r"(\d\d?)([-/. ])(\d\d?)\2\d\d")
AMBIGUOUS = "can be read two ways, and the file does not settle which; set --date-order to dmy or mdy"


def parse_time(value: Json, order: DateOrder | None) -> datetime:
    text = str(value).strip()
    try:
        if len(text) > _LONGEST:
            raise ValueError
        at = _from_number(Decimal(text)) if _NUMBER.fullmatch(text) else _from_text(text, order)
        return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError):
        raise BadInput(
            f"the time {shown(value)} is not a date with a known zone; write it as 2024-05-31T14:00:00Z, "
            'or set --time-column to another column or to ""'
        ) from None


def order_shown_by(text: str) -> DateOrder | None:
    """The order of a date such as 21/05/2024, which can be read in only one."""
    if (found := _TWO_NUMBERS.match(text.strip())) is None or (int(found[1]) > 12) == (int(found[3]) > 12):
        return None
    return "dmy" if int(found[1]) > 12 else "mdy"


def _from_number(number: Decimal) -> datetime:
    """Unix time in seconds, milli-, micro- or nanoseconds, or a spreadsheet's count of days."""
    if 36_526 <= number < 73_051:  # the years 2000 to 2099
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < 10**8:
        raise ValueError
    while number >= 10**11:
        number /= 1000
    return EPOCH + timedelta(microseconds=int(number * 10**6))


def _from_text(text: str, order: DateOrder | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _BEFORE_AN_OFFSET.sub("", text)
    if _YEAR_FIRST.match(text):
        return _parse(text, "ymd")
    if not order and _DOTTED.match(text):
        order = "dmy"  # no locale puts the month first between dots
    at = _parse(text, order or "mdy")
    if not order and _ALL_DIGITS.search(text) and at != _parse(text, "dmy"):
        raise BadInput(f"the date {shown(text)} {AMBIGUOUS}")
    return at


def _parse(text: str, order: DateOrder) -> datetime:
    # dateutil fills in what is missing, so a date is whole only if two different fillings agree.
    one, other = (
        parser.parse(text, default=filling, dayfirst=order == "dmy", yearfirst=order == "ymd", tzinfos=_zone)
        for filling in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError
    return one


def _zone(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise ValueError  # names such as CST and IST stand for several zones
    return offset or 0
