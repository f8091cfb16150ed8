"""Lets one date in a file settle whether the others put the day or the month first."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace

from wellworn.core.logs.options import DateOrder, ReadOptions
from wellworn.core.logs.results import Entry, PendingEntry, Problem
from wellworn.core.logs.times import AMBIGUOUS

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy")


def read_all(
    records: Iterable[PendingEntry | Problem], options: ReadOptions, scratch: sqlite3.Connection
) -> Iterator[Entry | Problem]:
    """From the first ambiguous date on, results wait in `scratch` until the whole file has been seen."""
    scratch.execute("CREATE TABLE held (readings)")
    seen: set[DateOrder] = set()
    holding = False
    for record in records:
        result = record if isinstance(record, Problem) else record.read(options)
        readings: dict[DateOrder | None, Entry | Problem] = {None: result}
        if isinstance(result, Entry):
            seen.update([result.date_order] if result.date_order else [])
        elif isinstance(record, PendingEntry) and result.message.endswith(AMBIGUOUS):
            holding = True
            for order in _ORDERS:
                readings[order] = record.read(replace(options, date_order=order))
        if holding:
            scratch.execute("INSERT INTO held VALUES (?)", [pickle.dumps(readings)])
        else:
            yield result
    settled = seen.pop() if len(seen) == 1 else None
    for (row,) in scratch.execute("SELECT readings FROM held ORDER BY rowid"):
        readings = pickle.loads(row)
        yield readings.get(settled, readings[None])
