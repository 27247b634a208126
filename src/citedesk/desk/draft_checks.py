"""These checks decide whether a draft may go on: its form, citations, figures and price levels."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from citedesk.catalog import OUTCOME_IDS
from citedesk.checker import Checker, Item
from citedesk.desk.assignment import LEVELS, Assignment, Citable, proposed_facts
from citedesk.desk.form import MOST_AGAINST, Draft, DraftPoint, read_draft, stance_in
from citedesk.desk.roles import CALLED_IN_PROSE
from citedesk.desk.submissions import Problem, Rejection, Submission
from citedesk.present.prose import fill_in
from citedesk.records.evidence import Evidence, Fact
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


_PointCheck = Callable[
    [str, Sequence[str], Mapping[str, Citable], Evidence, str], tuple[Point, list[Problem]]
]


async def check_draft(submission: Submission) -> Note | Rejection:
    """Return the note that the draft makes, or everything that is wrong with it."""
    return _judged(submission, check_point)


def note_on_trust(submission: Submission) -> Note | None:
    """Return the note that a draft makes if its figures are right, or None if its form is wrong."""
    found = _judged(submission, _point_on_trust)
    return found if isinstance(found, Note) else None


def _point_on_trust(
    text: str, cites: Sequence[str], sources: Mapping[str, Citable], evidence: Evidence, lang: str
) -> tuple[Point, list[Problem]]:
    text = one_line(text)
    named = [key for key in _NAMED.findall(text) if key in sources]
    cited = list(dict.fromkeys([*(key.strip("{}[] ") for key in cites), *named]))
    return Point(text=text, draft=text, cites=cited), []


def _judged(submission: Submission, check_point: _PointCheck) -> Note | Rejection:
    turn, assignment = submission.turn, submission.assignment
    try:
        draft = read_draft(submission.text)
    except ValueError as error:
        return Rejection([Problem("form", str(error))])
    role, problems = assignment.role, list[Problem]()
    stance = _stance(draft, assignment, problems)
    plan = _plan(draft, stance, assignment, problems) if role.proposes else None
    if draft.answers and draft.answers not in assignment.answerable:
        problems.append(Problem("citation", f"There is no turn {draft.answers[:40]!r} to answer."))
    if role.weighs_against and not draft.against:
        problems.append(Problem("form", "Give at least one point in `against`."))

    sources = assignment.sources | proposed_facts(plan, assignment.evidence)

    def checked(draft_point: DraftPoint) -> Point:
        point, faults = check_point(
            draft_point.text, draft_point.cites, sources, assignment.evidence, assignment.lang
        )
        problems.extend([*faults, *_prose_problems(point.draft, assignment)])
        return point

    points = [checked(point) for point in draft.points[: role.points]]
    against = [checked(point) for point in draft.against[:MOST_AGAINST]] if role.weighs_against else []
    if problems:
        return Rejection(list(dict.fromkeys(problems)))
    return Note(
        id=turn.id,
        role=role.name,
        round=turn.round,
        stance=stance,
        points=_distinct(points),
        against=_distinct(against),
        answers=draft.answers,
        plan=plan,
        drafts=submission.number,
    )


def check_point(
    text: str, cites: Sequence[str], sources: Mapping[str, Citable], evidence: Evidence, lang: str
) -> tuple[Point, list[Problem]]:
    """Return the point as it would be published, and what is wrong with its figures and citations."""
    text, cites = one_line(text), [key.strip("{}[] ") for key in cites]
    facts = {key: item for key, item in sources.items() if isinstance(item, Fact)}
    checker = Checker(map(Item.of, sources.values()), about=f"{evidence.ticker} {evidence.name or ''}")
    claims = checker.check(
        text, [*cites, *(key for key in LEVELS if key in facts and key in text.lower())]
    ).claims
    problems = [
        Problem("citation", f"There is no source {key[:40]!r}.") for key in cites if key not in sources
    ]
    for claim in claims:
        if claim.verdict != "supported":
            message = f"{claim.text!r} in {text[:70]!r}: {claim.reason}."
            if claim.kind == "figure" and claim.source in facts:
                message += f" If you mean that fact, write {{{claim.source}}} and no digits."
            problems.append(Problem("citation" if claim.kind == "citation" else "figure", message))
    cited = list(dict.fromkeys([*cites, *(claim.source for claim in claims if claim.source)]))
    if not cited:
        problems.append(Problem("citation", f"{text[:70]!r} cites nothing."))
    return Point(text=fill_in(text, claims, facts, lang), draft=text, cites=cited, claims=claims), problems


def _distinct(points: list[Point]) -> list[Point]:
    return list({point.text: point for point in points}.values())


def _stance(draft: Draft, assignment: Assignment, problems: list[Problem]) -> str | None:
    if assignment.role.stance is None:
        return None
    field, choices = assignment.role.stance
    stance = stance_in(draft, assignment.role)
    if stance not in choices:
        problems.append(Problem("form", f"`{field}` must be one of {', '.join(choices)}."))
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
