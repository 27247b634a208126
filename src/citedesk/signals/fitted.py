"""This module holds the signals that a fit weighs, and applies a fitted rule to one date's scores."""

import numpy as np

from citedesk.market.prices import Floats
from citedesk.records.evidence import ANALYSTS
from citedesk.records.fitted import FittedRule
from citedesk.signals.rule import Sides
from citedesk.signals.scores import Scores

PARTS = {
    "value": "fundamental",
    "surprise": "fundamental",
    "momentum": "technical",
    "reversal": "technical",
    "news": "news",
    "sentiment": "sentiment",
}
"""Each part belongs to an analyst, whose score is the sum of its parts. They fade at different speeds."""
_ANALYST_OF_PART = [ANALYSTS.index(analyst) for analyst in PARTS.values()]


def part_scores(scores: Scores, row: int) -> Floats:
    """Return one date's scores as `PARTS` × companies. No data, or an analyst who is not seated, scores 0."""
    fundamental, technical, news, sentiment = scores.values[row].T
    value, momentum = (
        np.where(np.isnan(part), 0.0, part)
        for part in (scores.parts["book_to_price"][row], scores.parts["momentum"][row])
    )
    parts = np.array([value, fundamental - value, momentum, technical - momentum, news, sentiment])
    return np.asarray(parts * scores.seated[row, _ANALYST_OF_PART, None])


def expected_gains(rule: FittedRule, scores: Scores, row: int = -1) -> Floats:
    """Return what the built-in signals expect each company to gain on the average stock, in basis points."""
    return np.asarray(np.array([rule.gains_bp.get(name, 0.0) for name in PARTS]) @ part_scores(scores, row))


def fitted_sides(rule: FittedRule, gains: Floats) -> Sides:
    """Return the side that the rule takes from cash: a buy or a sell only where the gain covers the cost."""
    sides = (gains > rule.buy_above_bp).astype(np.int8)
    if rule.sell_below_bp is not None:
        sides[gains < rule.sell_below_bp] = -1
    return sides
