"""This module checks a stored result's figures again, with no model and no store."""

from collections.abc import Iterator

from citedesk.desk.rechecking import point_faults
from citedesk.flows.note_figures import figure_faults
from citedesk.flows.note_texts import text_faults
from citedesk.present.note.compose import compose
from citedesk.present.report import markdown
from citedesk.records.runs import Analysis, Research


def faults_in(result: Research, *, same_version: bool) -> Iterator[str]:
    """Yield a sentence for each way in which a result does not follow from its evidence."""
    yield from point_faults(result, same_version=same_version)
    if isinstance(result, Analysis):
        yield from _note_faults(result, same_version=same_version)
    text = result.report or result.draft
    if text and same_version and markdown(result) != text:  # another version lays the report out its own way
        yield "The report is not what the run's checked notes give."


def figures_checked(result: Research) -> int:
    """Count the claims of the roles' prose, and the figures of the research note."""
    claims = sum(len(point.claims) for note in result.notes for point in note.every_point())
    return claims + (len(result.note.figures) if isinstance(result, Analysis) and result.note else 0)


def _note_faults(analysis: Analysis, *, same_version: bool) -> Iterator[str]:
    if analysis.note is None:
        if analysis.depth == "full" and analysis.decision and (analysis.report or analysis.draft):
            yield "The run was made at full depth, but its research note is missing."
        return
    yield from figure_faults(analysis.note, analysis)
    yield from text_faults(analysis.note, analysis)
    if same_version and analysis.decision and compose(analysis) != analysis.note:
        yield "The research note is not what the run's evidence and checked notes give."
