"""This module gives a saved rule's view of stocks. None of it enters the evidence, so no role can see it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

import numpy as np

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, stamp
from citedesk.market.identity import Company
from citedesk.market.joint_calendar import joint_calendar
from citedesk.market.universe import candidates
from citedesk.records.evidence import action_of
from citedesk.records.saved_rules import SavedRule, SavedRuleView, WeighedSignal
from citedesk.settings.signals import SignalOptions
from citedesk.signals.fitted import PARTS, expected_gains, fitted_sides, part_scores
from citedesk.signals.scores import score
from citedesk.signals.timeline import Timeline


def view_in_training(saved: SavedRule) -> SavedRuleView:
    """Return what stands for a view at or before the end of the rule's training."""
    return SavedRuleView(name=saved.name, trained_until=saved.rule.trained_until, why_no_view="in_training")


class SavedRuleRanking:
    """This scores stocks as the rule's backtest did, and weighs the scores as the rule does."""

    def __init__(
        self,
        saved: SavedRule,
        view: AsOf,
        calendar: Calendar,
        ranked: Sequence[str],
        cutoffs: Sequence[datetime],
    ) -> None:
        """`ranked` are companies' ids. The `cutoffs` are in order, and none is after the view's."""
        self._saved, self._cutoffs = saved, list(cutoffs)
        self._column = {key: column for column, key in enumerate(ranked)}
        self._trained_on = {company.id for company in map(view.find, saved.stocks) if company}
        timeline = Timeline.at(calendar, np.array([stamp(cutoff) for cutoff in cutoffs]))
        options, converting = SignalOptions(**saved.scoring), saved.converts_currencies
        scores = score(view.forgiving(), ranked, calendar, timeline, options, converting=converting)
        self._has_data = scores.inputs.live & scores.seated.any(axis=1, keepdims=True)
        self._too_few = scores.own_history
        self._scores = [part_scores(scores, row) for row in range(len(cutoffs))]
        self._gains = np.array([expected_gains(saved.rule, scores, row) for row in range(len(cutoffs))])
        self._sides = fitted_sides(saved.rule, self._gains)

    def view_of(self, company: str, cutoff: datetime) -> SavedRuleView:
        """Return the rule's view of one of the ranked companies, at one of the cutoffs."""
        saved, rule = self._saved, self._saved.rule
        if cutoff <= rule.trained_until:
            return view_in_training(saved)
        row, column = self._cutoffs.index(cutoff), self._column[company]
        if not self._has_data[row, column]:
            return SavedRuleView(name=saved.name, trained_until=rule.trained_until, why_no_view="no_data")
        if self._too_few[row]:  # it learnt from ranks among stocks, and not against a stock's own past
            return SavedRuleView(
                name=saved.name, trained_until=rule.trained_until, why_no_view="too_few_stocks"
            )
        return SavedRuleView(
            name=saved.name,
            trained_until=rule.trained_until,
            action=action_of(int(self._sides[row, column])),
            expected_gain_bp=float(self._gains[row, column]),
            buy_above_bp=rule.buy_above_bp,
            sell_below_bp=rule.sell_below_bp,
            signals={
                name: WeighedSignal(score=float(value) + 0.0, gain_bp=rule.gains_bp[name])
                for name, value in zip(PARTS, self._scores[row][:, column], strict=True)
                if rule.gains_bp.get(name)
            },
            by_hand=rule.by_hand,
            every=rule.every,
            in_universe=company in self._trained_on,
            backtest=saved.result_known_at(cutoff),
        )


def rankings_of(
    saved: SavedRule, view: AsOf, companies: Collection[Company], cutoffs: Sequence[datetime]
) -> dict[str, SavedRuleRanking]:
    """Return where each company is ranked, by its id.

    One that the rule's settings leave out, such as a fund, is ranked by itself among the others, and moves no
    other's rank.
    """
    by_exchanges: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for company in companies:
        together = saved.exchanges if company.exchange in saved.exchanges else [company.exchange]
        by_exchanges[tuple(together)].add(company.id)
    rankings: dict[str, SavedRuleRanking] = {}
    for exchanges, wanted in by_exchanges.items():
        calendar = joint_calendar([view.calendar(exchange) for exchange in exchanges])
        members = _members(view, exchanges, SignalOptions(**saved.scoring))
        if inside := wanted.intersection(members):
            rankings |= dict.fromkeys(inside, SavedRuleRanking(saved, view, calendar, members, cutoffs))
        for key in wanted - inside:
            rankings[key] = SavedRuleRanking(saved, view, calendar, sorted([*members, key]), cutoffs)
    return rankings


def _members(view: AsOf, exchanges: Sequence[str], options: SignalOptions) -> list[str]:
    """Return the ids of the companies that a backtest of these exchanges would take."""
    keys = [key for name in exchanges for key in candidates(view, name, options.universe, options.benchmark)]
    if len(exchanges) > 1 and options.universe is None:  # an exchange that has only funds adds none
        keys = [key for key in keys if view.listed[key].is_business]
    return sorted(keys)
