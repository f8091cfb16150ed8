"""Gathers spans by trace: one run a trace."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from functools import partial

from wellworn.core.logs import span_attributes, trace_runs
from wellworn.core.logs.results import PendingEntry, Problem
from wellworn.core.logs.spans import Span


class Traces:
    """Keeps spans in a database, since a trace's spans may lie anywhere in a log."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._db = scratch
        self._db.execute("CREATE TABLE spans (trace, id, start, place, relevant, span, UNIQUE (trace, id))")

    def add(self, where: str, spans: Iterable[Span]) -> None:
        rows = [
            (span.trace, span.id, span.start, where, span_attributes.concerns_models(span), json.dumps(span))
            for span in map(span_attributes.trimmed, spans)
        ]
        self._db.executemany("INSERT OR IGNORE INTO spans VALUES (?, ?, ?, ?, ?, ?)", rows)

    def entries(self) -> Iterator[PendingEntry | Problem]:
        """Oldest first. A trace that has nothing to do with a model, such as a health check, is left out."""
        traces = (
            "SELECT trace, place, min(start) FROM spans GROUP BY trace HAVING sum(relevant) ORDER BY 3, 1"
        )
        found = False
        for trace, place, _ in self._db.execute(traces):
            found = True
            rows = self._db.execute("SELECT span FROM spans WHERE trace = ? ORDER BY start, id", [trace])
            spans = [Span(*json.loads(row)) for (row,) in rows]
            yield PendingEntry(f"{place}, trace {trace}", partial(trace_runs.entry_of, spans))
        if not found:
            for (place,) in self._db.execute("SELECT place FROM spans LIMIT 1"):
                yield Problem(place, "no span has GenAI or OpenInference attributes")
