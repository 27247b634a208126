from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict

SCHEMA_VERSION = 1


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {"schema_version": SCHEMA_VERSION, **self.model_dump(mode="json")}


class Options(BaseModel):
    """Settings. A misspelt name is an error, never ignored."""

    model_config = ConfigDict(frozen=True, defer_build=True, extra="forbid", allow_inf_nan=False)


def listed(value: object) -> object:
    """A list can be given as one string, as a flag or a variable has to be."""
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def plain_address(url: str | None) -> str | None:
    """Settings are journalled, so an address must not carry a key."""
    if url is not None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("give an address such as http://localhost:8080/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError(
                "leave credentials out of it: a model's key goes in CITEDESK_API_KEY, a server's in tokenRef"
            )
    return url
