"""This module checks the P/E, which is on net income, against reported EPS.

Some sources give net income before the share of minority and preferred holders.
"""

from typing import NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.note.exhibit_figures import exhibit_named
from citedesk.present.note.sections.statement_periods import Periods
from citedesk.present.note.writing import NoteWriter

_MORE_THAN_EPS = 1.015
_TELLING_GAP_TO_EPS = (1.03, 1.25)
"""A P/E on EPS is worth giving between these factors of that on net income. Beyond, the shares are not alike."""


class OnReportedEps(NamedTuple):
    """This is the id of the P/E on reported EPS, and whether other holders' share of income explains its difference."""

    multiple: str
    others_have_a_share: bool


def on_reported_eps(note: NoteWriter) -> OnReportedEps | None:
    """Enter the P/E on four quarters' diluted EPS, if it is tellingly higher than that on net income."""
    exhibit = exhibit_named(note.evidence, "quarters")
    if exhibit is None or not note.has("pe_ratio", "net_income_ttm"):
        return None
    quarters, figures = Periods(exhibit), note.ledger.figures
    keys = quarters.unbroken("eps_diluted", 4)
    if len(keys) < 4 or figures[keys[-1]].unit != figures["close"].unit:
        return None
    if figures[keys[-1]].period[-10:] != figures["net_income_ttm"].period[-10:]:
        return None
    earned, (least, most) = sum(map(note.value, keys)), _TELLING_GAP_TO_EPS
    if earned <= 0 or not least <= note.value("close") / earned / note.value("pe_ratio") <= most:
        return None
    label, formula = Phrase("P/E on four quarters' diluted EPS"), f"close / ({' + '.join(keys)})"
    multiple = note.ledger.calculate("pe_ratio_on_eps", label, formula, "x")
    income, shares = quarters.at("net_income"), quarters.at("shares_diluted")
    if not (income and shares):
        return OnReportedEps(multiple, others_have_a_share=False)
    of_common_holders = abs(note.value(keys[-1])) * note.value(shares)
    return OnReportedEps(multiple, note.value(income) > _MORE_THAN_EPS * of_common_holders)
