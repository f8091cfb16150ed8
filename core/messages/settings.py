"""Sorts the fields of a request, other than its messages, by how they bear on the answer."""

from dataclasses import dataclass, field

from wellworn.core import limits
from wellworn.core.canonical import Json
from wellworn.core.hashing import MODEL_DEPENDENCY
from wellworn.core.messages.json_values import Object, as_object, fingerprint, is_empty, snake_case, words

SYSTEM = words("system instructions system_instruction system_prompt")
TOOLS = words("tools functions")
FORMAT = words("response_format output_format response_schema response_json_schema")
GROUPS = words("generation_config inference_config tool_config output_config model_parameters extra_body")
"""Objects that hold more settings."""
SAMPLING = words(
    "temperature top_p top_k min_p max_tokens max_completion_tokens max_output_tokens max_new_tokens "
    "stop_sequences frequency_penalty presence_penalty repetition_penalty logit_bias reasoning_effort "
    "thinking_config tool_choice parallel_tool_calls max_tool_calls web_search_options safety_settings "
    "response_mime_type function_calling_config candidate_count"
)
STORED_CONTEXT = words("previous_response_id cached_content")
"""Points at earlier turns or files that the vendor keeps."""

# These names mean the same in a request, but may mean anything in a log's record.
_OTHER_GROUPS = words("config options text")
_OTHER_STORED_CONTEXT = words("conversation prompt container thread resumption")
_OTHER_SAMPLING = words(
    "seed n stop logprobs top_logprobs reasoning thinking effort verbosity function_call audio modalities "
    "prediction moderation truncation include context_management compaction mcp_servers betas fallbacks "
    "max_gen_len text_generation_config image access_programs anthropic_version"
)
_USER = ("user", "safety_identifier", "user_profile_id")
NO_EFFECT = words(
    "stream stream_options store metadata service_tier speed background background_options storage_routing "
    "cache_control prompt_cache_key prompt_cache_options prompt_cache_retention inference_geo diagnostics "
    "workspace_id billing_policy server_timeout_minutes fallback_credit_token timeout max_retries "
    "request_metadata"
)
"""These change how an answer is delivered, stored or billed, and not what it says."""


@dataclass
class Settings:
    model: str | None = None
    user: str | None = None
    system: list[Json] = field(default_factory=list)
    tools: Json = None
    format: Json = None
    stored_context: Object | None = None
    other: Object = field(default_factory=dict)
    """Sampling settings, the tool choice, and every field in `unknown`."""
    unknown: set[str] = field(default_factory=set)

    @property
    def wants_json(self) -> bool:
        asked = self.format not in (None, {"type": "text"})
        return asked or self.other.get("response_mime_type") == "application/json"

    def add_tools(self, tools: list[Json]) -> None:
        known = self.tools if isinstance(self.tools, list) else [self.tools] if self.tools else []
        self.tools = known + [tool for tool in tools if tool not in known]

    def dependencies(self, system_prompt: Json) -> list[str]:
        """Names what an answer rests on by its digest, so that a change to it stops a replay."""
        parts = {
            "system-prompt": system_prompt,
            "tools": self.tools,
            "format": self.format,
            "settings": self.other,
            "stored-context": self.stored_context,
        }
        names = [f"{name}@{fingerprint(part, name)}" for name, part in parts.items() if part]
        return [*names, MODEL_DEPENDENCY + self.model] if self.model else names


def read_settings(request: Object) -> Settings:
    """`request` must not hold the messages."""
    settings = Settings()
    _add_fields(settings, request, "")
    users = [*map(request.get, _USER), as_object(request.get("metadata")).get("user_id")]
    settings.user = next(filter(None, map(short_name, users)), None)
    return settings


def short_name(value: Json) -> str | None:
    """A user's or a model's name. One that is too long to store becomes its digest."""
    name = str(value).strip() if isinstance(value, str | int) else ""
    too_long = len(name) > limits.NAME_CHARS - len(MODEL_DEPENDENCY)
    return fingerprint(name, "a name") if too_long else name or None


def _add_fields(settings: Settings, fields: Object, group: str) -> None:
    for key, value in fields.items():
        name = snake_case(key)
        # An empty `web_search_options` turns the search on.
        if value is None or name in NO_EFFECT or (is_empty(value) and name != "web_search_options"):
            continue
        if name in _USER and not group:
            continue
        if name in GROUPS | _OTHER_GROUPS and isinstance(value, dict) and not group:
            _add_fields(settings, value, f"{key}.")
        elif name in ("model", "model_id") and isinstance(value, str) and settings.model in (None, value):
            settings.model = short_name(value)
        elif name in SYSTEM:
            settings.system.append(value)
        elif name in TOOLS and settings.tools is None:
            settings.tools = value
        elif name == "format" and value == {"type": "text"}:
            continue
        elif (name in FORMAT or name == "format") and settings.format is None:
            settings.format = value
        elif name in STORED_CONTEXT | _OTHER_STORED_CONTEXT:
            settings.stored_context = (settings.stored_context or {}) | {name: value}
        else:
            settings.other[group + key if name in settings.other else name] = value
            if name not in SAMPLING | _OTHER_SAMPLING | TOOLS | FORMAT:
                settings.unknown.add(group + key)
