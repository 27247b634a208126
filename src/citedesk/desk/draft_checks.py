"""These checks decide whether a draft may go on: its form, citations, figures and price levels."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from citedesk.catalog import OUTCOME_IDS
from citedesk.checker.second_opinion import Verifier
from citedesk.desk.assignment import LEVELS, Assignment, Citable, proposed_facts
from citedesk.desk.form import MOST_AGAINST, Draft, DraftPoint, read_draft, stance_in
from citedesk.desk.mending import mend, same_side
from citedesk.desk.point_checks import EvidenceReading
from citedesk.desk.roles import CALLED_IN_PROSE
from citedesk.desk.second_opinion import with_second_opinion
from citedesk.desk.submissions import CheckedDraft, CheckedPoint, Problem, Rejection, Submission, latest_draft
from citedesk.records.runs import Note, Plan, Point
from citedesk.text.formatting import one_line

_FURTHEST_LEVEL = 2.0
"""A proposed level lies within this factor of the close."""
_NAMED = re.compile(r"(?<=[{\[])\w+|\b[enp]\d+\b")
"""This finds the ids that a text may be naming: placeholders, citations in brackets, and bare ones such as `n1`."""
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


_PointCheck = Callable[[DraftPoint, Mapping[str, Citable]], CheckedPoint]


@dataclass(frozen=True)
class DraftChecks:
    """These are the checks of all the drafts on one stock."""

    reading: EvidenceReading
    verifier: Verifier | None = None

    async def __call__(self, submission: Submission) -> Note | Rejection:
        """Return the note that the draft makes, or all that is wrong with it. A verifier can raise `RunStopped`."""
        assignment = submission.assignment

        def check_point(point: DraftPoint, sources: Mapping[str, Citable]) -> CheckedPoint:
            return self.reading.checker_for(sources, assignment.lang).check(point.text, point.cites)

        draft = _checked(submission, check_point)
        if isinstance(draft, Rejection):
            return draft
        # A draft that is going back anyway is reviewed too, so that one redraft can mend both kinds of fault.
        if self.verifier and not (submission.is_last and draft.all_problems):
            sources = assignment.sources | proposed_facts(draft.plan, assignment.evidence)
            items = self.reading.checker_for(sources, assignment.lang).items
            draft = await with_second_opinion(draft, self.verifier, items, submission.step)
        return _concluded(draft, submission)


def note_on_trust(submission: Submission) -> Note | None:
    """Return the note that a draft makes if its figures are right, or None if its form is wrong."""
    draft = _checked(submission, _point_on_trust)
    found = draft if isinstance(draft, Rejection) else _concluded(draft, submission)
    return found if isinstance(found, Note) else None


def _point_on_trust(point: DraftPoint, sources: Mapping[str, Citable]) -> CheckedPoint:
    text = one_line(point.text)
    named = [key for key in _NAMED.findall(text) if key in sources]
    cited = list(dict.fromkeys([*(key.strip("{}[] ") for key in point.cites), *named]))
    return CheckedPoint(Point(text=text, draft=text, cites=cited), point.cites)


def _checked(submission: Submission, check_point: _PointCheck) -> CheckedDraft | Rejection:
    try:
        draft = read_draft(submission.text)
    except ValueError as error:
        return Rejection([Problem("form", str(error))], reply=submission.text)
    assignment, problems = submission.assignment, list[Problem]()
    role = assignment.role
    stance = _stance(draft, assignment, problems)
    plan = _plan(draft, stance, assignment, problems) if role.proposes else None
    if draft.answers and draft.answers not in assignment.answerable:
        problems.append(Problem("citation", f"There is no turn {draft.answers[:40]!r} to answer."))
    sources = assignment.sources | proposed_facts(plan, assignment.evidence)

    def check(point: DraftPoint) -> CheckedPoint:
        found = check_point(point, sources)
        return replace(found, problems=[*found.problems, *_prose_problems(found.point.draft, assignment)])

    earlier = latest_draft(submission.rejections)
    if earlier and not same_side(earlier.stance, stance):  # its points argue for another verdict
        earlier = None
    points = mend(earlier.points if earlier else (), draft.points, role.points, check)
    against = []
    if role.weighs_against:
        against = mend(earlier.against if earlier else (), draft.against, MOST_AGAINST, check)
    if not points:
        problems.append(Problem("form", "Give at least one point in `points`."))
    if role.weighs_against and not against:
        problems.append(Problem("form", "Give at least one point in `against`."))
    names = {"answers", "horizon_sessions", *LEVELS, *(role.stance[:1] if role.stance else ())}
    fields = draft.model_dump(include=names, exclude_none=True)
    return CheckedDraft(stance, plan, draft.answers, fields, points, against, problems)


def _concluded(draft: CheckedDraft, submission: Submission) -> Note | Rejection:
    if problems := draft.all_problems:
        return Rejection(problems, draft)
    turn = submission.turn
    return Note(
        id=turn.id,
        role=turn.role.name,
        round=turn.round,
        stance=draft.stance,
        points=_distinct(draft.points),
        against=_distinct(draft.against),
        answers=draft.answers,
        plan=draft.plan,
        drafts=submission.number,
    )


def _distinct(points: Sequence[CheckedPoint]) -> list[Point]:
    return list({checked.point.text: checked.point for checked in points}.values())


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
    if _MARKUP.search(text):
        yield Problem("form", "A text must be plain prose. You have no tools.")
    if _MEMORY.search(text) and assignment.sources.keys().isdisjoint(OUTCOME_IDS):
        yield Problem("citation", "There are no past lessons or decisions to draw on.")
    if assignment.role.rivals and not assignment.answerable:
        patterns = [_OPPONENT, *(_HEARSAY[rival] for rival in assignment.role.rivals if rival in _HEARSAY)]
        if any(pattern.search(text) for pattern in patterns):
            yield Problem("citation", "Nobody has spoken against you yet: rebut nothing.")
