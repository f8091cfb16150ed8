"""From a model's response to the outcome that is learned, and from an outcome to what is replayed."""

import json

from wellworn.api.gateway.formats.api_format import ApiFormat, json_text
from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.messages import Conversation, streams
from wellworn.core.messages.conversation import USER_STEP
from wellworn.core.messages.json_values import Object, objects
from wellworn.core.messages.response import add_response, is_response, read_response
from wellworn.core.work import Outcome, Primitive, Step

OTHER_ANSWER = "answer that cannot be replayed"
"""The step that stands for a refusal, an answer with citations and the like. No tool can have this name.

Leaving such answers out would hide them from the measurement, and replays would seem to be right more often than
they are.
"""


def read_body(api: ApiFormat, body: bytes, streamed: bool) -> tuple[Object, list[Object]]:
    """The response as if it had not been streamed, and its events. Raises BadInput if it is not whole."""
    try:
        if not streamed:
            response, events = json.loads(body), []
        elif api.last_event.search(body):
            events = objects(streams.sent_events(body.decode()), "a stream")
            events = [event for event in events if event.get("type") != "ping"]
            response = streams.joined(events) if streams.events_in(events) else None
        else:
            raise BadInput("the stream was cut off")
    except (ValueError, RecursionError):
        raise BadInput("the response is not JSON") from None
    if not (isinstance(response, dict) and is_response(response)):
        raise BadInput("the response is not a model's")
    return response, events


def outcome_fields(
    api: ApiFormat, conversation: Conversation, response: Object, events: list[Object]
) -> Object:
    """A run's steps or its output. Raises BadInput if the answer failed or was cut off."""
    found = read_response(response)
    if found.cut_off:
        raise BadInput("the answer was cut off")
    if api.is_plain(response, events):
        add_response(conversation, response)
        fields = conversation.outcome_fields()
        calls = fields["steps"]
        if not conversation.unknown and all(isinstance(call["args"], dict) for call in calls):
            # Text beside tool calls is worded differently each time, and the agent acts on the calls alone.
            return {"steps": calls} if calls else {"output": fields["output"]}
    return {"steps": [{"op": OTHER_ANSWER}]}


def replayable(outcome: Outcome, tool_names: list[Json]) -> tuple[str, list[Step]] | None:
    """Its text and tool calls. None if a model could not have answered this request so."""
    steps = outcome.steps
    if outcome.files:
        return None
    if not steps:
        output = outcome.output
        return None if output is None else (output if isinstance(output, str) else json_text(output), [])
    # In an imported conversation, an answer that the user replied to is the argument of the user's step.
    if [(step.op, step.primitive) for step in steps] == [(USER_STEP, Primitive.GET)]:
        return (steps[0].args, []) if isinstance(steps[0].args, str) else None
    # A GET step needs no leave from `replayOperations`, and here every tool does.
    fits = all(
        s.primitive is Primitive.CALL and s.op in tool_names and isinstance(s.args, dict) for s in steps
    )
    return ("", steps) if fits else None
