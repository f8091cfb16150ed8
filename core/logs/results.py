"""What a reader yields."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wellworn.core.errors import WellwornError

if TYPE_CHECKING:
    from wellworn.core.work import Run


@dataclass(frozen=True)
class Entry:
    run: Run
    where: str


@dataclass(frozen=True)
class Problem:
    where: str
    message: str


class UnreadableLog(Exception):
    """A fault of the whole file, where BadInput is a fault of one record."""


def attempt(where: str, build: Callable[[], Run]) -> Entry | Problem:
    try:
        return Entry(build(), where)
    except WellwornError as error:
        return Problem(where, str(error))
    except RecursionError:
        return Problem(where, "nests too deeply")
