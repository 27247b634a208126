"""This module scores a universe at one cutoff, which is what a stock's evidence needs of the others."""

from functools import cached_property

import numpy as np

from citedesk.evidence.moves import Moves, daily_moves, market_levels
from citedesk.evidence.section import Section
from citedesk.evidence.technical import SPAN, market_return
from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, moment_of, stamp
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, price_grid
from citedesk.market.symbols import BENCHMARKS
from citedesk.records.evidence import ANALYSTS, Action, Analyst, MarketLevels, RuleAnswer
from citedesk.settings.signals import SignalOptions
from citedesk.signals.rule import apply_rule
from citedesk.signals.scores import FEWEST_PEERS, Scores, score
from citedesk.signals.timeline import Timeline

_ACTIONS: dict[int, Action] = {1: "buy", 0: "hold", -1: "sell"}
_PARTS: dict[Analyst, dict[str, str]] = {
    "fundamental": {"book_to_price": "book_to_price", "sue": "sue"},
    "technical": {"momentum": "momentum_12_1", "last_week": "return_5d"},
}


class UniverseRanking:
    """These are the stocks that are ranked together. Only the `members` among them make up the market."""

    def __init__(
        self,
        view: AsOf,
        calendar: Calendar,
        ranked: tuple[str, ...],
        members: set[str],
        options: SignalOptions,
    ) -> None:
        self._view, self._calendar, self._options = view, calendar, options
        timeline = Timeline.at(calendar, np.array([stamp(view.cutoff)]))
        self._scores: Scores = score(view.forgiving(), ranked, calendar, timeline, options)
        self._verdicts = apply_rule(self._scores.values, self._scores.seated, options)
        self._column = {key: column for column, key in enumerate(ranked)}
        self._members = [
            key for key in ranked if key in members and self._scores.inputs.live[0, self._column[key]]
        ]
        # Checking a market value takes a while, and scoring has just done it for all of these.
        self.sound_values = {
            key for key, column in self._column.items() if self._scores.inputs.sound_value[0, column]
        }
        self.symbols = sorted(view.symbol(view.listed[key]) for key in self._members)

    @cached_property
    def _market(self) -> tuple[float, str, list[str]]:
        """Return the market's 20-session return, its name, and the companies that it is made of."""
        if not self._options.benchmark:
            columns = [self._column[key] for key in self._members]
            mean = market_return(self._scores.grid, columns, FEWEST_PEERS)
            if not np.isnan(mean):
                return mean, f"mean of {len(columns)} stocks", self._members
        benchmark = self._view.find(self._options.benchmark or BENCHMARKS.get(self._calendar.name, ""))
        if benchmark is None:
            return np.nan, "", []
        grid = price_grid(self._view, [benchmark.id], self._calendar, self._scores.grid.last - SPAN - MAX_AGE)
        return market_return(grid, [0], 1), self._view.symbol(benchmark), [benchmark.id]

    @cached_property
    def market_moves(self) -> Moves:
        """Return the same market's return in each recent session."""
        return daily_moves(self._view, self._calendar, self._market[2])

    @cached_property
    def _market_levels(self) -> MarketLevels | None:
        _, name, companies = self._market
        if len(companies) > 1:
            grid, columns, name = self._scores.grid, [self._column[key] for key in companies], ""
        elif companies:
            first = self._scores.grid.last - self._calendar.year - MAX_AGE
            grid, columns = price_grid(self._view, companies, self._calendar, first), [0]
        else:
            return None
        levels = market_levels(grid, columns)
        return MarketLevels(name=name, stocks=len(companies), levels=levels) if levels else None

    def market_for(self, company: Company) -> MarketLevels | None:
        """Return the same market's course over the last year. A benchmark is not compared with itself."""
        return None if self._market[2] == [company.id] else self._market_levels

    def add_market_return(self, section: Section) -> None:
        """Add the benchmark's return or the members' mean, or a gap if there is neither."""
        last, calendar = self._scores.grid.last, self._calendar
        known_at = moment_of(calendar.closes[last])
        section.add(
            "market_return_20d", *self._market[:2], known_at, calendar.day(last), calendar.day(last - SPAN)
        )
        if "market_return_20d" not in section.facts:
            if self._options.benchmark:
                section.add_gap("no_benchmark", ticker=self._options.benchmark)
            else:
                section.add_gap("no_market")

    def add_scores(self, company: Company, sections: dict[Analyst, Section]) -> None:
        """Add each analyst's score to its section, with gaps for the inputs that it lacked."""
        scores, column = self._scores, self._column[company.id]
        own = bool(scores.own_history[0])
        source = "ranked against its own past" if own else f"ranked among {len(self._members)} stocks"
        cutoff, today = self._view.cutoff, self._calendar.local_day(self._view.cutoff)
        for key in ("book_to_price", "sue", "days_since_report"):
            value = getattr(scores.inputs, key)[0, column]
            sections["fundamental"].add(key, value, "the fundamental score's inputs", cutoff, today)
        for place, topic in enumerate(ANALYSTS):
            if scores.has_data[0, column, place]:
                sections[topic].add(f"score_{topic}", scores.values[0, column, place], source, cutoff, today)
            absent = [
                fact
                for part, fact in _PARTS.get(topic, {}).items()
                if np.isnan(scores.parts[part][0, column])
            ]
            if absent and sections[topic].facts:
                sections[topic].add_gap("partial_score", facts=", ".join(absent))
        if absent := [name for name in self._options.universe or () if not self._view.find(name)]:
            sections["technical"].add_gap("unknown_peers", tickers=", ".join(absent[:10]))
        if own:
            sections["technical"].add_gap("own_history")

    def rule(self, company: Company) -> RuleAnswer:
        """Return what the plain rule makes of the company's scores."""
        cell, seated = (0, self._column[company.id]), self._scores.seated[0]
        sat = bool(seated.any())
        return RuleAnswer(
            action=_ACTIONS[int(self._verdicts.sides[cell])] if sat else None,
            verdict=round(float(self._verdicts.verdict[cell]), 6) + 0.0 if sat else None,
            disagreement=round(float(self._verdicts.disagreement[cell]), 6) if sat else None,
            seated=int(seated.sum()),
            scores={
                topic: round(float(value), 6) + 0.0
                for topic, value, sits in zip(ANALYSTS, self._scores.values[cell], seated, strict=True)
                if sits
            },
            basis="own_history" if self._scores.own_history[0] else "universe",
        )
