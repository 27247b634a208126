"""This module gives the schema of a long role's answer, and the records that a reply is read into."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from citedesk.desk.assignment import LEVELS
from citedesk.desk.form import HORIZONS, MOST_AGAINST, Draft, DraftPoint
from citedesk.desk.long_assignment import LongAssignment
from citedesk.evidence.bases import basis_of
from citedesk.evidence.conditions import can_be_watched
from citedesk.models.schemas import choice, object_of, or_null
from citedesk.records.evidence import SIDES, Action, Fact
from citedesk.records.points import SCENARIO_NAMES, ScenarioName

MOST_THESIS, MOST_CONDITIONS = 3, 3
LONGEST_PARAGRAPH = 1_600
"""A reply is read up to about twice the lengths that its schema asks for, since few providers enforce those."""
THESIS, AGAINST, HEADLINE, REASON = 750, 450, 110, 180
"""Each of the manager's texts is asked for in at most so many characters."""
MOST_CITES = 4

Reason = Annotated[str, StringConstraints(strip_whitespace=True, max_length=3 * REASON)]


class DraftParagraph(DraftPoint):
    """A paragraph of a draft has not been checked yet. Its placeholders cite their own facts."""

    cites: list[str] = Field([], max_length=40)
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_PARAGRAPH)]


class DraftScenario(BaseModel):
    """These are one scenario's assumptions as they were written."""

    model_config = ConfigDict(allow_inf_nan=False)

    growth_reason: Reason = ""
    growth: float
    margin_reason: Reason = ""
    margin: float | None = None
    multiple_reason: Reason = ""
    multiple: float


class DraftCondition(BaseModel):
    """This is a condition as it was written."""

    model_config = ConfigDict(allow_inf_nan=False)

    fact: str
    comparison: Literal["<", ">"]
    threshold: float
    moves_to: Action
    reason: Reason = ""


class LongDraft(Draft):
    """A long draft is any long role's answer. The fields after `against` are the manager's."""

    points: list[DraftParagraph] = []  # type: ignore[assignment]
    against: list[DraftParagraph] = []  # type: ignore[assignment]
    headline: Reason | None = None
    thesis: list[DraftParagraph] = []
    scenarios: dict[ScenarioName, DraftScenario] | None = None
    conditions: list[DraftCondition] | None = None


def schema_for(assignment: LongAssignment, *, is_redraft: bool = False) -> dict[str, Any]:
    """Return the schema of a long role's answer, with its ids enumerated. Reasons come before verdicts.

    A redraft may leave a list empty, since what passed is kept.
    """
    role = assignment.role
    texts = [key for key, item in assignment.sources.items() if not isinstance(item, Fact)]
    cites = {"type": "array", "maxItems": MOST_CITES, "items": choice(texts or ["close"])}

    def paragraphs(most: int, characters: int) -> dict[str, Any]:
        paragraph = object_of({"text": _text(characters), "cites": cites})
        return {"type": "array", "minItems": 0 if is_redraft else 1, "maxItems": most, "items": paragraph}

    stance = {role.stance[0]: choice(list(role.stance[1]))} if role.stance else {}
    fields: dict[str, Any] = {"answers": choice(assignment.answerable)} if assignment.answerable else {}
    if role.concludes:
        if basis := basis_of(assignment.evidence):
            scenario = _scenario(basis.assumptions)
            fields["scenarios"] = or_null(object_of(dict.fromkeys(SCENARIO_NAMES, scenario)))
        fields |= stance | {"conditions": or_null(_conditions(assignment)), "headline": _text(HEADLINE)}
        fields["thesis"] = paragraphs(MOST_THESIS, THESIS)
    fields["points"] = paragraphs(role.points, role.characters)
    fields |= stance
    if role.proposes:
        fields["horizon_sessions"] = {"type": "integer", "enum": list(HORIZONS)}
        fields |= {name: or_null({"type": "number"}) for name in LEVELS}
    if role.weighs_against:
        fields["against"] = paragraphs(MOST_AGAINST, AGAINST)
    return object_of(fields)


def _scenario(assumptions: tuple[str, ...]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name in assumptions:
        fields |= {f"{name}_reason": _text(REASON), name: {"type": "number"}}
    return object_of(fields)


def watchable(assignment: LongAssignment) -> list[str]:
    """Return the ids of the facts in the prompt that a condition can watch."""
    return [fact.id for fact in assignment.listed if can_be_watched(fact.id, assignment.evidence)]


def _conditions(assignment: LongAssignment) -> dict[str, Any]:
    condition = {
        "fact": choice(watchable(assignment)),
        "comparison": choice(["<", ">"]),
        "threshold": {"type": "number"},
        "moves_to": choice(list(SIDES)),
        "reason": _text(REASON),
    }
    return {"type": "array", "maxItems": MOST_CONDITIONS, "items": object_of(condition)}


def _text(characters: int) -> dict[str, Any]:
    return {"type": "string", "maxLength": characters}
