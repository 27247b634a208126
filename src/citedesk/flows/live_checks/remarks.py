"""A check gives its verdict as a remark."""

from typing import Literal

Remark = tuple[Literal["ok", "note", "problem"], str]
