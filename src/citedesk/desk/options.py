from typing import Literal

from pydantic import Field

from citedesk.records.base import Options


class DeskOptions(Options):
    rounds: int = Field(1, ge=0, le=10)
    """Of the bull and the bear. One is opening statements; none skips the debate."""
    risk_rounds: int = Field(1, ge=0, le=10)
    take_turns: bool = False
    """Each speaker answers the last one, instead of all answering the round before side by side."""
    repeat: int = Field(1, ge=1, le=100)
    """How many times the desk decides. The report is of its most common action."""
    min_agreement: float = Field(0.6, ge=0, le=1)
    """The desk abstains if a smaller share of its repeats take that action."""
    horizon: int | None = Field(None, ge=1, le=1_250)
    """The investor's, in sessions."""
    review: bool = False
    """Stop before publishing, until a person approves."""
    engine: Literal["langgraph", "llamaindex"] = "langgraph"
    """Runs the brief."""
    max_drafts: int = Field(2, ge=1, le=10)
    lang: str = Field("en", pattern=r"^[^\W\d_]{2,20}(?:[-_ ]\w{2,12})?$")
