"""The spans of one trace become a run."""

from datetime import timedelta
from itertools import takewhile

from wellworn.core.errors import BadInput
from wellworn.core.logs import span_attributes
from wellworn.core.logs.message_logs import request_in
from wellworn.core.logs.model_spans import TracedCall, distinct_calls, reported_calls
from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.results import Entry
from wellworn.core.logs.run_fields import conversation_entry
from wellworn.core.logs.span_attributes import input_value, is_tool, is_unrelated, output_value
from wellworn.core.logs.span_settings import settings_of
from wellworn.core.logs.span_tree import ancestors, descendants
from wellworn.core.logs.spans import FINAL_OUTPUT, Span
from wellworn.core.logs.times import EPOCH
from wellworn.core.messages import Conversation, read_request
from wellworn.core.messages.json_values import Object
from wellworn.core.messages.response import is_response, read_response
from wellworn.core.messages.settings import short_name
from wellworn.core.messages.turns import Turn
from wellworn.core.messages.usage import merged, total
from wellworn.core.work import Usage


def entry_of(spans: list[Span], options: ReadOptions) -> Entry:
    # What happens inside a tool is no part of the run, even a model call.
    hidden = descendants(spans, lambda span: is_tool(span) or is_unrelated(span))
    own = [span for span in spans if span.id not in hidden and not is_unrelated(span)]
    others = [span for span in own if not is_tool(span)]
    reported = reported_calls(others)
    calls = distinct_calls(reported, spans)
    outer = _outermost(others, calls, spans)
    opening = next((call for call in (*calls, *reported) if call.user_turns), None)

    if calls and calls[-1].failure:
        raise calls[-1].failure
    chat = _begin(opening, outer, spans, options)
    _follow(chat, own, calls, opening)
    _add_delivered_output(chat, outer, calls, spans)
    models = map(span_attributes.model, [*(call.span for call in calls), *others])
    chat.settings.model = next(filter(None, map(short_name, models)), chat.settings.model)
    chat.usage = merged(total(call.response.usage for call in calls), _innermost_usage(others, spans))
    user = next(filter(None, map(span_attributes.user, spans)), None)
    entry = conversation_entry(
        chat, {"id": [spans[0].trace], "actor": chat.settings.model, "user": user}, {}, options
    )
    entry.run.at = EPOCH + timedelta(microseconds=spans[0].start) if spans[0].start >= 10**8 else None
    return entry


def _outermost(others: list[Span], calls: list[TracedCall], spans: list[Span]) -> Span | None:
    """The span that holds the whole request. One beside the model calls, such as a router, does not."""
    nested = descendants(spans, lambda span: input_value(span) is not None)
    around = ancestors(spans, (call.span.id for call in calls))
    found = [span for span in others if input_value(span) is not None and span.id not in nested]
    if any(call.user_turns for call in calls):
        found = [span for span in found if span.id in around]
    return next(iter(found), None)


def _begin(
    opening: TracedCall | None, outer: Span | None, spans: list[Span], options: ReadOptions
) -> Conversation:
    if opening:
        request = _layered_settings(opening, spans) | opening.request
    elif outer is None:
        raise BadInput("holds no request; turn on the capture of message content in the instrumentation")
    elif found := request_in({"request": input_value(outer)}):
        request = settings_of(outer) | found.body
    else:
        request = settings_of(outer)
    chat = read_request({key: value for key, value in request.items() if key not in options.ignore_field})
    if outer and not chat.begun:
        given = input_value(outer)
        chat.text, chat.input = (given, None) if isinstance(given, str) else (None, given)
    return chat


def _layered_settings(call: TracedCall, spans: list[Span]) -> Object:
    """One layer of instrumentation may report the tools, and another the format."""
    above = ancestors(spans, [call.span.id])
    settings: Object = {}
    for span in (*(span for span in spans if span.id in above), *call.copies):
        settings |= {
            key: value for key, value in settings_of(span).items() if key in ("tools", "response_format")
        }
    return settings | settings_of(call.span)


def _follow(
    chat: Conversation, spans: list[Span], calls: list[TracedCall], opening: TracedCall | None
) -> None:
    """Add each model call and tool span, in the order of their start."""
    # A call takes the place of its earliest report, which precedes the tools that it asks for.
    by_span = {span.id: call for call in calls for span in (call.span, *call.copies)}
    done: set[str] = set()
    answered: set[str] = set()
    previous = opening if any(call is opening for call in calls) else None
    tool_ran = False
    for span in spans:
        if is_tool(span):
            made, result = span_attributes.tool_call(span)
            key = repr((made.name, made.value))
            if chat.awaits(made.name):
                answered.add(key)
            elif key in answered:  # a second instrumentation's report of the same execution
                continue
            chat.add_execution(made, result)
            tool_ran = True
        elif (call := by_span.get(span.id)) and call.span.id not in done:
            done.add(call.span.id)
            if call is not opening:
                _add_new_turns(chat, call, previous, tool_ran)
            chat.extend(turn for turn in call.response.turns if turn.role != "user")
            chat.cut_off = call.response.cut_off
            previous = call if call.user_turns and (previous or call is opening) else previous
            answered, tool_ran = set(), False


def _add_new_turns(chat: Conversation, call: TracedCall, previous: TracedCall | None, tool_ran: bool) -> None:
    """A prompt repeats the history, so only what follows its last assistant turn is new."""
    new = list(takewhile(lambda turn: turn.role != "assistant", reversed(call.prompt)))[::-1]
    for result in (result for turn in new for result in turn.results):
        chat.add_result(result)
    if previous is None or not call.user_turns:
        return
    if call.system_prompt != previous.system_prompt:
        chat.left_out.add("the system prompts of later model calls")
    # An agent without native tool calls passes a tool's result as a user turn.
    repeated = tool_ran or call.user_turns == previous.user_turns
    if call.user_turns[0] != previous.user_turns[0] or not repeated:
        asked = (turn for turn in new if turn.role == "user")
        chat.extend(Turn("user", turn.texts, attachments=turn.attachments) for turn in asked)


def _add_delivered_output(
    chat: Conversation, outer: Span | None, calls: list[TracedCall], spans: list[Span]
) -> None:
    """A wrapper's text is the answer as delivered; its JSON is more often the framework's state."""
    is_wrapper = outer and all(call.span is not outer for call in calls)
    delivered = output_value(outer) if outer and is_wrapper else None
    if chat.output is None and (is_response(delivered) or request_in({"request": delivered})):
        turns = read_response(delivered).turns
        said = [turn for turn in turns if turn.role == "assistant" and turn.has_content]
        chat.extend(Turn("assistant", turn.texts, turn.data, turn.attachments) for turn in said[-1:])
    elif chat.output is None or isinstance(delivered, str):
        chat.output = delivered
    finals = (span.attributes.get(FINAL_OUTPUT) for span in spans)
    chat.output = next((final for final in finals if final is not None), chat.output)


def _innermost_usage(others: list[Span], spans: list[Span]) -> Usage | None:
    """An outer span's figures are the sum of those within it."""
    usages = {span.id: usage for span in others if (usage := span_attributes.usage(span))}
    outer = ancestors(spans, usages)
    return total(usage for id, usage in usages.items() if id not in outer)
