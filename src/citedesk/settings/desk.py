from typing import Annotated, Literal

from pydantic import Field

from citedesk.records.base import Options
from citedesk.records.evidence import Analyst


class OwnRole(Options):
    """A user's specialist. It speaks beside the analysts, and is read by whoever reads them."""

    instructions: str = Field(min_length=1, max_length=4_000)
    studies: tuple[Analyst, ...] = Field(min_length=1)
    tier: Literal["quick", "deep"] = "quick"


class DeskOptions(Options):
    roles: dict[Annotated[str, Field(pattern=r"^[a-z][a-z_]{0,23}[a-z]$")], OwnRole] = Field(
        default_factory=dict
    )
    """By name, from the workspace's `roles/NAME.toml`."""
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
