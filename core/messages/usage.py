"""Token counts and cost, as vendors and loggers name them."""

import math
from collections.abc import Iterable

from wellworn.core.canonical import Json
from wellworn.core.messages.json_values import Object, as_object, first, snake_case
from wellworn.core.work import Usage

HOLDERS = ("usage", "usage_metadata", "usageMetadata", "token_usage", "tokenUsage", "usageDetails")
_INPUT = ("input_tokens", "prompt_tokens", "prompt_token_count", "input_token_count", "prompt_eval_count")
_OUTPUT = (
    *("output_tokens", "completion_tokens", "candidates_token_count", "output_token_count", "eval_count"),
    "generation_token_count",
)
# Anthropic and Bedrock count cached input apart, and Gemini its reasoning. OpenAI includes both.
_MORE_INPUT = ("cache_read_input_tokens", "cache_creation_input_tokens", "cache_write_input_tokens")
_MORE_OUTPUT = "thoughts_token_count"


def usage_in(response: Object) -> Usage | None:
    held = as_object(first(response, *HOLDERS))
    fields = {snake_case(key): value for key, value in (held or response).items()}
    taken = _number(first(fields, *_INPUT, *(("input", "prompt") if held else ())))
    if "prompt_tokens" not in fields:
        taken += sum(_number(fields.get(key)) for key in _MORE_INPUT)
    made = _number(first(fields, *_OUTPUT, *(("output", "completion") if held else ())))
    cost = fields.get("cost") or response.get("cost")
    return usage_of(taken, made + _number(fields.get(_MORE_OUTPUT)), cost)


def usage_of(input_tokens: Json, output_tokens: Json, *costs: Json) -> Usage | None:
    """A figure that is missing or out of range counts as 0: it is no reason to lose a run."""
    taken, made = (
        int(count) if count < 2**31 else 0 for count in map(_number, (input_tokens, output_tokens))
    )
    cost = sum(map(_number, costs))
    usage = Usage(input_tokens=taken, output_tokens=made, cost=cost if cost <= 10**6 else 0)
    return None if usage == Usage() else usage


def total(usages: Iterable[Usage | None]) -> Usage | None:
    known = [usage for usage in usages if usage]
    taken, made = sum(usage.input_tokens for usage in known), sum(usage.output_tokens for usage in known)
    return usage_of(taken, made, *(usage.cost for usage in known))


def merged(*reports: Usage | None) -> Usage | None:
    """Of several reports on the same calls, the first that has each figure."""
    names = ("input_tokens", "output_tokens", "cost")
    return usage_of(*(next(filter(None, (getattr(one, name, 0) for one in reports)), 0) for name in names))


def _number(value: Json) -> float:
    try:
        number = float(value.strip().removeprefix("$") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        return 0
    return number if math.isfinite(number) and number > 0 else 0
