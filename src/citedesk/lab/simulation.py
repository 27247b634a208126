"""Many runs of the simulated desk."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from citedesk.lab.books import Weights, book, hold_on
from citedesk.lab.odds import NOISE, Chances, Setting, decision_odds
from citedesk.lab.options import BacktestOptions
from citedesk.lab.scoring import Track, track
from citedesk.market.prices import Floats, Mask
from citedesk.signals.rule import TOP_RATING, Sides


@dataclass(frozen=True, eq=False)
class Runs:
    tracks: list[Track]
    first_sides: Sides
    changed: float | None
    """The share of stock-dates whose action differs between one run and the next."""


def simulate(
    scores: Floats,
    seated: Mask,
    live: Mask,
    returns: Floats,
    settings: list[Setting],
    options: BacktestOptions,
    advance: Callable[[float], None] = lambda _: None,
) -> dict[Setting, Runs]:
    """`advance` is told the share of the work that is done."""
    thresholds = [options.threshold] + ([] if options.exit_threshold is None else [options.exit_threshold])
    odds = decision_odds(scores, seated, settings, thresholds, options.max_disagreement)
    compact: Weights = returns.astype(np.float32)
    results = {}
    for number, setting in enumerate(settings):
        tracks, differences, first, previous = [], 0, None, None
        for run, sides in enumerate(_decisions(odds.pop(setting), live, setting, options)):
            tracks.append(track(book(sides, options.long_only, np.float32), compact, options))
            differences += 0 if previous is None else int(np.count_nonzero(sides != previous))
            first, previous = sides if first is None else first, sides
            advance((number + (run + 1) / options.runs) / len(settings))
        assert first is not None
        pairs = (options.runs - 1) * int(live.sum())
        results[setting] = Runs(tracks, first, differences / pairs if pairs else None)
    return results


def _decisions(odds: Chances, live: Mask, setting: Setting, options: BacktestOptions) -> Iterator[Sides]:
    """One uniform draw decides a stock-date: buys take the bottom of its range, and sells the top."""
    random = np.random.default_rng([options.seed, *setting])
    bounds = [(buy, 1 - sell) for buy, sell in odds]
    for _ in range(options.runs):
        draw = random.random(live.shape, dtype=np.float32)
        enter, *stay = ((draw < buy).view(np.int8) - (draw >= sell).view(np.int8) for buy, sell in bounds)
        yield hold_on(enter, stay[0] if stay else enter, live, options)


def read_once(scores: Floats, random: np.random.Generator) -> Floats:
    """One round's ratings, drawn the plain way."""
    noisy = scores + NOISE * random.standard_normal(scores.shape)
    return np.where(scores == 0, 0, noisy.round().clip(-TOP_RATING, TOP_RATING))


def calls_a_decision(rounds: int, risk_rounds: int) -> int:
    """What a real desk would spend: analysts, debate, facilitator, trader, risk team and manager."""
    return 4 + 2 * rounds + 1 + 1 + 3 * risk_rounds + 1
