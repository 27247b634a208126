"""This module gives the plain rule's view of each stock now, and says where it differs from that at the start."""

from collections.abc import Sequence

import numpy as np

from citedesk.evidence.attention.period import Period
from citedesk.evidence.attention.urgency import BACKGROUND, make_reason
from citedesk.i18n import Phrase
from citedesk.market.calendar import stamp
from citedesk.records.digest import Reason, ReasonSource
from citedesk.records.evidence import ANALYSTS, Action
from citedesk.settings.signals import SignalOptions
from citedesk.signals.rule import TOP_RATING, apply_rule
from citedesk.signals.scores import score
from citedesk.signals.timeline import Timeline

_ACTIONS: dict[int, Action] = {1: "buy", 0: "hold", -1: "sell"}
_ACTION_WORDS = {1: Phrase("buy"), 0: Phrase("hold"), -1: Phrase("sell")}
_SCORE_WORDS = {
    "fundamental": Phrase("its fundamentals"),
    "technical": Phrase("its momentum and last week's return"),
    "news": Phrase("the tone of its news"),
    "sentiment": Phrase("the mood of posts"),
}
_WIDE_SWING = 1.5
"""A verdict that moves this far, with the default threshold, has gone the whole way from a sell to a buy."""


class RuleViews:
    """These are the rule's answers for stocks that are ranked together, at the period's start and at its end."""

    def __init__(self, period: Period, ranked: Sequence[str], options: SignalOptions) -> None:
        self._period, self._column = period, {key: column for column, key in enumerate(ranked)}
        timeline = Timeline.at(period.calendar, np.array([stamp(period.since), stamp(period.view.cutoff)]))
        scores = score(period.view, ranked, period.calendar, timeline, options)
        self._values, self._seated = scores.values.clip(-TOP_RATING, TOP_RATING), scores.seated
        self._has_view = scores.inputs.live & scores.seated.any(axis=1, keepdims=True)
        self._results = apply_rule(scores.values, scores.seated, options)

    def action(self, company: str) -> Action | None:
        """Return the rule's view at the cutoff, or None if the stock is stale or no analyst has data."""
        column = self._column[company]
        return _ACTIONS[int(self._results.sides[1, column])] if self._has_view[1, column] else None

    def change(self, company: str) -> Reason | None:
        """Return the change of view, if there was one.

        Ranks flip from week to week, and half of the price score is the last week's return. So a change is
        pressing only if it takes a side on a wide swing, and the rule has more than one analyst to go on.
        """
        column = self._column[company]
        before, now = self._results.sides[:, column].tolist()
        if before == now or not self._has_view[:, column].all():
            return None
        then, verdict = self._results.verdict[:, column].tolist()
        shifts = (self._values[1, column] - self._values[0, column]) * self._seated[1]
        mover = ANALYSTS[int(np.argmax(shifts * (now - before)))]
        line = Phrase(
            "The rule went from {before} to {now} (score {then:+z.2f} to {verdict:+z.2f}), mainly on {score}.",
            before=_ACTION_WORDS[before],
            now=_ACTION_WORDS[now],
            then=then,
            verdict=verdict,
            score=_SCORE_WORDS[mover],
        )
        same_inputs = (self._seated[0] == self._seated[1]).all()
        is_pressing = now != 0 and abs(verdict - then) >= _WIDE_SWING and same_inputs
        title = str(Phrase("The rule's scores"))
        return make_reason(
            "rule_changed",
            line,
            day=self._period.today,
            figures={"verdict_before": then, "verdict": verdict},
            sources=[ReasonSource(kind="rule", title=title, known_at=self._period.view.cutoff)],
            urgency=None if is_pressing and self._seated[1].sum() > 1 else BACKGROUND,
        )
