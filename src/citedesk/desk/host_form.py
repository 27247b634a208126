"""This is the form of a draft that an MCP host's model writes: every role's answer, in one object.

The docstrings of its classes are sent to models, so a change to one is a change to a prompt.
"""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from citedesk.desk.form import HORIZONS, read_json
from citedesk.desk.long_form import (
    MOST_CONDITIONS,
    DraftCondition,
    DraftParagraph,
    DraftScenario,
    Reason,
)
from citedesk.desk.roles import JUDGE, MANAGER, RISK_VOICES, ROLES, TRADER


def _untitled(schema: dict[str, Any]) -> None:
    """Remove Pydantic's titles, which repeat the names and would be sent with every message of a chat."""
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)


def _verdict_of(role: str) -> Any:
    """List a role's choices for the writer. The desk's checks enforce them, along with all else."""
    stance = ROLES[role].stance
    assert stance is not None
    return Field(json_schema_extra={"enum": list(stance[1])})


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, json_schema_extra=_untitled)


class Paragraph(DraftParagraph, _Strict):
    """`cites` has the ids of the events, stories, posts and passages that the text uses."""


class Scenario(DraftScenario, _Strict):
    """Percentages are written as 5, and not 0.05."""


class Condition(DraftCondition, _Strict):
    """The call would change if this fact crossed the threshold."""


class Scenarios(_Strict):
    """The evidence says how these are valued."""

    bear: Scenario
    base: Scenario
    bull: Scenario


Paragraphs = Annotated[list[Paragraph], Field(min_length=1)]


class Argument(_Strict):
    """A debater's part."""

    points: Paragraphs


class Analyst(Argument):
    """An analyst's part."""

    view: str = _verdict_of("news")


class Judge(Argument):
    """The part of the debate's judge."""

    winner: str = _verdict_of(JUDGE)


class Trader(Argument):
    """The trader's part."""

    action: str = _verdict_of(TRADER)
    horizon_sessions: int = Field(json_schema_extra={"enum": list(HORIZONS)})
    entry: float | None = None
    stop: float | None = None
    target: float | None = None


class RiskVoice(Argument):
    """The part of a voice on the risk team."""

    advice: str = _verdict_of(RISK_VOICES[0])


class Manager(_Strict):
    """The fund manager's part, which is page one."""

    scenarios: Scenarios | None = None
    decision: str = _verdict_of(MANAGER)
    conditions: list[Condition] = Field([], max_length=MOST_CONDITIONS)
    headline: Reason = Field(min_length=1)
    thesis: Paragraphs
    points: Paragraphs
    against: Paragraphs


class HostDraft(_Strict):
    """Each role's part, under its name. Only the manager's is required."""

    fundamental: Analyst | None = None
    technical: Analyst | None = None
    news: Analyst | None = None
    sentiment: Analyst | None = None
    bull: Argument | None = None
    bear: Argument | None = None
    facilitator: Judge | None = None
    trader: Trader | None = None
    risk_aggressive: RiskVoice | None = None
    risk_neutral: RiskVoice | None = None
    risk_conservative: RiskVoice | None = None
    manager: Manager

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        """A model may send a nested object as a string of JSON."""
        return read_json(given) if isinstance(given, str) else given
