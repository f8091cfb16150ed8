"""What a server reads from its environment."""

import json
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from wellworn.core.model import Model

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


def _without_credentials(url: HttpUrl) -> HttpUrl:
    if url.username or url.password:
        raise ValueError("must not hold a user or a password; set the upstream's API key instead")
    return url


def _fit_for_a_header(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("must be one line of ASCII")
    return SecretStr(text)


def _from_json(value: object) -> object:
    return json.loads(value) if isinstance(value, str) else value


UpstreamUrl = Annotated[HttpUrl, AfterValidator(_without_credentials)]
UpstreamKey = Annotated[SecretStr, AfterValidator(_fit_for_a_header)]
Rate = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Price(Model):
    """For a million tokens."""

    input: Rate
    output: Rate
    cached_input: Rate | None = None

    def of(self, input_tokens: int, cached_tokens: int, output_tokens: int) -> float:
        """`input_tokens` includes the cached ones."""
        cached = self.input if self.cached_input is None else self.cached_input
        fresh = input_tokens - cached_tokens
        return (fresh * self.input + cached_tokens * cached + output_tokens * self.output) / 10**6


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="WELLWORN_", env_ignore_empty=True, validate_by_name=True, hide_input_in_errors=True
    )

    neo4j_uri: str | None = Field(None, validation_alias="NEO4J_URI")
    neo4j_username: str = Field("neo4j", validation_alias="NEO4J_USERNAME")
    neo4j_password: SecretStr = Field(SecretStr(""), validation_alias="NEO4J_PASSWORD")
    neo4j_database: str = Field("neo4j", validation_alias="NEO4J_DATABASE")
    admin_key: SecretStr | None = None
    embedding_model: str = DEFAULT_MODEL
    browser_url: str | None = None
    browser_bolt: str | None = None
    allowed_origins: str = ""
    """Origins whose pages may call the API, separated by commas."""
    index_rows: int = Field(default=500_000, ge=1)
    """Past this many nodes in memory, a worker drops those that it has not used lately."""
    requests_per_second: int = Field(default=20_000, ge=1)
    """For each key, on each worker. The default is more than a worker can serve."""
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    openai_base_url: UpstreamUrl | None = None
    openai_api_key: UpstreamKey = SecretStr("")
    anthropic_base_url: UpstreamUrl | None = None
    anthropic_api_key: UpstreamKey = SecretStr("")
    gateway_timeout_seconds: float = Field(default=600, gt=0)
    """How long the gateway waits for the upstream's next byte."""
    gateway_match_seconds: float = Field(default=0.5, gt=0)
    """How long a call waits for its match before it goes upstream."""
    gateway_grace_seconds: float = Field(default=900, ge=0)
    """How long the gateway accepts the keys that it knows after Neo4j last answered."""
    prices: Annotated[dict[str, Price], NoDecode, BeforeValidator(_from_json)] = Field(default_factory=dict)
    """By model."""

    @property
    def upstreams(self) -> dict[str, tuple[str, str]]:
        """The base URL and key of each vendor for which the gateway is on."""
        named = {
            "openai": (self.openai_base_url, self.openai_api_key),
            "anthropic": (self.anthropic_base_url, self.anthropic_api_key),
        }
        return {vendor: (str(url), key.get_secret_value()) for vendor, (url, key) in named.items() if url}

    @property
    def origins(self) -> list[str]:
        return [origin.strip().rstrip("/") for origin in self.allowed_origins.split(",") if origin.strip()]
