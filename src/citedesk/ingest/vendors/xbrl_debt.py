"""This module puts a filing's debt together from its XBRL tags, which overlap."""

import math

from citedesk.ingest.vendors.xbrl_values import Period, Tagged, Values, best, total

DEBT_TAGS = {
    "short_term_debt": "DebtCurrent CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings",
    "long_term_debt": "LongTermDebtNoncurrent LongTermDebtAndCapitalLeaseObligations LongtermBorrowings",
    "debt": "DebtLongtermAndShorttermCombinedAmount DebtAndCapitalLeaseObligations Borrowings",
}
_ROUNDED_IN_WORDS = 0.02
"""A note may say "$6.0 billion" of a balance of $5,983 million."""
_CURRENT_PORTION = (
    "LongTermDebtCurrent LongTermDebtAndCapitalLeaseObligationsCurrent CurrentPortionOfLongtermBorrowings"
)
_CURRENT_KINDS = (
    "ConvertibleDebtCurrent ConvertibleNotesPayableCurrent",
    "NotesPayableCurrent SeniorNotesCurrent UnsecuredDebtCurrent",
    "SecuredDebtCurrent LoansPayableCurrent LoansPayableToBankCurrent",
)
_BORROWINGS = "ShortTermBorrowings ShorttermBorrowings"
_BORROWING_KINDS = (
    "CommercialPaper",
    "OtherShortTermBorrowings ShortTermBankLoansAndNotesPayable LinesOfCreditCurrent",
)
_NONCURRENT_KINDS = (
    "ConvertibleDebtNoncurrent ConvertibleLongTermNotesPayable",
    "LongTermNotesAndLoans LongTermNotesPayable SeniorLongTermNotes UnsecuredLongTermDebt",
    "SecuredLongTermDebt LongTermLoansPayable LongTermLoansFromBank",
    "LongTermLineOfCredit",
)
_WITH_CURRENT_PORTION = "LongTermDebt LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities"
_UNCLASSIFIED_KINDS = (
    "UnsecuredDebt SeniorNotes NotesPayable",
    "SecuredDebt",
    "LoansPayable",
    "LineOfCredit",
)
"""Each group of kinds holds the rival tags of one kind of debt, so that adding the groups counts none twice."""


def _current_portion(tagged: Tagged) -> Values:
    return total(best(tagged, kind) for kind in _CURRENT_KINDS) | best(tagged, _CURRENT_PORTION)


def short_term_debt(tagged: Tagged) -> Values:
    """Return the debt that is due within a year: borrowings, and the current portion of long-term debt.

    Some filers count that portion among their borrowings, which then equal it plus their commercial paper, or
    equal the total that is tagged, or that total less the long-term debt.
    """
    kinds, portion = total(best(tagged, kind) for kind in _BORROWING_KINDS), _current_portion(tagged)
    borrowings = best(tagged, _BORROWINGS)
    stated = best(tagged, DEBT_TAGS["short_term_debt"])
    totals = total([kinds | borrowings, portion]) | stated
    whole = total([kinds, portion]) | stated
    noncurrent = best(tagged, DEBT_TAGS["long_term_debt"])
    all_debt = {
        period: value for period, value in best(tagged, DEBT_TAGS["debt"]).items() if period in noncurrent
    }
    whole |= _less(all_debt, noncurrent)
    return totals | {
        period: value
        for period, value in borrowings.items()
        if math.isclose(value, whole.get(period, 0), rel_tol=_ROUNDED_IN_WORDS)
    }


def long_term_debt(tagged: Tagged) -> Values:
    """Return the debt that is due after a year. Banks and landlords do not divide theirs, so theirs is all here."""
    portion = _current_portion(tagged)
    # A note's totals by kind also hold the credit line that is drawn for under a year, and all that is due in one.
    due = total([portion, tagged("LinesOfCreditCurrent") if tagged("LineOfCredit") else {}])
    if not best(tagged, " ".join([*_BORROWING_KINDS, _BORROWINGS])):
        due |= tagged("DebtCurrent")
    by_kind = total(best(tagged, kind) for kind in _UNCLASSIFIED_KINDS)
    remainder = _less(by_kind, due) | _less(best(tagged, _WITH_CURRENT_PORTION), portion)
    kinds = total(best(tagged, kind) for kind in _NONCURRENT_KINDS)
    stated = best(tagged, _WITH_CURRENT_PORTION)
    return (
        remainder
        | {period: value for period, value in kinds.items() if period not in stated}
        | best(tagged, DEBT_TAGS["long_term_debt"])
    )


def _less(whole: Values, part: Values) -> dict[Period, float]:
    return {period: max(value - part.get(period, 0), 0) for period, value in whole.items()}


def total_debt(tagged: Tagged) -> Values:
    """Return the total debt where it is tagged. A "total" that is below the long-term debt is one loan's."""
    least = long_term_debt(tagged)
    return {period: v for period, v in best(tagged, DEBT_TAGS["debt"]).items() if v >= least.get(period, 0)}
