"""This module runs the simulated desk many times."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count

import numpy as np

from citedesk.lab.books import hold_on
from citedesk.lab.odds import NOISE, WORKERS, Chances, DeskSetting, decision_odds
from citedesk.lab.tracks import Track, track
from citedesk.market.prices import Floats, Mask
from citedesk.risk.engine import Weights, book
from citedesk.settings.backtest import BacktestOptions
from citedesk.signals.rule import TOP_RATING, Sides

_BLOCK = 131_072


@dataclass(frozen=True, eq=False)
class SimulatedRuns:
    """These are the runs of the simulated desk at one setting."""

    tracks: list[Track]
    first_sides: Sides
    changed: float | None
    """This is the share of stock-dates whose action differs between one run and the next."""


def simulate(
    scores: Floats,
    seated: Mask,
    live: Mask,
    returns: Floats,
    settings: list[DeskSetting],
    options: BacktestOptions,
    advance: Callable[[float], None] = lambda _: None,
) -> dict[DeskSetting, SimulatedRuns]:
    """Return the desk's runs at each setting. `advance` is told the share of the work that is done."""
    thresholds = [options.threshold]
    if options.exit_threshold is not None:
        thresholds.append(options.exit_threshold)
    odds = decision_odds(scores, seated, settings, thresholds, options.max_disagreement)
    compact: Weights = returns.astype(np.float32)
    done = count(1)

    def runs_of(setting: DeskSetting) -> SimulatedRuns:
        tracks, differences, first, previous = [], 0, None, None
        for sides in _decisions(odds.pop(setting), live, setting, options):
            tracks.append(_track(sides, compact, options))
            if previous is None:
                first = sides
            else:
                differences += int(np.count_nonzero(sides != previous))
            previous = sides
            advance(next(done) / options.runs / len(settings))
        assert first is not None
        pairs = (options.runs - 1) * int(live.sum())
        return SimulatedRuns(tracks, first, differences / pairs if pairs else None)

    # Each setting has its own random stream, so threads change nothing. On small arrays they only get in the way.
    with ThreadPoolExecutor(WORKERS if live.size > 2 * _BLOCK else 1) as pool:
        return dict(zip(settings, pool.map(runs_of, settings), strict=True))


def _track(sides: Sides, returns: Weights, options: BacktestOptions) -> Track:
    """Score the sides in blocks of dates that fit the processor's cache. Each starts a period early, for
    turnover.
    """
    step, parts = max(_BLOCK // sides.shape[1], 8), []
    for start in range(0, len(returns), step):
        early, stop = max(start - 1, 0), start + step
        whole = track(
            book(sides[early : stop + 1], options.long_only, np.float32), returns[early:stop], options
        )
        parts.append([values[start - early :] for values in vars(whole).values()])
    return Track(*map(np.concatenate, zip(*parts, strict=True))).until_ruin(options.cost_bp)


def _decisions(odds: Chances, live: Mask, setting: DeskSetting, options: BacktestOptions) -> Iterator[Sides]:
    """One uniform draw decides a stock-date: buys take the bottom of its range, and sells the top."""
    rounds, filtered = setting
    random = np.random.default_rng([options.seed, rounds, 1 if filtered else 0])
    bounds = [(buy, 1 - sell) for buy, sell in odds]
    for _ in range(options.runs):
        draw = random.random(live.shape, dtype=np.float32)
        enter, *stay = ((draw < buy).view(np.int8) - (draw >= sell).view(np.int8) for buy, sell in bounds)
        yield hold_on(enter, stay[0] if stay else enter, live, options)


def read_once(scores: Floats, random: np.random.Generator) -> Floats:
    """Return one round's ratings, drawn the plain way."""
    ratings = scores + NOISE * random.standard_normal(scores.shape)
    ratings.round(out=ratings).clip(-TOP_RATING, TOP_RATING, out=ratings)
    ratings[scores == 0] = 0
    return ratings


def calls_a_decision(rounds: int, risk_rounds: int) -> int:
    """Count a real desk's calls: the analysts, the debate, the facilitator, the trader, risk and the manager."""
    return 4 + 2 * rounds + 1 + 1 + 3 * risk_rounds + 1
