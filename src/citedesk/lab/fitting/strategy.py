"""This module walks forward through a panel, and gives the `fitted` strategy's positions and its record."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.lab.fitting import learning
from citedesk.lab.fitting.history import WIDEST_RETURN, History
from citedesk.lab.fitting.trading import lasting_gains, rebalance, staying_chance
from citedesk.lab.tracks import Track, performance
from citedesk.market.calendar import moment_of
from citedesk.market.prices import Floats
from citedesk.records.fitted import Fit, FittedRule, NetResult, SameDates
from citedesk.settings.backtest import BacktestOptions
from citedesk.signals.fitted import PARTS
from citedesk.signals.scores import FEWEST_PEERS

_PERIODS_FOR_GIVEN_WEIGHTS = 4
"""Weights that are set by hand wait only to measure the spread of returns and the signals' persistence."""
_FEWEST_TRADED = 2


@dataclass(frozen=True, eq=False)
class FittedStrategy:
    """This is what the strategy believed at each decision. Its arrays are dates × signals, or one value a date."""

    history: History
    options: BacktestOptions
    first: int
    """This is the first decision that has enough history behind it."""
    last_learnt: int
    """This is the last decision at which anything was learnt."""
    weights: Floats
    persistence: Floats
    gains: Floats
    """A score of 1 is expected to earn this much while a position is held."""
    borrowing: Floats
    """A short position is expected to pay this much in fees while it is held."""

    def positions(self) -> Floats:
        """Return the weights held, as dates × stocks. They are worked out anew each time, as they are large."""
        signals, options = self.history.signals, self.options
        panel, cost = signals.panel, options.cost_bp / 1e4
        book = np.zeros(panel.live.shape)
        for row in range(self.first, len(book)):
            live = panel.live[row]
            held = book[row - 1, live]
            if options.drift:
                # The next open is not known yet, so the drift is that from close to close.
                earned = held * panel.close_returns[row - 1, live]
                held = (held + earned) / max(1 + earned.sum(), 1e-6)
            gains = self.gains[row] @ signals.on(row)[:, live]
            book[row, live] = rebalance(held, gains, cost, self.borrowing[row], options.long_only)
        return book

    def record(self, fitted: Track, rule: Track) -> Fit:
        """Return the fit's record, given what it and the rule earned."""
        names, days = self.history.signals.names, self.history.signals.panel.days
        traded = np.arange(len(fitted.gross)) >= self.first
        has_data = self.history.squares.sum(axis=0) > 0
        return Fit(
            days=days,
            weights=dict(zip(names, self.weights.T.round(6).tolist(), strict=True)),
            first_traded=days[self.first],
            settings_tried=1,
            by_hand=bool(self.options.signal_weights),
            persistence=dict(zip(names, self.persistence[-1].tolist(), strict=True)),
            settings=self._settings(),
            without_data=[name for name, seen in zip(names, has_data, strict=True) if not seen],
            learnt_until=days[self.last_learnt],
            same_dates=SameDates(
                start=days[self.first],
                end=days[-1],
                periods=int(traded.sum()),
                fitted=self._net_result(fitted.part(traded)),
                rule=self._net_result(rule.part(traded)),
            ),
            rule=self._last_rule(),
        )

    def _net_result(self, earned: Track) -> NetResult:
        return NetResult(
            **performance([earned], self.options).model_dump(include=set(NetResult.model_fields))
        )

    def _settings(self) -> dict[str, float]:
        settings = {"periods_before_trading": _periods_needed(self.options), "widest_return": WIDEST_RETURN}
        if self.options.signal_weights:
            return settings
        return settings | {"prior_weight": learning.PRIOR_WEIGHT, "prior_likeness": learning.PRIOR_LIKENESS}

    def _last_rule(self) -> FittedRule:
        signals, options, gains = self.history.signals, self.options, (self.gains[-1] * 1e4).tolist()
        return FittedRule(
            gains_bp=dict(zip(PARTS, gains, strict=False)),
            own_gains_bp=dict(zip(signals.names[len(PARTS) :], gains[len(PARTS) :], strict=True)),
            buy_above_bp=options.cost_bp,
            sell_below_bp=None if options.long_only else -options.cost_bp - self.borrowing[-1] * 1e4,
            every=options.every,
            trained_until=moment_of(signals.panel.scores.timeline.cutoffs[self.last_learnt]),
            weights=dict(zip(signals.names, self.weights[-1].round(6).tolist(), strict=True)),
            by_hand=bool(options.signal_weights),
        )


def fit_strategy(history: History, options: BacktestOptions) -> FittedStrategy:
    """Work out each decision's weights and expected gains. Learning stops where a held-out period begins."""
    days, year = history.signals.panel.days, options.periods_a_year
    last_learnt = bisect_left(days, options.holdout) if options.holdout else len(days) - 1
    first = _first_decision(history, options, last_learnt)
    known = np.minimum(np.arange(len(days)), last_learnt)
    if options.signal_weights:
        weights = learning.given_weights(history, options.signal_weights)
    else:
        weights = learning.learnt_weights(history, year)[known]
    weights[:first] = 0
    persistence = learning.persistence(history)[known]
    payoffs = weights * learning.WEIGHT_UNIT * learning.usual_spread(history)[known, None]
    staying = staying_chance(payoffs, persistence, options.cost_bp / 1e4, year)
    gains = lasting_gains(payoffs, persistence, staying)
    borrowing = options.borrow_pct / 100 / year / (1 - staying)
    return FittedStrategy(history, options, first, last_learnt, weights, persistence, gains, borrowing)


def _periods_needed(options: BacktestOptions) -> int:
    return _PERIODS_FOR_GIVEN_WEIGHTS if options.signal_weights else options.periods_a_year


def _first_decision(history: History, options: BacktestOptions, last_learnt: int) -> int:
    """Return the first decision with enough history behind it, or say why there is none."""
    panel, flag = history.signals.panel, "--signal-weights" if options.signal_weights else "--fit"
    if (most := int(panel.live.sum(axis=1).max())) < FEWEST_PEERS:
        raise CitedeskError(
            "bad_option",
            f"{flag} compares stocks with each other, so it needs {FEWEST_PEERS} that trade at once, and this "
            f"has {most}. Import more, widen the universe, or leave out {flag}.",
        )
    ended, needed = (history.spreads > 0).cumsum(), _periods_needed(options)
    first = int(np.searchsorted(ended, needed))
    if first + _FEWEST_TRADED > last_learnt:
        fix = "Move --holdout later" if options.holdout else "Lengthen the span"
        other = "" if options.signal_weights else ", or set the weights with --signal-weights"
        raise CitedeskError(
            "too_short",
            f"{flag} needs {needed + _FEWEST_TRADED} {options.every} returns of {FEWEST_PEERS} stocks or more: "
            f"{needed} to learn from and {_FEWEST_TRADED} to trade. By {panel.days[last_learnt]}, "
            f"{ended[last_learnt]} had ended. {fix}{other}.",
            in_app=Phrase(
                "A fitted rule needs {needed} periods with {stocks} stocks or more, and these dates have {found}. "
                "Choose a longer span, more stocks, or more frequent decisions.",
                needed=needed + _FEWEST_TRADED,
                stocks=FEWEST_PEERS,
                found=int(ended[last_learnt]),
            ),
        )
    return first
