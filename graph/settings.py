"""What a server reads from its environment."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WELLWORN_", env_ignore_empty=True, validate_by_name=True)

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

    @property
    def origins(self) -> list[str]:
        return [origin.strip().rstrip("/") for origin in self.allowed_origins.split(",") if origin.strip()]
