from typing import Literal

from pydantic import Field

from citedesk.records.base import Options


class DeskOptions(Options):
    rounds: int = Field(1, ge=0, le=10)
    """Of the bull and the bear. One is opening statements; none skips the debate."""
    risk_rounds: int = Field(1, ge=0, le=10)
    take_turns: bool = False
    """Each speaker answers the last one, instead of all answering the round before side by side."""
    review: bool = False
    """Stop before publishing, until a person approves."""
    engine: Literal["langgraph", "llamaindex"] = "langgraph"
    """Runs the brief."""
    max_drafts: int = Field(2, ge=1, le=10)
    lang: str = Field("en", pattern=r"^[^\W\d_]{2,20}(?:[-_ ]\w{2,12})?$")
