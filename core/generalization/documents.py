"""Converts an outcome to and from two texts: its JSON output, and its text output followed by its files."""

import orjson
from pydantic import ValidationError

from wellworn.core.canonical import Json
from wellworn.core.work import File, Outcome

_MARK = "\0"
"""Begins the line that holds a file's path."""
_RESERVED = ("\0", "\1", "\2")
_LEAST_LINES = 3


def documents_of(outcome: Outcome) -> tuple[str, str] | None:
    """None for outcomes that are not worth a generator: tool calls, or a short answer such as a label."""
    text = outcome.output if type(outcome.output) is str else ""
    pieces = [text, *(piece for file in outcome.files for piece in (file.path, file.content))]
    if outcome.steps or not outcome.complete or any(mark in piece for piece in pieces for mark in _RESERVED):
        return None
    try:
        data = "" if text else orjson.dumps(outcome.output, option=orjson.OPT_INDENT_2).decode()
    except orjson.JSONEncodeError:
        return None
    if not outcome.files and (data + text).count("\n") < _LEAST_LINES:
        return None
    return data, "\n".join([text, *(f"{_MARK}{file.path}\n{file.content}" for file in outcome.files)])


def outcome_of(data: str, texts: str) -> Outcome | None:
    text, *pieces = texts.split(f"\n{_MARK}")
    try:
        files = [File(path=path, content=rest) for path, _, rest in (each.partition("\n") for each in pieces)]
        output = orjson.loads(data) if data else text
    except (orjson.JSONDecodeError, ValidationError):
        return None
    if len({file.path for file in files}) < len(files):
        return None
    return Outcome(steps=[], output=output, files=files, complete=True)


def escaped(value: Json) -> Json:
    """The value with its strings as JSON writes them, so that a copied quote cannot end a string."""
    if type(value) is dict:
        return {escaped(key): escaped(item) for key, item in value.items()}
    if type(value) is list:
        return list(map(escaped, value))
    return orjson.dumps(value).decode()[1:-1] if type(value) is str else value


def is_plain(value: Json) -> bool:
    """Whether the value is free of the control characters that the learner uses as markers."""
    written = repr(value)
    return not any(repr(mark)[1:-1] in written for mark in _RESERVED)
