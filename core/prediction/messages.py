"""Reads a `messages` list, in OpenAI's style or Anthropic's, and a system prompt."""

import re
from dataclasses import dataclass, field
from itertools import islice

import orjson

from wellworn.core.canonical import Json, digest
from wellworn.core.model import exact_json
from wellworn.core.sizes import count_values

_MOST_PARSED_VALUES = 100_000
_MOST_PROMPT_VALUES = 1_000
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_NAME = r"[A-ZÀ-Þ]['\u2019]?[A-Z]?[a-zß-ž]\w*+"
_DATE_OR_NAME = re.compile(
    "|".join(
        [
            r"\b\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?",
            r"\b\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm]\b)?",
            rf"\b(?:{_MONTH} {_DAY}|{_DAY} {_MONTH}|{_MONTH}),? \d{{4}}\b|\b{_MONTH} {_DAY}\b|\b{_DAY} {_MONTH}",
            r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+",
            # A capital that begins a sentence or a list item marks no name.
            rf"(?:(?<=[\w,:=] )|(?<=[\"'(=>])){_NAME}(?:[ -]{_NAME})*",
        ]
    )
)


@dataclass
class Conversation:
    system: list[str] = field(default_factory=list)
    turns: list[tuple[str, str]] = field(default_factory=list)
    """Each turn's role and text."""
    calls: dict[str, dict[str, Json]] = field(default_factory=dict)
    """Tool calls with their results, as steps."""
    last_role: str = ""
    attachments: list[str] = field(default_factory=list)
    """Digests of the parts that are no text, such as images."""


def is_messages(value: Json) -> bool:
    return (
        type(value) is list
        and bool(value)
        and all(type(item) is dict and type(item.get("role")) is str for item in value)
    )


def text_of(content: Json) -> str:
    if type(content) is list:
        return "\n".join(filter(None, map(text_of, content)))
    if type(content) is dict:
        return text_of(content.get("text"))
    return content if type(content) is str else ""


def _parsed(content: Json) -> Json:
    """JSON text that is past the limits of a request stays text."""
    text = text_of(content)
    try:
        return text if count_values(text) > _MOST_PARSED_VALUES else exact_json(orjson.loads(text))
    except ValueError:
        return text or content


def _objects(value: Json) -> list[dict[str, Json]]:
    return [item for item in (value if type(value) is list else [value]) if type(item) is dict]


def conversation_of(messages: list[dict[str, Json]]) -> Conversation:
    found = Conversation()

    def call(id: Json, name: Json, args: Json) -> None:
        found.calls.pop(str(id), None)
        found.calls[str(id)] = {"op": str(name), "args": args, "result": None}

    def answer(id: Json, content: Json) -> None:
        found.calls.setdefault(str(id), {"op": "tool", "args": None})["result"] = _parsed(content)
        found.last_role = "tool"

    for message in messages:
        role, content = message["role"], message.get("content", message.get("parts"))
        if role in ("system", "developer"):
            found.system.append(text_of(content))
            continue
        if role in ("tool", "function"):
            answer(message.get("tool_call_id"), content)
            continue
        for made in _objects(message.get("tool_calls")):
            for function in _objects(made.get("function")):
                call(made.get("id"), function.get("name"), _parsed(function.get("arguments")))
        for part in _objects(content):
            if part.get("type") == "tool_use":
                call(part.get("id"), part.get("name"), part.get("input"))
            elif part.get("type") == "tool_result":
                answer(part.get("tool_use_id"), part.get("content"))
            elif "text" not in part:
                found.attachments.append(digest(part, size=8))
        if text := text_of(content):
            found.turns.append((role, text))
            found.last_role = role
    return found


def split_prompt(prompt: str) -> tuple[list[str], list[str]]:
    """A system prompt's fixed text, and the dates and names within it."""
    found = islice(_DATE_OR_NAME.finditer(prompt), _MOST_PROMPT_VALUES)
    return _DATE_OR_NAME.split(prompt, _MOST_PROMPT_VALUES), [value[0] for value in found]
