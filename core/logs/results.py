"""What the readers yield."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from wellworn.core.errors import WellwornError
from wellworn.core.logs.options import DateOrder, ReadOptions

if TYPE_CHECKING:
    from wellworn.core.work import Run


@dataclass(frozen=True)
class Entry:
    run: Run
    where: str = ""
    notes: tuple[str, ...] = ()
    """What the user should know of how the record was read, such as a field that was left out."""
    date_order: DateOrder | None = None
    """Set if the record's date can be read in only one order, as 21/05/2024 can."""


@dataclass(frozen=True)
class Problem:
    where: str
    message: str


class UnreadableLog(Exception):
    """A fault of the whole file, where BadInput is a fault of one record."""


class PendingEntry(NamedTuple):
    """A record that was found, and how to read it. An ambiguous date has it read in both orders."""

    where: str
    build: Callable[[ReadOptions], Entry]

    def read(self, options: ReadOptions) -> Entry | Problem:
        try:
            return replace(self.build(options), where=self.where)
        except WellwornError as error:
            return Problem(self.where, str(error))
        except RecursionError:
            return Problem(self.where, "nests too deeply")
