"""Joins the requests of an OpenAI or Anthropic batch with its results, which come in another file."""

import json
import sqlite3
from collections.abc import Iterator

from wellworn.core.logs.results import Problem
from wellworn.core.messages.json_values import Object, as_object, first, shown

_REQUEST = ("body", "params", "request", "modelInput")
_RESULT = ("response", "result", "error", "modelOutput")
_WHOLE = ("messages", "prompt", "input", "output", "outputs", "completion", "answer", "reply", "chosen")
_ID = ("custom_id", "recordId", "key")


def is_half(record: Object) -> bool:
    """Whether this is a batch's request without its result, or a result without its request."""
    if first(record, *_ID) is None or not record.keys().isdisjoint(_WHOLE):
        return False
    if as_object(first(record, *_REQUEST)):
        return first(record, *_RESULT) is None
    return first(record, *_REQUEST) is None and bool(as_object(first(record, *_RESULT)))


class Batches:
    """Holds each half until the other is read. One instance serves all the files of an import."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._db = scratch
        self._db.execute("CREATE TABLE halves (id PRIMARY KEY, asks, file, place, record)")
        self.file = ""
        """The name of the file being read."""
        self.halves = 0

    def add(self, where: str, record: Object) -> Object | Problem | None:
        """The whole record, once both halves are there."""
        self.halves += 1
        name = first(record, *_ID)
        key, asks = json.dumps(name), first(record, *_REQUEST) is not None
        row = self._db.execute("SELECT asks, record FROM halves WHERE id = ?", [key]).fetchone()
        if row is None:
            values = [key, asks, json.dumps(self.file), where, json.dumps(record)]
            self._db.execute("INSERT INTO halves VALUES (?, ?, ?, ?, ?)", values)
            return None
        if row[0] != asks:
            self._db.execute("DELETE FROM halves WHERE id = ?", [key])
            if row[1] is None:
                return None
            other = json.loads(row[1])
            return _joined(record, other) if asks else _joined(other, record)
        if row[1] == json.dumps(record):
            return None
        # Either could be paired with the wrong half, so neither is used.
        self._db.execute("UPDATE halves SET record = NULL WHERE id = ?", [key])
        return Problem(where, f"another record has the id {shown(name)}; import one batch at a time")

    def unpaired(self) -> Iterator[tuple[str, Problem]]:
        """Each half that is still alone, with its file."""
        rows = "SELECT id, asks, file, place FROM halves WHERE record IS NOT NULL ORDER BY rowid"
        for key, asks, file, place in self._db.execute(rows):
            has, lacks = ("request", "result") if asks else ("result", "request")
            message = f"is the batch {has} {shown(json.loads(key))}, whose {lacks} is missing"
            yield json.loads(file), Problem(place, f"{message}; import a batch's input and output together")


def _joined(request: Object, result: Object) -> Object:
    response = {"error": result["error"]} if result.get("error") else first(result, *_RESULT)
    return {"custom_id": first(request, *_ID), "request": first(request, *_REQUEST), "response": response}
