"""OpenTelemetry: one run a trace."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from wellworn.core.errors import BadInput
from wellworn.core.logs import span_attributes
from wellworn.core.logs.conversation import Conversation
from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.results import Entry, Problem, attempt
from wellworn.core.logs.spans import FINAL_OUTPUT, Span, spans_in
from wellworn.core.logs.times import EPOCH
from wellworn.core.logs.turns import Turn
from wellworn.core.logs.values import Object
from wellworn.core.work import Run


class Traces:
    """Gathers spans in a database, since a trace's spans may lie anywhere in a log."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._spool = scratch
        self._spool.execute("CREATE TABLE spans (trace, id, start, place, ours, span, UNIQUE (trace, id))")

    def add(self, where: str, record: Object) -> None:
        rows = [
            (span.trace, span.id, span.start, where, bool(span.attributes or span.events), json.dumps(span))
            for span in map(span_attributes.trimmed, spans_in(record))
        ]
        self._spool.executemany("INSERT OR IGNORE INTO spans VALUES (?, ?, ?, ?, ?, ?)", rows)

    def entries(self, options: ReadOptions) -> Iterator[Entry | Problem]:
        """Oldest first. A trace that has nothing to do with a model, such as a health check, is left out."""
        traces = "SELECT trace, place, min(start) FROM spans GROUP BY trace HAVING sum(ours) ORDER BY 3, 1"
        found = False
        for trace, place, _ in self._spool.execute(traces):
            found = True
            rows = self._spool.execute("SELECT span FROM spans WHERE trace = ? ORDER BY start, id", [trace])
            spans = [Span(*json.loads(row)) for (row,) in rows]
            yield attempt(f"{place}, trace {trace}", partial(_run, spans, options))
        if not found:
            for (place,) in self._spool.execute("SELECT place FROM spans LIMIT 1"):
                yield Problem(place, "no span has GenAI or OpenInference attributes")


class _Exchange(NamedTuple):
    prompt: list[Turn]
    reply: list[Turn]


def _below(spans: list[Span], chosen: Callable[[Span], bool]) -> set[str]:
    """The ids of the spans that descend from a chosen one."""
    children = defaultdict(list)
    for span in spans:
        children[span.parent].append(span.id)
    found: set[str] = set()
    stack = [child for span in spans if chosen(span) for child in children[span.id]]
    while stack:
        if (child := stack.pop()) not in found:
            found.add(child)
            stack += children[child]
    return found


def _above(spans: list[Span], ids: set[str]) -> set[str]:
    parents = {span.id: span.parent for span in spans}
    found: set[str] = set()
    for inner in ids:
        while (inner := parents.get(inner, "")) and inner not in found:
            found.add(inner)
    return found


def _run(spans: list[Span], options: ReadOptions) -> Run:
    # What a tool does inside is its own affair, even if it calls a model.
    hidden = _below(spans, lambda span: span_attributes.is_tool(span) or span_attributes.is_aside(span))
    own = [span for span in spans if span.id not in hidden and not span_attributes.is_aside(span)]
    others = [span for span in own if not span_attributes.is_tool(span)]
    said = {span.id: _Exchange(span_attributes.prompt(span), span_attributes.reply(span)) for span in others}
    # Two layers of instrumentation often report one call. The inner one is nearer to the model.
    repeats = _above(spans, {id for id, exchange in said.items() if any(exchange)})
    calls = {id: exchange for id, exchange in said.items() if any(exchange) and id not in repeats}
    wrappers = [span for span in others if span_attributes.given(span) is not None]
    nested = _below(own, lambda span: span_attributes.given(span) is not None)
    outer = next((span for span in wrappers if span.id not in nested), None)

    chat = _begin([exchange.prompt for exchange in (*calls.values(), *said.values())], outer)
    for span in own:
        if span_attributes.is_tool(span):
            chat.executed(*span_attributes.tool_call(span))
        elif span.id in calls:
            _advance(chat, calls[span.id])

    # A wrapper's text is the answer as delivered; its JSON is more often the framework's state.
    delivered = span_attributes.returned(outer) if outer and outer.id not in calls else None
    if chat.output is None or isinstance(delivered, str):
        chat.output = delivered
    finals = (span.attributes.get(FINAL_OUTPUT) for span in spans)
    chat.output = next((final for final in finals if final is not None), chat.output)
    models = map(span_attributes.model, sorted(others, key=lambda span: span.id not in calls))
    run = chat.run({"id": [spans[0].trace], "actor": next(filter(None, models), None)}, options)
    run.at = EPOCH + timedelta(microseconds=spans[0].start) if spans[0].start >= 10**8 else None
    return run


def _begin(prompts: list[list[Turn]], outer: Span | None) -> Conversation:
    chat = Conversation()
    chat.extend(next((prompt for prompt in prompts if any(turn.role == "user" for turn in prompt)), []))
    chat.output = None  # an answer in the history belongs to an earlier trace
    if not chat.work:
        if outer is None:
            raise BadInput("holds no request; turn on the capture of message content in the instrumentation")
        given = span_attributes.given(outer)
        chat.work = {"text": given} if isinstance(given, str) else {"input": given}
    return chat


def _advance(chat: Conversation, exchange: _Exchange) -> None:
    """A prompt repeats the history, so only the tool results after its last reply are news."""
    news = list(takewhile(lambda turn: turn.role != "assistant", reversed(exchange.prompt)))
    for turn in reversed(news):
        for result in turn.results:
            chat.answer(result)
    chat.extend(turn for turn in exchange.reply if turn.role == "assistant")
