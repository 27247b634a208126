"""This module checks that a stored digest's lines still say what their wording and figures do."""

import math
from collections.abc import Iterator

from citedesk.i18n import Phrase, StoredPhrase
from citedesk.records.digest import Digest, Reason

_FIGURE_OF: dict[str, dict[str, tuple[str, ...]]] = {
    "large_move": {
        "change": ("return", "period_return"),
        "market": ("market_return",),
        "times": ("times_usual",),
    },
    "results": {"growth": ("revenue_growth",)},
}
"""For a kind of reason, this gives the figures that may fill each placeholder of its wording."""


def recheck_reasons(digest: Digest) -> tuple[int, list[str]]:
    """Return how many figures were compared, and what is wrong."""
    count, faults = 0, []
    for stock in (*digest.stocks, *digest.quiet):
        for reason in stock.reasons:
            agreements = list(_agreements(reason, reason.wording))
            count += len(agreements)
            if Phrase.from_stored(reason.wording) != reason.text:
                faults.append(f"{stock.ticker!r}: {reason.text!r} is not what its recorded wording says.")
            elif not all(agreements):
                faults.append(f"{stock.ticker!r}: {reason.text!r} differs from its recorded figures.")
    return count, faults


def _agreements(reason: Reason, wording: StoredPhrase) -> Iterator[bool]:
    """Say of each number in a wording whether it has the size of its figure. A fall is worded with no sign."""
    for placeholder, value in wording.values.items():
        if isinstance(value, StoredPhrase):
            yield from _agreements(reason, value)
        elif names := _FIGURE_OF.get(reason.code, {}).get(placeholder):
            figures = (reason.figures[name] for name in names if name in reason.figures)
            yield any(math.isclose(abs(float(value)), abs(figure)) for figure in figures)
