"""Checks work that a person typed, and reads a chat request into it."""

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput, TooLarge
from wellworn.core.messages import read_request
from wellworn.core.sizes import parse_within_limits
from wellworn.core.work import Work
from wellworn.graph.access.caller import Caller, Role


def read_work(caller: Caller, given: Json, chat_request: Json) -> Work:
    caller.require(Role.READ)
    work = parse_within_limits(Work, given, "work")
    caller.require(Role.READ, work.namespace)
    if chat_request is None:
        return work
    if not isinstance(chat_request, dict):
        raise BadInput('chatRequest: must be an object, such as {"messages": [...]}', field="chatRequest")
    try:
        return parse_within_limits(Work, given | read_request(chat_request).work_fields(), "work")
    except (BadInput, TooLarge) as error:
        raise type(error)(f"chatRequest: {error}", field="chatRequest") from error
