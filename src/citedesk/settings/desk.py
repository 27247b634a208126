"""These settings say who speaks at the desk, how often, and how their work is written up."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from citedesk.records.base import Options, plain_address
from citedesk.records.evidence import Analyst
from citedesk.settings.declaring import setting
from citedesk.text.formatting import one_line

AUTO, NO_RULE = "auto", "none"
"""These choices of a saved rule are not a rule's name."""


class OwnRole(Options):
    """A user's specialist speaks beside the analysts, and is read by whoever reads them."""

    instructions: str = Field(min_length=1, max_length=4_000)
    studies: tuple[Analyst, ...] = Field(min_length=1)
    tier: Literal["quick", "deep"] = "quick"


class WritingOptions(Options):
    """These settings apply to any checked prose."""

    lang: str = setting(
        "en",
        "The language of the prose. Labels and numbers exist only in en and es.",
        flag="CODE",
        pattern=r"^[^\W\d_]{2,20}(?:[-_ ]\w{2,12})?$",
    )
    review: bool = setting(
        False,
        "Stop before publishing, until a person approves or rejects the report.",
        flag="",
        manual="review.md",
    )
    max_drafts: int = setting(
        2,
        "How many drafts a role may write before it is dropped for failing the checks.",
        flag="N",
        ge=1,
        le=10,
    )


class DeskOptions(WritingOptions):
    """These settings shape a decision."""

    rounds: int = setting(
        1,
        "Rounds of debate between the bull and the bear. 1 gives opening statements only, and 0 skips it.",
        flag="N",
        ge=0,
        le=10,
    )
    risk_rounds: int = setting(1, "Rounds of discussion in the risk team.", flag="N", ge=0, le=10)
    take_turns: bool = setting(
        False, "Have each speaker answer the previous one, instead of all speaking at once.", flag=""
    )
    roles: dict[Annotated[str, Field(pattern=r"^[a-z][a-z_]{0,23}[a-z]$")], OwnRole] = setting(
        {}, "Your own roles by name, from the workspace's roles folder.", manual="../CONTRIBUTING.md#a-role"
    )
    repeat: int = setting(
        1,
        "Decide this many times, and report the most common action.",
        flag="N",
        manual="portfolio.md#stability",
        ge=1,
        le=100,
    )
    min_agreement: float = setting(
        0.6,
        "The desk abstains if less than this share of its repeated decisions agree.",
        flag="SHARE",
        ge=0,
        le=1,
    )


class FocusOptions(Options):
    """The focus decides which passages and stories the evidence holds."""

    focus: str | None = setting(
        None, "What the desk should attend to, such as 'tariffs and China'.", flag="TEXT", max_length=300
    )

    @field_validator("focus")
    @classmethod
    def _on_one_line(cls, focus: str | None) -> str | None:
        return one_line(focus or "") or None


class DepthOptions(Options):
    """The depth decides between the research note and the quick report."""

    depth: Literal["auto", "full", "quick"] = setting(
        "auto",
        "full writes the research note and quick a short report. auto picks full if cap and model allow.",
        flag="DEPTH",
        manual="note.md#depth",
    )


class PdfOptions(Options):
    """This setting applies to any report."""

    pdf: bool = setting(False, "Also save the report as a PDF. It needs the pdf extra.", flag="")


class NoteOptions(PdfOptions, FocusOptions, DepthOptions):
    """These settings apply to the research note."""


class SavedRuleOptions(Options):
    """This setting says which saved rule stands beside the desk. No prompt depends on it."""

    saved_rule: str | None = setting(
        None,
        "The saved rule to show: a name, none, or auto for the last one trained before the as-of date.",
        flag="NAME",
        default_in_words="what `citedesk rules use` chose, or auto",
        manual="fitting.md#saved-rules",
        min_length=1,
    )


class BriefOptions(Options):
    """These settings apply to the weekly brief alone."""

    engine: Literal["langgraph", "llamaindex"] = setting(
        "langgraph", "The library that runs a brief's steps.", flag="NAME"
    )
    mcp: str | None = setting(
        None, "A `citedesk mcp` server from which briefs read their data, instead of the store.", flag="URL"
    )

    _plain_mcp = field_validator("mcp")(plain_address)


class HorizonOptions(Options):
    """The investor's horizon becomes a fact in the evidence."""

    horizon: int | None = setting(
        None,
        "Your investment horizon, in trading sessions. Decisions are scored over it.",
        flag="N",
        ge=1,
        le=1_250,
    )
