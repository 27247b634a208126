"""True sentences with a random figure in the place of one of their own."""

import math
from random import Random

from benchmarks.checker_natural.figures import figures_in, with_number

_WIDEST_FACTOR = 3
_TRIES_FOR_EACH = 20


def with_invented_figures(case, count):
    """Return up to `count` different inventions. The sentence seeds them."""
    figures = [figure for figure in figures_in(case.text) if figure.is_amount and not figure.is_bound]
    random, texts = Random(case.text), []
    for _ in range(count * _TRIES_FOR_EACH if figures else 0):
        figure = random.choice(figures)
        invented = figure.with_value(figure.value * math.pow(_WIDEST_FACTOR, random.uniform(-1, 1)))
        if invented.value and not _is_fair(invented, figure):
            texts.append(with_number(case.text, figure, invented.number))
    return [
        case._replace(text=text, is_true=False, kind="an invented figure", original=case.text)
        for text in list(dict.fromkeys(texts))[:count]
    ]


def _is_fair(invented, figure):
    """Say whether the new figure is a rounding of the old, as 4,700 is of 4,677, or is near one that says "about"."""
    digits = invented.number.replace(",", "")
    last_place = (
        10**-invented.decimals if invented.decimals else 10 ** (len(digits) - len(digits.rstrip("0")))
    )
    gap = abs(invented.value - figure.value)
    return gap <= last_place / 2 or (figure.is_hedged and gap <= 0.1 * figure.value)
