"""An NLI model cannot round or rescale, so this module writes a source's amounts as a sentence writes them."""

from collections.abc import Sequence

from citedesk.text.figures import Figure, find_figures
from citedesk.text.language import dialect_of

_LATEST_YEAR = 2100


def in_the_figures_of(sentence: str, texts: Sequence[str]) -> list[str] | None:
    """Return the texts with each amount that rounds to one of the sentence's written in the same way.

    Return None if they lack one of its amounts. Code derived that one or let it pass as a proposal, and the
    model would take it for a contradiction.
    """
    amounts = [figure for figure in find_figures(sentence, dialect_of(sentence)) if _is_amount(figure)]
    restated, found = [], set[int]()
    for text in texts:
        parts, position = [], 0
        for stated in find_figures(text, dialect_of(text)):
            same = [amount for amount in amounts if _rounds_to(stated, amount)]
            if same and stated.start >= position:
                found.update(amount.start for amount in same)
                written = sentence[same[0].start : same[0].end].lstrip("+-−")
                parts += [text[position : stated.start], "-" * (stated.sign < 0), written]
                position = stated.end
        restated.append("".join([*parts, text[position:]]))
    return restated if len(found) == len(amounts) else None


def _is_amount(figure: Figure) -> bool:
    """A small whole number with no unit may be a year, a day or a window, and needs no rounding."""
    if figure.soft or figure.unit == "days":
        return False
    return bool(figure.unit) or figure.step < 1 or figure.value > _LATEST_YEAR


def _rounds_to(stated: Figure, amount: Figure) -> bool:
    alike = stated.unit == amount.unit or (
        "%" not in (stated.unit, amount.unit) and not (stated.unit and amount.unit)
    )
    return alike and _is_amount(stated) and abs(stated.value - amount.value) <= amount.step * 0.5001
