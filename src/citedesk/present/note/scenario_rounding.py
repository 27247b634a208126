"""This module prints a scenario's figures: its assumptions exactly as they were used, and its value in round money."""

import math
import re
from decimal import Decimal

from citedesk.records.note import Figure, ResearchNote
from citedesk.text.formatting import format_with_decimals

_ASSUMPTION = re.compile(r"(bear|base|bull)_(growth|margin|multiple)|today_multiple")
_VALUE = re.compile(r"(bear|base|bull)_value(_at_todays_multiple)?")
_MOST_DECIMALS = 4
_WHOLE_FROM = 20.0
"""A value of this much a share or more loses its cents."""


def decimals_for(value: float) -> int:
    """Return how many decimals keep a margin or a multiple to within about a hundredth of itself."""
    return min(max(1, math.ceil(math.log10(5 / value)) + 1), _MOST_DECIMALS)


def as_printed(figure: Figure, lang: str) -> str | None:
    """Return a scenario's assumption or value as the note prints it, or None for a figure with the usual rounding."""
    if _ASSUMPTION.fullmatch(figure.id):
        decimals = -int(Decimal(f"{figure.value:.{_MOST_DECIMALS}f}").normalize().as_tuple().exponent)
        return format_with_decimals(figure.value, figure.unit, max(decimals, 1), lang)
    if _VALUE.fullmatch(figure.id) and _WHOLE_FROM <= figure.value < 1e6:
        return format_with_decimals(figure.value, figure.unit, 0, lang)
    return None


def reprint_scenarios(note: ResearchNote) -> None:
    """Print these figures alike wherever a note shows them, in a model's prose as in code's tables."""
    for text in note.texts():
        for place, span in enumerate(text):
            if (
                span.figure
                and not span.verbatim
                and (words := as_printed(note.figures[span.figure], note.lang))
            ):
                unsigned = not span.text.startswith("−")  # as in "sales fall 3%"
                text[place] = span.model_copy(update={"text": words.removeprefix("−") if unsigned else words})
