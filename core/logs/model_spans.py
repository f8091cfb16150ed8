"""The model calls of one trace, each counted once however many instrumentations report it."""

from dataclasses import dataclass, field

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.logs import span_attributes
from wellworn.core.logs.span_tree import ancestors
from wellworn.core.logs.spans import Span
from wellworn.core.messages.json_values import Object
from wellworn.core.messages.request import split_request
from wellworn.core.messages.response import Response
from wellworn.core.messages.turns import Turn
from wellworn.core.messages.usage import merged


@dataclass
class TracedCall:
    span: Span
    request: Object
    prompt: list[Turn]
    response: Response
    failure: BadInput | None = None
    copies: list[Span] = field(default_factory=list)
    """Other spans that report the same call."""

    @property
    def user_turns(self) -> list[tuple[str, list[str]]]:
        """Each one's text and attachments. The first tells one conversation from another."""
        return [
            (turn.text, turn.attachments) for turn in self.prompt if turn.role == "user" and turn.has_content
        ]

    @property
    def system_prompt(self) -> str:
        return "\n".join(turn.text for turn in self.prompt if turn.role == "system" and turn.texts)


def reported_calls(spans: list[Span]) -> list[TracedCall]:
    """One for each span that holds a prompt or an answer."""
    calls = []
    for span in spans:
        request = span_attributes.request(span)
        call = TracedCall(span, request, split_request(request)[1], Response([]))
        try:
            call.response = span_attributes.response(span)
        except BadInput as error:  # a later call may be its retry
            call.failure = error
        call.response.usage = merged(span_attributes.usage(span), call.response.usage)
        if call.prompt or call.response.turns or call.failure:
            calls.append(call)
    return calls


def distinct_calls(reported: list[TracedCall], spans: list[Span]) -> list[TracedCall]:
    """Of nested reports, the inner one is nearer to the model. Of equal ones, one with call ids is kept."""
    outer = ancestors(spans, (call.span.id for call in reported))
    calls: list[TracedCall] = []
    places: dict[str, int] = {}
    for call in reported:
        if call.span.id in outer:
            continue
        place = places.setdefault(repr(_content(call)), len(calls)) if call.user_turns else len(calls)
        if place == len(calls):
            calls.append(call)
            continue
        kept, copy = sorted((calls[place], call), key=_count_of_ids, reverse=True)
        kept.copies += [copy.span, *copy.copies]
        kept.response.usage = merged(kept.response.usage, copy.response.usage)
        calls[place] = kept
    return calls


def _content(call: TracedCall) -> Json:
    """What two instrumentations agree on: not ids, nor how turns are split, nor how a result is written."""
    made = [(made.name, made.value) for turn in call.response.turns for made in turn.calls]
    said = "".join(turn.text or str(turn.data or "") for turn in call.response.turns)
    return call.user_turns, sum(len(turn.results) for turn in call.prompt), made, said


def _count_of_ids(call: TracedCall) -> int:
    turns = call.prompt + call.response.turns
    return sum(made.id is not None for turn in turns for made in turn.calls + turn.results)
