"""This module holds a stored run's checked prose to its evidence once more."""

from collections.abc import Iterator
from functools import partial

from citedesk.desk.assignment import Citable, citable
from citedesk.desk.assumptions import assumed_facts
from citedesk.desk.long_assignment import facts_and_cells
from citedesk.desk.paragraph_checks import ParagraphChecker
from citedesk.desk.point_checks import EvidenceReading
from citedesk.desk.stored_claims import stored_faults
from citedesk.records.runs import Analysis, Research


def point_faults(result: Research, *, same_version: bool) -> Iterator[str]:
    """Yield a sentence for each source that came too late, and each point that its sources do not bear out.

    Another version's points are held only to the verdicts that it stored.
    """
    evidence, sources = result.evidence, _sources_of(result)
    for key, item in sources.items():
        if item.known_at > evidence.cutoff:
            yield f"The evidence {key} became known after the cutoff."
    checker = EvidenceReading(evidence).checker_for(sources, result.lang)
    # Which points are reasons is not asked again: a reason may say all that any other paragraph may.
    check = (
        partial(ParagraphChecker(checker, evidence).check, is_reason=True)
        if _is_long(result)
        else checker.check
    )
    for note in result.notes:
        for point in note.every_point():
            if not same_version:
                yield from (f"{note.id}: {fault}" for fault in stored_faults(point, sources, result.lang))
                continue
            again = check(point.draft, point.cites, mend_citations=False)
            yield from (f"{note.id}: {fault.message}" for fault in again.problems)
            if not again.problems and again.point.text != point.text:
                yield f"{note.id}: {point.text!r} is not what its draft and its facts give."


def _is_long(result: Research) -> bool:
    return isinstance(result, Analysis) and result.depth == "full" and result.by_model


def _sources_of(result: Research) -> dict[str, Citable]:
    sources = citable(result.evidence) | (result.proposed if isinstance(result, Analysis) else {})
    if _is_long(result):
        sources |= facts_and_cells(result.evidence)
        for note in result.notes:
            sources |= assumed_facts(note.scenarios, note.conditions, result.evidence)
    return sources
