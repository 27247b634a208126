"""This module names what can be doubtful about a day's price, for every result that uses that day."""

from datetime import date

from citedesk.i18n import Phrase, StoredPhrase

CONFLICT, SPLICE, BREAK, UNIT, JUMP = (
    "price_conflict",
    "price_splice",
    "price_break",
    "price_unit",
    "price_jump",
)
DOUBTS = {
    CONFLICT: Phrase(
        "Two price files disagree from {day} on, and cannot be reconciled. "
        "Take the wrong one back with `citedesk imports undo`."
    ),
    SPLICE: Phrase(
        "Two adjusted price files meet on {day} with no day in common, so that day's return is off by any "
        "dividends between their downloads. Import one that overlaps both."
    ),
    BREAK: Phrase(
        "Two price files meet on {day} at levels that cannot be reconciled, so no return across that day is known. "
        "Import the split between them, or a file that overlaps both."
    ),
    UNIT: Phrase(
        "The unit of the prices changes a hundredfold on {day}, as between pence and pounds. "
        "Returns across that day are withheld. Import the prices again in one unit."
    ),
    JUMP: Phrase(
        "The close jumps on {day} as if by a split, and none is recorded. If it was one, the returns are wrong."
    ),
}
HISTORY_RESTARTS = (BREAK, UNIT)
"""No figure of the evidence reaches back across a day with one of these doubts."""


def describe_doubt(doubt: str, day: date) -> Phrase:
    """Return the sentence about a doubt on that day."""
    return Phrase.from_stored(StoredPhrase(str(DOUBTS[doubt]), {"day": str(day)}))
