"""A model span's tools, format and sampling settings, in the form of an OpenAI chat request.

They then give the same dependencies as that request would in a message log.
"""

from wellworn.core.canonical import Json
from wellworn.core.logs.span_attributes import numbered
from wellworn.core.logs.spans import Span
from wellworn.core.messages.json_values import Object, as_object, first, parsed, snake_case, structured

_PREFIXES = ("ai.settings.", "gen_ai.request.")
_PARAMETERS = ("llm.invocation_parameters", "langfuse.observation.model.parameters")
_SCHEMA_KEYS = ("parameters", "inputSchema", "input_schema")
# Read elsewhere, or copied from the response, or the framework's own.
_NOT_SETTINGS = (
    *(
        "model",
        "model_name",
        "_type",
        "id",
        "created_at",
        "billing",
        "object",
        "status",
        "instructions",
        "system",
    ),
    *("messages", "input", "contents", "mode", "output", "structured_output_schema"),
)


def settings_of(span: Span) -> Object:
    attributes = span.attributes
    logged = as_object(structured(first(attributes, *_PARAMETERS))) | {
        snake_case(key.removeprefix(prefix)): value
        for prefix in _PREFIXES
        for key, value in attributes.items()
        if key.startswith(prefix)
    }
    settings = {key: parsed(value) for key, value in logged.items() if key not in _NOT_SETTINGS}
    choice = structured(attributes.get("ai.prompt.toolChoice"))
    listed = {"tools": _tools(attributes), "response_format": _format(attributes)}
    listed["tool_choice"] = None if choice == {"type": "auto"} else choice
    return settings | {key: value for key, value in listed.items() if value}


def _tools(attributes: Object) -> list[Json]:
    listed = structured(first(attributes, "gen_ai.tool.definitions", "ai.prompt.tools"))
    tools = (
        (listed if isinstance(listed, list) else [])
        or [tool.get("json_schema") for tool in numbered(attributes, "llm.tools.")]
        or numbered(attributes, "llm.request.functions.")
    )
    return [_chat_tool(structured(tool)) for tool in tools]


def _chat_tool(tool: Json) -> Json:
    fields = as_object(tool)
    if "name" not in fields or "input_schema" in fields or fields.get("type", "function") != "function":
        return tool
    function = {
        "parameters" if key in _SCHEMA_KEYS else key: structured(value) if key in _SCHEMA_KEYS else value
        for key, value in fields.items()
        if key != "type"
    }
    return {"type": "function", "function": function}


def _format(attributes: Object) -> Json:
    schema = structured(first(attributes, "ai.schema", "gen_ai.request.structured_output_schema"))
    if schema is None:
        return None
    named = {
        key: attributes[f"ai.schema.{key}"]
        for key in ("name", "description")
        if f"ai.schema.{key}" in attributes
    }
    return {"type": "json_schema", "json_schema": named | {"schema": schema}}
