"""This module checks a stored result's figures again, with no model and no store."""

import math
from collections.abc import Iterator

from citedesk.desk.rechecking import point_faults
from citedesk.flows.note_figures import figure_faults
from citedesk.flows.note_texts import text_faults
from citedesk.present.note.compose import compose
from citedesk.present.report import markdown
from citedesk.records.evidence import action_of
from citedesk.records.runs import Analysis, Research


def faults_in(result: Research, *, same_version: bool) -> Iterator[str]:
    """Yield a sentence for each way in which a result does not follow from its evidence."""
    yield from point_faults(result, same_version=same_version)
    if isinstance(result, Analysis):
        yield from _saved_rule_faults(result)
        yield from _note_faults(result, same_version=same_version)
    text = result.report or result.draft
    if text and same_version and markdown(result) != text:  # another version lays the report out its own way
        yield "The report is not what the run's checked notes give."


def figures_checked(result: Research) -> int:
    """Count the claims of the roles' prose, and the figures of the research note."""
    claims = sum(len(point.claims) for note in result.notes for point in note.every_point())
    return claims + (len(result.note.figures) if isinstance(result, Analysis) and result.note else 0)


def _saved_rule_faults(analysis: Analysis) -> Iterator[str]:
    view = analysis.saved_rule
    if view is None or view.action is None:
        return
    if analysis.evidence.cutoff <= view.trained_until:
        yield "The saved rule gives a view of a date within its training."
    gain = sum(signal.score * signal.gain_bp for signal in view.signals.values())
    if view.expected_gain_bp is None or not math.isclose(view.expected_gain_bp, gain, abs_tol=1e-6):
        yield "The saved rule's expected gain is not what its signals give."
        return
    buys = view.buy_above_bp is not None and view.expected_gain_bp > view.buy_above_bp
    sells = view.sell_below_bp is not None and view.expected_gain_bp < view.sell_below_bp
    if view.action != action_of(buys - sells):
        yield "The saved rule's view is not what its expected gain gives."


def _note_faults(analysis: Analysis, *, same_version: bool) -> Iterator[str]:
    if analysis.note is None:
        if analysis.depth == "full" and analysis.decision and (analysis.report or analysis.draft):
            yield "The run was made at full depth, but its research note is missing."
        return
    yield from figure_faults(analysis.note, analysis)
    yield from text_faults(analysis.note, analysis)
    if same_version and analysis.decision and compose(analysis) != analysis.note:
        yield "The research note is not what the run's evidence and checked notes give."
