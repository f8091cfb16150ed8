"""Logs with one message a line, such as the sessions of Claude Code and Codex: one run a session."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from wellworn.core.logs import message_logs
from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.results import Entry, PendingEntry
from wellworn.core.messages.json_values import Object, as_object, first, words
from wellworn.core.messages.spellings import is_message
from wellworn.core.messages.usage import total, usage_in

_SESSION_ID = ("sessionId", "session_id", "conversation_id", "conversationId", "thread_id", "chat_id")
_CODEX_TYPES = words("session_meta response_item turn_context event_msg compacted")
_BOOKKEEPING = ("leafUuid", "snapshot")


def is_line(record: Object) -> bool:
    return is_message(record) or is_message(record.get("message")) or _is_codex(record)


def is_bookkeeping(record: Object) -> bool:
    """A line of a session that holds no message, such as its title."""
    return "type" in record and not record.keys().isdisjoint((*_SESSION_ID[:2], *_BOOKKEEPING))


def _is_codex(record: Object) -> bool:
    return str(record.get("type")) in _CODEX_TYPES and isinstance(record.get("payload"), dict)


class Sessions:
    """Gathers lines in a database, since the lines of several sessions may be mixed."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._db = scratch
        self._db.execute("CREATE TABLE lines (session, place, line)")
        self._db.execute("CREATE INDEX lines_by_session ON lines (session)")
        self._current: list[object] = [None, None]

    def add(self, where: str, line: Object) -> None:
        if line.get("type") == "session_meta":
            self._current = [as_object(line.get("payload")).get("id"), None]
        elif (session := first(line, *_SESSION_ID)) is not None:
            # A subagent has a conversation of its own.
            agent = line.get("agentId") or "subagent" if line.get("isSidechain") else None
            self._current = [session, agent or line.get("parent_tool_use_id")]
        self._db.execute(
            "INSERT INTO lines VALUES (?, ?, ?)", [json.dumps(self._current), where, json.dumps(line)]
        )

    def entries(self) -> Iterator[PendingEntry]:
        found = False
        sessions = "SELECT session, place, min(rowid) FROM lines GROUP BY session ORDER BY 3"
        for session, place, _ in self._db.execute(sessions):
            rows = self._db.execute("SELECT line FROM lines WHERE session = ? ORDER BY rowid", [session])
            lines = [json.loads(row) for (row,) in rows]
            if any(map(is_line, lines)):
                found = True
                yield PendingEntry(place, partial(_entry, json.loads(session), lines))
        if not found:
            for place, line in self._db.execute("SELECT place, line FROM lines ORDER BY rowid"):
                yield PendingEntry(place, partial(message_logs.refuse, json.loads(line)))


def _entry(ids: list[object], lines: list[Object], options: ReadOptions) -> Entry:
    record: Object = {"id": "/".join(str(part) for part in ids if part is not None)}
    messages: list[Object] = []
    usages = {}
    skipped = set()
    for number, line in enumerate(lines):
        payload = as_object(line.get("payload"))
        message = payload if line.get("type") == "response_item" else as_object(line.get("message"))
        if is_message(line):
            message = {key: value for key, value in line.items() if key not in _SESSION_ID}
        if is_message(message) or (message and message is payload):
            messages.append(message)
            # Each block of one response has a line, and each line repeats the response's usage.
            usages[str(message.get("id") or number)] = usage_in(message)
            record.setdefault("timestamp", line.get("timestamp"))
        elif running_total := as_object(as_object(payload.get("info")).get("total_token_usage")):
            usages["total"] = usage_in(running_total)
        elif line.get("type") not in ("session_meta", "turn_context"):
            skipped.add(f"lines of type {line.get('type')}")
        elif prompt := first(payload, "base_instructions", "instructions"):
            record.setdefault("system", as_object(prompt).get("text", prompt))
        record["model"] = record.get("model") or message.get("model") or payload.get("model")
    entry = message_logs.entry_of(record | {"messages": messages}, options)
    entry.run.usage = total(usages.values())
    return replace(entry, notes=(*entry.notes, *(f"Left out: {kind}" for kind in sorted(skipped))))
