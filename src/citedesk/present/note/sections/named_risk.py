"""A named risk is one line of "Risks". This module also says which sums of money are large enough to be one."""

import re
from typing import NamedTuple

from citedesk.present.note.quoting import sums_in
from citedesk.present.note.writing import NoteWriter

_MATERIAL_SHARE = 0.004
"""A sum matters if it is at least this share of a year's revenue."""
_LEAST_SUM = 10e6
"""Where the revenue is not known, a smaller sum is taken not to matter."""
AUTHORITIES = re.compile(
    r"\b(?:criminal|antitrust|prosecut\w*|justice department|department of justice|doj|ftc)\b",
    re.I,
)


class NamedRisk(NamedTuple):
    """This is a risk that may be listed. Its source is cited only if it is."""

    name: str
    weight: float
    """The heaviest come first. The scale is that of an event's importance."""
    source: str
    sentence: str
    """The citation follows this."""


def is_small_beside_revenue(note: NoteWriter, text: str) -> bool:
    """Say whether a text gives sums of money, and all are too small to matter to this company."""
    sums, facts = sums_in(text), note.evidence.facts
    if not sums:
        return False
    if "revenue" not in facts:
        return max(sums) < _LEAST_SUM
    yearly = facts["revenue_ttm"].value if "revenue_ttm" in facts else facts["revenue"].value * 4
    return max(sums) < _MATERIAL_SHARE * yearly
