"""This module gives the schemas that hosted models answer in, and the words that stand in for what those leave out.

A provider compiles each new schema, may limit how many it compiles, and caches a prompt only under the same schema.
So a fixed schema depends on the role's form alone. It has no ids, lengths or counts: the prompt states those, and the
checks hold a draft to them. It uses only the keywords that every provider's strict mode takes.
"""

import json
from typing import Any

from citedesk.desk import long_form
from citedesk.desk.assignment import LEVELS, Assignment
from citedesk.desk.form import HORIZONS, MOST_AGAINST, MOST_CITES
from citedesk.desk.long_assignment import LongAssignment
from citedesk.desk.long_roles import LongRole
from citedesk.desk.roles import Role
from citedesk.evidence.bases import basis_of
from citedesk.models.schemas import choice, object_of, or_null
from citedesk.records.evidence import SIDES
from citedesk.records.points import SCENARIO_NAMES

_TEXT, _NUMBER = {"type": "string"}, {"type": "number"}


def schema_of(role: Role) -> dict[str, Any]:
    """Return the schema of a role's answer. A model writes in order, so reasons come before verdicts."""
    points = _list_of(object_of({"text": _TEXT, "cites": _list_of(_TEXT)}))
    stance = {role.stance[0]: choice(list(role.stance[1]))} if role.stance else {}
    fields: dict[str, Any] = {"answers": or_null(_TEXT)} if role.rivals else {}
    if isinstance(role, LongRole) and role.concludes:
        fields["scenarios"] = or_null(object_of(dict.fromkeys(SCENARIO_NAMES, _scenario())))
        fields |= stance | {
            "conditions": or_null(_list_of(_condition())),
            "headline": _TEXT,
            "thesis": points,
        }
    fields["points"] = points
    fields |= stance
    if role.proposes:
        fields["horizon_sessions"] = {"type": "integer", "enum": list(HORIZONS)}
        fields |= dict.fromkeys(LEVELS, or_null(_NUMBER))
    if role.weighs_against:
        fields["against"] = points
    return _unshared(object_of(fields))


def pack_schema_of(role: Role) -> dict[str, Any]:
    """Return the schema of a role's answers on any number of stocks."""
    stock = object_of({"label": _TEXT, "answer": {"$ref": "#/$defs/answer"}})
    return _unshared(object_of({"stocks": _list_of(stock)})) | {"$defs": {"answer": schema_of(role)}}


def limits_of(role: Role) -> str:
    """Say how much a role may write. These words are the same for every stock, so they end the system prompt."""
    if isinstance(role, LongRole):
        return _long_limits(role)
    words = f"Limits: `points` has 1 to {role.points} of at most {role.characters} characters each"
    if role.weighs_against:
        most = min(MOST_AGAINST, role.points)
        words += f"; `against` has 1 to {most} of at most {role.characters} characters each"
    return f"{words}. `cites` has 1 to {MOST_CITES} ids from the material, without braces."


def choices_in(assignment: Assignment) -> list[str]:
    """Say what this turn's fields may name. These lines differ from turn to turn, so they end the prompt."""
    lines = []
    if assignment.answerable:
        lines.append(f"`answers` is one of: {', '.join(assignment.answerable)}.")
    elif assignment.role.rivals:
        lines.append("`answers` is null.")
    if isinstance(assignment, LongAssignment) and assignment.role.concludes:
        lines.append(f"A condition's `fact` is one of: {', '.join(long_form.watchable(assignment))}.")
        basis = basis_of(assignment.evidence)
        if basis is None:
            lines.append("`scenarios` is null, since there are no figures to value it on.")
        elif not basis.has_margin:
            lines.append("Each scenario's `margin` is null, and its `margin_reason` is blank.")
    return lines


def _long_limits(role: LongRole) -> str:
    """The instructions of every long role but the manager give its lengths already."""
    cites = (
        f"`cites` has up to {long_form.MOST_CITES} ids of the events, stories, posts and passages that the "
        "paragraph uses, and is empty if it uses none."
    )
    if not role.concludes:
        return cites
    return (
        f"Limits: `headline` has at most {long_form.HEADLINE} characters; "
        f"`thesis` has 1 to {long_form.MOST_THESIS} of at most {long_form.THESIS} characters each; "
        f"`points` has 1 to {role.points} of at most {role.characters} characters each; "
        f"`against` has 1 to {MOST_AGAINST} of at most {long_form.AGAINST} characters each; "
        f"`conditions` has up to {long_form.MOST_CONDITIONS}; "
        f"a reason has at most {long_form.REASON} characters. {cites}"
    )


def _scenario() -> dict[str, Any]:
    return object_of(
        {
            "growth_reason": _TEXT,
            "growth": _NUMBER,
            "margin_reason": _TEXT,
            "margin": or_null(_NUMBER),
            "multiple_reason": _TEXT,
            "multiple": _NUMBER,
        }
    )


def _condition() -> dict[str, Any]:
    return object_of(
        {
            "fact": _TEXT,
            "comparison": choice(["<", ">"]),
            "threshold": _NUMBER,
            "moves_to": choice(list(SIDES)),
            "reason": _TEXT,
        }
    )


def _unshared(schema: dict[str, Any]) -> dict[str, Any]:
    """A provider's adapter rewrites each part of a schema in place, and fails on a part that it meets twice."""
    return dict(json.loads(json.dumps(schema)))


def _list_of(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}
