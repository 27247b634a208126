"""This module checks a stored result's figures again, with no model and no store."""

from collections.abc import Iterator

from citedesk.desk.assignment import citable
from citedesk.desk.point_checks import EvidenceReading
from citedesk.desk.stored_claims import stored_faults
from citedesk.present.report import markdown
from citedesk.records.runs import Analysis, Research


def faults_in(result: Research, *, same_version: bool) -> Iterator[str]:
    """Yield a sentence for each way in which a result does not follow from its evidence."""
    evidence = result.evidence
    sources = citable(evidence) | (result.proposed if isinstance(result, Analysis) else {})
    for key, item in sources.items():
        if item.known_at > evidence.cutoff:
            yield f"The evidence {key} became known after the cutoff."
    checker = EvidenceReading(evidence).checker_for(sources, result.lang)
    for note in result.notes:
        for point in (*note.points, *note.against):
            if not same_version:
                yield from (f"{note.id}: {fault}" for fault in stored_faults(point, sources, result.lang))
                continue
            again = checker.check(point.draft, point.cites, mend_citations=False)
            yield from (f"{note.id}: {fault.message}" for fault in again.problems)
            if not again.problems and again.point.text != point.text:
                yield f"{note.id}: {point.text!r} is not what its draft and its facts give."
    text = result.report or result.draft
    if text and same_version and markdown(result) != text:  # another version lays the report out its own way
        yield "The report is not what the run's checked notes give."
