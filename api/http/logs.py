"""The log, as JSON lines. It omits exception messages, which may quote content or secrets."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from neo4j.exceptions import Neo4jError

from wellworn.api.http.tracing import TRACE
from wellworn.core.errors import Unavailable

_CAUSES = 5
_FRAMES = 30


def configuration(level: str) -> dict[str, Any]:
    """For `dictConfig`. Libraries stay at warnings: below that, the database's driver logs parameters."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": f"{__name__}.JsonLines"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "ERROR" if level == "error" else "WARNING"},
        # The driver warns of every retry, many times a second while Neo4j is away.
        "loggers": {"wellworn": {"level": level.upper()}, "neo4j.session": {"level": "ERROR"}},
    }


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        trace = TRACE.get()
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage()
            if record.name.startswith("wellworn.")
            else _message_template(record),
            "requestId": trace and trace.id,
            **getattr(record, "facts", {}),
            "errors": record.exc_info and _exception_chain(record.exc_info[1]),
        }
        return json.dumps({name: value for name, value in line.items() if value not in (None, [])})


def _message_template(record: logging.LogRecord) -> str:
    """The first line of a library's format string. Its arguments are left out: they may come from a request."""
    return record.msg.partition("\n")[0] if isinstance(record.msg, str) else type(record.msg).__name__


def _exception_chain(error: BaseException | None) -> list[dict[str, Any]]:
    """An exception and its causes: the type of each, and where it arose."""
    chain: list[dict[str, Any]] = []
    while error is not None and len(chain) < _CAUSES:
        frames = traceback.extract_tb(error.__traceback__, -_FRAMES)
        link: dict[str, Any] = {"type": type(error).__name__}
        if isinstance(error, Neo4jError):
            link["code"] = error.code
        elif isinstance(error, Unavailable):  # Wellworn wrote this message, so it is safe to log.
            link["message"] = str(error)
        chain.append(link | {"stack": [f"{at.filename}:{at.lineno} {at.name}" for at in frames]})
        error = (
            error.exceptions[0]
            if isinstance(error, BaseExceptionGroup)
            else error.__cause__ or error.__context__
        )
    return chain
