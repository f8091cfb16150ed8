"""What a model call cost: by the operator's prices, else the upstream's own figure, else genai-prices."""

from contextlib import suppress

from wellworn.api.gateway.formats.api_format import ApiFormat
from wellworn.core.messages.json_values import Object, as_object
from wellworn.core.messages.usage import usage_of
from wellworn.core.work import Usage
from wellworn.graph.settings import Price


class Prices:
    """genai-prices answers from the data in its package. Nothing here starts its updater."""

    def __init__(self, overrides: dict[str, Price]) -> None:
        import genai_prices  # Slow to load, and a server without an upstream never needs it.

        self._library, self._overrides = genai_prices, overrides
        genai_prices.calc_price(genai_prices.Usage(), "gpt-4o")  # Loads the data.

    def priced(
        self, usage: Usage | None, api: ApiFormat, url: str, model: str, response: Object
    ) -> Usage | None:
        if usage is None:
            return None
        answered_by = response["model"] if isinstance(response.get("model"), str) else model
        try:
            counts = self._library.extract_usage(
                {"usage": response.get("usage")}, provider_id=api.vendor, api_flavor=api.flavor
            ).usage
        except (ValueError, TypeError):
            counts = self._library.Usage(input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)
        said = response | as_object(response.get("usage"))
        tier = {name: said[name] for name in ("service_tier", "speed") if isinstance(said.get(name), str)}
        cost = usage.cost
        if price := self._overrides.get(model) or self._overrides.get(answered_by):
            cost = price.of(usage.input_tokens, int(counts.cache_read_tokens or 0), usage.output_tokens)
        elif not cost:
            # An upstream that the library does not know, such as a proxy, is taken to charge the model's list price.
            for provider_url in (url, None):
                with suppress(LookupError, ValueError):
                    found = self._library.calc_price(
                        counts, answered_by, provider_api_url=provider_url, price_context=tier
                    )
                    cost = float(found.total_price)
                    break
        return usage_of(usage.input_tokens, usage.output_tokens, cost)
