"""This module gives the schema of a role's answer, and reads a reply against it."""

import json
import re
from collections import Counter
from collections.abc import Collection
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from citedesk.desk.assignment import LEVELS, Assignment
from citedesk.desk.roles import TEXT_LIMIT, Role
from citedesk.models.schemas import choice, object_of, or_null

MOST_CITES = 3
MOST_AGAINST = 2
HORIZONS = (5, 20, 60, 120, 250)
_SLACK = 2
"""Few providers enforce lengths, and a redraft costs more than a long sentence does."""
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.S)
_FENCED = re.compile(r"```(?:json)?(.*?)```", re.S)


class DraftPoint(BaseModel):
    """A point of a draft has not been checked yet."""

    cites: list[str] = Field(max_length=MOST_CITES * _SLACK)
    text: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=TEXT_LIMIT * _SLACK)
    ]


class Draft(BaseModel):
    """A draft is any role's answer. Its stance is an extra field, under the name that the role gives it."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    points: list[DraftPoint]
    """A redraft may have none, if the points that passed are kept."""
    against: list[DraftPoint] = []
    answers: str | None = None
    horizon_sessions: int | None = Field(None, ge=1, le=5 * HORIZONS[-1])
    entry: float | None = None
    stop: float | None = None
    target: float | None = None


_D = TypeVar("_D", bound=Draft)


def schema_for(*assignments: Assignment, may_be_empty: Collection[str] = ()) -> dict[str, Any]:
    """Return the schema of a role's answer, for a model that `enumerates_ids`. `fixed_form` has the others'.

    Ids are enumerated, so that a model held to the schema cannot cite what does not exist.
    A model writes in order, so a text comes before its citations, and reasons before verdicts. Several
    assignments of one role share a schema, with all their ids. `may_be_empty` names the lists of points that a
    redraft has nothing to mend in.
    """
    role = assignments[0].role
    ids = [key for key, _ in Counter(key for one in assignments for key in one.sources).most_common()]
    answerable = list(dict.fromkeys(turn for one in assignments for turn in one.answerable))
    cites = {
        "type": "array",
        "minItems": 1,
        "maxItems": MOST_CITES,
        "items": choice(ids),
    }
    point = object_of({"text": {"type": "string", "maxLength": role.characters}, "cites": cites})
    fields: dict[str, Any] = {"answers": choice(answerable)} if answerable else {}
    fields["points"] = {
        "type": "array",
        "minItems": 0 if "points" in may_be_empty else 1,
        "maxItems": role.points,
        "items": point,
    }
    if role.stance:
        fields[role.stance[0]] = choice(list(role.stance[1]))
    if role.proposes:
        fields["horizon_sessions"] = {"type": "integer", "enum": list(HORIZONS)}
        fields |= {name: or_null({"type": "number"}) for name in LEVELS}
    if role.weighs_against:
        fields["against"] = {
            "type": "array",
            "minItems": 0 if "against" in may_be_empty else 1,
            "maxItems": min(MOST_AGAINST, role.points),
            "items": point,
        }
    return object_of(fields)


def read_json(text: str) -> Any:
    """Parse a reply, or raise a ValueError worded for its writer. A code fence or reasoning around it is fine."""
    text = _THINKING.sub("", text).strip()
    fenced = [] if text.startswith("{") else _FENCED.findall(text)
    try:
        return json.loads(fenced[0] if len(fenced) == 1 else text, strict=False)
    except (ValueError, RecursionError):
        raise ValueError("The answer must be one JSON object and nothing else. You have no tools.") from None


def read_draft(text: str, form: type[_D]) -> _D:
    """Read a reply as a draft of that form, or raise a ValueError worded for its writer."""
    try:
        return form.model_validate(read_json(text))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc'])) or 'the answer'}: {e['msg']}" for e in error.errors()[:4])
        raise ValueError(f"The answer does not fit the schema ({'; '.join(faults)}).") from None


def stance_in(draft: Draft, role: Role) -> str | None:
    """Return what the draft gives as the role's verdict. The typed field alone decides, and prose is never searched."""
    if role.stance is None:
        return None
    return str((draft.model_extra or {}).get(role.stance[0])).strip().lower().replace(" ", "_")
