"""This module puts a host's draft through the desk's own checks, role by role, and makes the note of a sound one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from citedesk.desk.agenda import Turn
from citedesk.desk.assignment import Citable, proposed_facts
from citedesk.desk.form import MOST_AGAINST
from citedesk.desk.host_form import Argument, HostDraft, Manager
from citedesk.desk.host_material import TURNS, HostMaterial
from citedesk.desk.long_assignment import long_assignment
from citedesk.desk.long_checks import CheckedLongDraft, check_long_draft
from citedesk.desk.long_form import MOST_THESIS
from citedesk.desk.long_roles import LongRole
from citedesk.desk.point_checks import EvidenceReading
from citedesk.desk.prompts import inert
from citedesk.desk.roles import CALLS, DEBATERS, JUDGE
from citedesk.desk.submissions import Problem, Rejection, Submission
from citedesk.desk.version import DESK_VERSION
from citedesk.i18n import Phrase, translate
from citedesk.present.note.compose import compose
from citedesk.records.evidence import Evidence, action_of
from citedesk.records.host_notes import DraftFault
from citedesk.records.note import ResearchNote
from citedesk.records.runs import Analysis, Decision, Note

_LONGEST_FAULT = 400
_FIXES = {
    "figure": "Write a fact as {id} and arithmetic as {= a / b}, or copy the figure from a text that you cite. "
    "Otherwise take it out.",
    "citation": "Refer only to what is in the material, or to a passage that search gave for this stock and date.",
    "levels": "Change the level, or leave it out.",
    "scenarios": "Change the assumptions, or the decision.",
    "conditions": "Change the condition, or take it out.",
}
_OTHER_FIX = "Do as the fault says."


async def checked_parts(
    draft: HostDraft, material: HostMaterial, named: Mapping[str, Citable], evidence: Evidence, lang: str
) -> tuple[list[Note], list[DraftFault]]:
    """Return the roles' notes, and every fault. The notes are whole only if there is no fault.

    Every role may cite all the material, and the other texts that the draft has `named`. `evidence` holds both.
    """
    reading, notes, faults = EvidenceReading(evidence), list[Note](), list[DraftFault]()
    for turn in TURNS:
        part = getattr(draft, turn.role.name)
        if part is None:
            continue
        assert isinstance(turn.role, LongRole)
        if reason := _why_not_seated(turn, draft, material):
            faults.append(DraftFault(role=turn.role.name, place="", fault=reason, fix="Leave this part out."))
            continue
        assignment = long_assignment(turn.role, evidence, notes, lang, turn.round)
        assignment = replace(assignment, sources={**material.sources, **named, **assignment.sources})
        submission = Submission(part.model_dump_json(exclude_none=True), turn, assignment, turn.id)
        found = await check_long_draft(submission, reading, verifier=None)
        faults += _surplus_paragraphs(turn, part)
        if isinstance(found, Rejection):
            faults += [_fault(turn, place, problem) for place, problem in _problems_by_place(found)]
            # Later roles may name its price levels or answer it, and must not fail for its faults.
            plan = found.draft.plan if found.draft else None
            found = Note(id=turn.id, role=turn.role.name, points=[], plan=plan)
        notes.append(found)
    return notes, list(dict.fromkeys(faults))


def note_of(notes: Sequence[Note], evidence: Evidence, lang: str) -> ResearchNote:
    """Compose the note of parts that have all passed. The last is the manager's."""
    rating = CALLS.index(notes[-1].stance or "") - 2
    action = action_of(rating)
    plan = next((note.plan for note in notes if note.plan and note.stance == action), None)
    analysis = Analysis(
        run_id="",
        ticker=evidence.ticker,
        as_of=evidence.as_of,
        outcome="published",
        rule=evidence.rule,
        model=translate(Phrase("an MCP host's model"), lang),
        desk_version=DESK_VERSION,
        lang=lang,
        evidence=evidence,
        notes=list(notes),
        gaps=evidence.gaps,
        decision=Decision(action=action, rating=rating, plan=plan),
        proposed={key: fact for one in notes for key, fact in proposed_facts(one.plan, evidence).items()},
        depth="full",
    )
    note = compose(analysis)
    unsaved = Phrase("No person has reviewed this note. It was not saved, so it has no HTML page.")
    return note.model_copy(update={"small_print": f"{note.small_print} {translate(unsaved, lang)}"})


def _why_not_seated(turn: Turn, draft: HostDraft, material: HostMaterial) -> str | None:
    if turn.role.topic and turn.role.name not in material.analysts:
        return "The evidence has nothing on this analyst's topic."
    if turn.role.name == JUDGE and not any(getattr(draft, name) for name in DEBATERS):
        return "There is no debate to judge, since the draft has no bull and no bear."
    return None


def _surplus_paragraphs(turn: Turn, part: Argument | Manager) -> Iterator[DraftFault]:
    """The desk reads no further than a role's room, and a writer should know of what would be lost."""
    for name, most in {"thesis": MOST_THESIS, "points": turn.role.points, "against": MOST_AGAINST}.items():
        count = len(getattr(part, name, ()))
        if count > most:
            fault = f"It has {count} paragraphs, and there is room for {most}."
            yield DraftFault(role=turn.role.name, place=name, fault=fault, fix=f"Keep the best {most}.")


def _problems_by_place(rejection: Rejection) -> Iterator[tuple[str, Problem]]:
    draft = rejection.draft
    if not isinstance(draft, CheckedLongDraft):
        yield from (("", problem) for problem in rejection.problems)
        return
    yield from (("", problem) for problem in draft.problems)
    for name, problems in draft.outlook.problems.items():
        yield from ((name, problem) for problem in problems)
    places = {
        name if name == "headline" else f"{name}, paragraph {number}": paragraph
        for name, paragraphs in draft.prose.items()
        if name != "reasons"
        for number, paragraph in enumerate(paragraphs, 1)
    }
    as_written = {
        f"condition_{kept}": f"condition_{written}" for written, kept in draft.outlook.numbers.items()
    }
    places |= {f"the reason for {as_written.get(key, key)}": reason for key, reason in draft.reasons.items()}
    for place, paragraph in places.items():
        yield from ((place, problem) for problem in paragraph.problems)


def _fault(turn: Turn, place: str, problem: Problem) -> DraftFault:
    fault = inert(problem.message, _LONGEST_FAULT)
    return DraftFault(role=turn.role.name, place=place, fault=fault, fix=_FIXES.get(problem.kind, _OTHER_FIX))
