"""A request and its outcome: a table's row, or a flat JSON object."""

from wellworn.core.errors import BadInput
from wellworn.core.logs import columns, message_logs
from wellworn.core.logs.options import ReadOptions
from wellworn.core.logs.results import Entry
from wellworn.core.logs.run_fields import build_entry
from wellworn.core.messages.json_values import Object, as_object, blank, is_empty, parsed, structured
from wellworn.core.messages.response import is_response
from wellworn.core.messages.settings import read_settings
from wellworn.core.messages.spellings import is_message_list


def entry_of_object(record: Object, options: ReadOptions) -> Entry:
    return entry_of(*columns.split(record, options), options)


def entry_of(fields: Object, others: Object, options: ReadOptions) -> Entry:
    """`fields` go by their role; `others`, which have none, by their own names."""
    asked = {role: structured(fields[role]) for role in columns.ASKED if role in fields}
    asked = {role: value for role, value in asked.items() if role in columns.ASKED[:3] or not is_empty(value)}
    if asked.keys().isdisjoint(("request", "input")):
        raise BadInput("has no request")
    others = {
        key: value for key, value in others.items() if not (blank(value) or key in options.ignore_field)
    }
    named = {key: parsed(value) for key, value in message_logs.settings_in(others).items()}
    others = {key: value for key, value in others.items() if key not in named}
    if call := _as_model_call(asked, fields):
        about = {role: fields[role] for role in columns.ABOUT if role in fields}
        return message_logs.entry_of(others | named | call, options, about)

    if "inputTokenCount" in as_object(asked.get("input")):
        raise BadInput(
            "is a Bedrock invocation that has no request body of a known form; turn on text delivery"
        )

    leading = next(iter(asked))
    text = asked.pop(leading) if isinstance(asked[leading], str) else None
    settings = read_settings(named)
    system = [fields["system"], *settings.system] if "system" in fields else settings.system
    work = {
        "text": text,
        "input": asked if len(asked) > 1 else next(iter(asked.values()), None),
        "dependencies": settings.dependencies(system[0] if len(system) == 1 else system),
    }
    entry = build_entry(work, {"output": structured(fields.get("outcome"))}, fields, others, options)
    if "outcome" not in fields and not entry.run.verdict:
        raise BadInput("has no outcome")
    return entry


def _as_model_call(asked: Object, fields: Object) -> Object | None:
    """A record for the message reader, if the cells hold messages or a vendor's request or response."""
    role, request = next(iter(asked.items()))
    outcome = fields.get("outcome")
    call = {"response": outcome, "system": fields.get("system")}
    if len(asked) > 1:
        call["context"] = {name: value for name, value in asked.items() if name != role}
    if is_message_list(request):
        return call | {"messages": request}
    if isinstance(request, dict) and message_logs.request_in({"request": request, "response": outcome}):
        return call | {"request": request}
    if isinstance(request, str) and is_response(outcome):
        return call | {"messages": [{"role": "user", "content": request}]}
    return None
