from typing import Any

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
