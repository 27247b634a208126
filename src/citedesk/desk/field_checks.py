"""These checks apply to any draft, at either depth: its stance, its price levels, and what prose may not say."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citedesk.catalog import OUTCOME_IDS
from citedesk.desk.assignment import LEVELS, Assignment
from citedesk.desk.form import Draft, stance_in
from citedesk.desk.roles import CALLED_IN_PROSE, Role
from citedesk.desk.submissions import CheckedPoint, Problem
from citedesk.records.runs import Plan

_FURTHEST_LEVEL = 2.0
"""A proposed level lies within this factor of the close."""
_MARKUP = re.compile(
    r"</?(?:tool|function|invoke|think)[\w:]*|<\||\[TOOL_CALLS\]|\"(?:arguments|parameters)\"\s*:", re.I
)
_SAYS = (
    r"(?:['’]s?\s(?:argument|claim|point|assertion)"
    r"|\s(?:has\s)?(?:argue|claim|sa(?:y|id)|contend|insist|assert|afirma|sostiene|dice|argumenta))"
)
_HEARSAY = {role: re.compile(rf"\b(?:{names}){_SAYS}", re.I) for role, names in CALLED_IN_PROSE.items()}
_OPPONENT = re.compile(r"\b(?:my\sopponent|mi\s(?:oponente|rival)|you\s(?:argue|claim|sa(?:y|id)))", re.I)
_MEMORY = re.compile(
    r"\b(?:(?:past|previous|prior)\slessons?|lessons?\s(?:learn|from\s(?:the\spast|past|our|last))|we\slearn(?:ed|t)|our\s(?:last|previous|past)"
    r"\s(?:call|trade|decision)|lecciones\s(?:aprendidas|pasadas))",
    re.I,
)


def checked_fields(draft: Draft, assignment: Assignment) -> tuple[str | None, Plan | None, list[Problem]]:
    """Return a draft's stance and plan, and the faults of its fields other than the prose."""
    problems: list[Problem] = []
    stance = _stance(draft, assignment, problems)
    plan = _plan(draft, stance, assignment, problems) if assignment.role.proposes else None
    if draft.answers and draft.answers not in assignment.answerable:
        problems.append(Problem("citation", f"There is no turn {draft.answers[:40]!r} to answer."))
    return stance, plan, problems


def fields_as_written(draft: Draft, role: Role) -> dict[str, object]:
    """Return a draft's fields other than its prose, for a redraft's prompt to show."""
    names = {"answers", "horizon_sessions", *LEVELS, *(role.stance[:1] if role.stance else ())}
    return draft.model_dump(include=names, exclude_none=True)


def with_prose_problems(checked: CheckedPoint, assignment: Assignment) -> CheckedPoint:
    """Add to a point's faults those of what prose may not say."""
    return replace(checked, problems=[*checked.problems, *_prose_problems(checked.point.draft, assignment)])


def _stance(draft: Draft, assignment: Assignment, problems: list[Problem]) -> str | None:
    if assignment.role.stance is None:
        return None
    field, choices = assignment.role.stance
    stance = stance_in(draft, assignment.role)
    if stance not in choices:
        problems.append(Problem("form", f"`{field}` must be one of {', '.join(choices)}."))
        return None
    return stance


def _plan(draft: Draft, action: str | None, assignment: Assignment, problems: list[Problem]) -> Plan | None:
    if draft.horizon_sessions is None:
        problems.append(Problem("form", "Give `horizon_sessions`."))
        return None
    if action == "hold":  # no view, so nothing to enter or stop out of
        return Plan(horizon_sessions=draft.horizon_sessions)
    close = assignment.evidence.facts["close"].value
    for name in LEVELS:
        level = getattr(draft, name)
        if level is not None and not close / _FURTHEST_LEVEL <= level <= close * _FURTHEST_LEVEL:
            problems.append(
                Problem("levels", f"`{name}` must be a price near the close of {close:g}, or null.")
            )
    side, entry = 1 if action == "buy" else -1, draft.entry or close
    for name, level, expected in (("stop", draft.stop, -side), ("target", draft.target, side)):
        if level is not None and (level - entry) * expected <= 0:
            where = "above" if expected > 0 else "below"
            problems.append(
                Problem("levels", f"A {action}'s `{name}` must be {where} its entry of {entry:g}, or null.")
            )
    return Plan(
        horizon_sessions=draft.horizon_sessions, entry=draft.entry, stop=draft.stop, target=draft.target
    )


def _prose_problems(text: str, assignment: Assignment) -> Iterator[Problem]:
    """Yield a fault for markup, and for speaking of lessons or rivals that there were none of."""
    if _MARKUP.search(text):
        yield Problem("form", "A text must be plain prose. You have no tools.")
    if _MEMORY.search(text) and assignment.sources.keys().isdisjoint(OUTCOME_IDS):
        yield Problem("citation", "There are no past lessons or decisions to draw on.")
    if assignment.role.rivals and not assignment.answerable:
        patterns = [_OPPONENT, *(_HEARSAY[rival] for rival in assignment.role.rivals if rival in _HEARSAY)]
        if any(pattern.search(text) for pattern in patterns):
            yield Problem("citation", "Nobody has spoken against you yet: rebut nothing.")
