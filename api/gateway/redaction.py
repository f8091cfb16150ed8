"""Takes the upstream's key out of what the upstream sends back."""

import re

_REPLACEMENT = b"[redacted]"
# A local model server takes any word as its key, and an answer may well hold that word.
_SHORTEST_IN_ANSWERS = 16
_SHORTEST_IN_ERRORS = 6


class Redactor:
    """For one response, whose body may arrive in pieces that split the key."""

    def __init__(self, key: str, *, failed: bool) -> None:
        self._key = key.encode()
        self._failed = failed
        self._active = len(key) >= (_SHORTEST_IN_ERRORS if failed else _SHORTEST_IN_ANSWERS)
        self._held = b""

    def header(self, value: bytes) -> bytes:
        return value.replace(self._key, _REPLACEMENT) if len(self._key) >= _SHORTEST_IN_ERRORS else value

    def feed(self, piece: bytes, *, last: bool) -> bytes:
        """Holds back an ending that could begin the key. An event ends in a newline, so none is delayed."""
        if not self._active:
            return piece
        key = self._key
        data = (self._held + piece).replace(key, _REPLACEMENT)
        if self._failed:  # OpenAI's message for a wrong key shows its two ends.
            data = re.sub(
                rb"%b[\w-]{0,16}\*{3,400}%b" % (re.escape(key[:3]), re.escape(key[-4:])), _REPLACEMENT, data
            )
        start = -1 if last else data.find(key[:1], max(0, len(data) - len(key) + 1))
        while start >= 0 and not key.startswith(data[start:]):
            start = data.find(key[:1], start + 1)
        data, self._held = (data, b"") if start < 0 else (data[:start], data[start:])
        return data
