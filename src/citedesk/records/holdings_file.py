"""This record holds a broker's file that has no path, because it was uploaded or pasted."""

import base64
import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, field_validator

from citedesk.records.base import Options

LARGEST_HOLDINGS_FILE = 180 << 10
"""In base64, a file of this many bytes still fits in a request."""
_LONGEST_NAME = 60


class HoldingsFile(Options):
    """This is a file of holdings, in any format and encoding that `holdings` reads."""

    name: str = Field("holdings.csv", max_length=255, description="It is only a label, and never a path.")
    content_base64: str = Field(max_length=(LARGEST_HOLDINGS_FILE + 2) // 3 * 4)

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str) -> str:
        last_part = re.split(r"[/\\]", name)[-1]
        return re.sub(r"[^\w .()-]", "_", last_part)[-_LONGEST_NAME:].strip(" .") or "holdings"

    @field_validator("content_base64")
    @classmethod
    def _decodable(cls, text: str) -> str:
        base64.b64decode(text, validate=True)
        return text

    @classmethod
    def of(cls, content: bytes, name: str = "holdings.csv") -> Self:
        """Return the file that has these bytes."""
        return cls(name=name[-_LONGEST_NAME:], content_base64=base64.b64encode(content).decode())

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self | None:
        """Return the `holdings_file` of a request or a job, or else its pasted `holdings` as a file."""
        if values.get("holdings_file"):
            return cls.model_validate(values["holdings_file"])
        if values.get("holdings"):
            return cls.of(values["holdings"].encode(errors="replace"))
        return None

    @property
    def content(self) -> bytes:
        """Return its bytes."""
        return base64.b64decode(self.content_base64)
