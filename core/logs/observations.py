"""The exports of Langfuse and LangSmith, as spans with OpenInference attributes."""

from collections.abc import Iterator

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.logs.spans import Span, microseconds
from wellworn.core.messages.json_values import (
    Object,
    as_object,
    first,
    is_empty,
    objects,
    parsed,
    structured,
    words,
)
from wellworn.core.messages.usage import merged, usage_in, usage_of

_LANGFUSE_TYPES = words("GENERATION SPAN EVENT AGENT TOOL CHAIN RETRIEVER EVALUATOR EMBEDDING GUARDRAIL")
_LANGSMITH_TYPES = words("llm chat_model chain tool retriever embedding prompt parser")
_KINDS = {
    "generation": "llm",
    "chat_model": "llm",
    "span": "chain",
    "event": "chain",
    "prompt": "chain",
    "parser": "chain",
}
_ROOT = "(trace)"


def holds_observations(record: Object) -> bool:
    return _is_trace(record) or _is_observation(record) or _is_langsmith_run(record) or _is_download(record)


def is_header(names: tuple[str, ...]) -> bool:
    """Whether a table with these columns lists observations."""
    return {"run_type", "id", "inputs"} <= set(names) or (
        {"type", "id"} <= set(names)
        and not {"traceId", "trace_id"}.isdisjoint(names)
        and not {"parentObservationId", "parent_observation_id"}.isdisjoint(names)
    )


def _is_langsmith_run(record: Object) -> bool:
    return str(record.get("run_type")) in _LANGSMITH_TYPES and "id" in record


def _is_download(record: Object) -> bool:
    return isinstance(record.get("observations"), list) and ("trace" in record or len(record) == 1)


def _is_trace(record: Object) -> bool:
    listed = isinstance(record.get("observations"), list) and "input" in record
    return "id" in record and (listed or not record.keys().isdisjoint(("htmlPath", "bookmarked")))


def _is_observation(record: Object) -> bool:
    return str(record.get("type")) in _LANGFUSE_TYPES and first(record, "traceId", "trace_id") is not None


def spans_in(record: Object) -> Iterator[Span]:
    if _is_langsmith_run(record):
        yield from _langsmith_spans(record, _name(first(record, "trace_id", "id")), "")
    elif _is_observation(record):
        yield _langfuse_span(record, "")
    else:
        trace = as_object(record.get("trace")) or record
        listed = record.get("observations") or trace.get("observations")
        inner = [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []
        spans = [_langfuse_span(observation, _name(trace.get("id"))) for observation in inner]
        yield from spans
        if "id" in trace:
            start = microseconds(trace.get("timestamp")) or min((span.start for span in spans), default=0)
            attributes = {
                "openinference.span.kind": "chain",
                "input.value": _decoded(trace.get("input")),
                "output.value": _decoded(trace.get("output")),
                "user.id": first(trace, "userId", "user_id"),
            }
            yield Span(_name(trace["id"]), _ROOT, "", start, "", _given(attributes), [])


def _langfuse_span(observation: Object, trace: str) -> Span:
    original = as_object(as_object(structured(observation.get("metadata"))).get("attributes"))
    kind = str(observation.get("type")).lower()
    details = {"usage": structured(first(observation, "usageDetails", "usage_details", "usage"))}
    costs = as_object(structured(first(observation, "costDetails", "cost_details")))
    counts = [
        first(observation, *names)
        for names in (("inputUsage", "promptTokens"), ("outputUsage", "completionTokens"))
    ]
    cost = first(observation, "totalCost", "calculatedTotalCost", "total_cost") or costs.get("total")
    usage = merged(usage_of(counts[0], counts[1], cost), usage_in(details))
    is_tool = "gen_ai.tool.name" in original or "ai.toolCall.name" in original
    attributes = {
        "openinference.span.kind": "tool" if is_tool else _KINDS.get(kind, kind),
        "input.value": _decoded(observation.get("input")),
        "output.value": _decoded(observation.get("output")),
        "llm.model_name": first(observation, "model", "providedModelName", "provided_model_name"),
        "llm.invocation_parameters": first(observation, "modelParameters", "model_parameters"),
        "user.id": first(observation, "userId", "user_id"),
    }
    if observation.get("level") == "ERROR" and is_empty(attributes["output.value"]):
        attributes["output.value"] = _failure(observation.get("statusMessage") or "no message", kind)
    if usage:
        attributes |= _usage_attributes(usage.input_tokens, usage.output_tokens, usage.cost)
    return _span(
        _name(first(observation, "traceId", "trace_id")) or trace,
        observation,
        _name(first(observation, "parentObservationId", "parent_observation_id")) or _ROOT,
        _given(attributes) | _given(original),
    )


def _langsmith_spans(run: Object, trace: str, parent: str) -> Iterator[Span]:
    extra = as_object(structured(run.get("extra")))
    metadata, parameters = as_object(extra.get("metadata")), as_object(extra.get("invocation_params"))
    kind = _KINDS.get(str(run.get("run_type")), str(run.get("run_type")))
    attributes = {
        "openinference.span.kind": kind,
        "input.value": _only(run.get("inputs"), "input", *(["prompts"] if kind == "llm" else [])),
        "output.value": _only(run.get("outputs"), "output"),
        "llm.model_name": metadata.get("ls_model_name") or first(parameters, "model", "model_name"),
        "llm.invocation_parameters": parameters,
        "user.id": metadata.get("user_id"),
    }
    if run.get("error") and is_empty(attributes["output.value"]):
        attributes["output.value"] = _failure(run["error"], kind)
    attributes |= _usage_attributes(*map(run.get, ("prompt_tokens", "completion_tokens", "total_cost")))
    span = _span(trace, run, _name(run.get("parent_run_id")) or parent, _given(attributes))
    yield span
    for child in objects(structured(run.get("child_runs")) or None, "child_runs"):
        yield from _langsmith_spans(child, trace, span.id)


def _span(trace: str, fields: Object, parent: str, attributes: Object) -> Span:
    if not (trace and (own := _name(fields.get("id")))):
        raise BadInput("an observation has no id or no trace id")
    start = microseconds(first(fields, "startTime", "start_time"))
    return Span(trace, own, parent, start, str(fields.get("name") or ""), attributes, [])


def _failure(message: Json, kind: str) -> Object | None:
    """The output of a tool or a model call that failed."""
    if _KINDS.get(kind, kind) == "llm":
        return {"error": message, "choices": []}
    return {"error": message} if kind == "tool" else None


def _usage_attributes(*figures: Json) -> Object:
    return dict(
        zip(("llm.token_count.prompt", "llm.token_count.completion", "llm.cost.total"), figures, strict=True)
    )


def _given(attributes: Object) -> Object:
    return {
        key: value
        for key, value in attributes.items()
        if (value == {} and key == "input.value") or not is_empty(value)
    }


def _name(value: Json) -> str:
    return str(value or "").encode("ascii", "backslashreplace").decode()


def _decoded(value: Json) -> Json:
    """Langfuse writes a trace's input and output as JSON within a string, sometimes twice over."""
    return structured(parsed(value) if isinstance(value, str) and value.startswith('"') else value)


def _only(value: Json, *keys: str) -> Json:
    """LangSmith wraps a bare value in an object with one key."""
    value = structured(value)
    if isinstance(value, dict) and len(value) == 1 and (inner := first(value, *keys)) is not None:
        return inner[0] if "prompts" in value and isinstance(inner, list) and len(inner) == 1 else inner
    return value
