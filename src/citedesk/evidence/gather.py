"""From a view of the market to one stock's evidence."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np

from citedesk.errors import CitedeskError
from citedesk.evidence.fundamental import add_statement_facts
from citedesk.evidence.section import Section
from citedesk.evidence.technical import FIELDS, HISTORY, SPAN, add_price_facts, chart_closes, market_return
from citedesk.evidence.texts import gather_news, gather_posts
from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, moment_of, stamp
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, price_grid
from citedesk.market.schema import PRICES
from citedesk.market.universe import candidates
from citedesk.records.evidence import ANALYSTS, Action, Analyst, Evidence, RuleAnswer
from citedesk.signals.options import SignalOptions
from citedesk.signals.rule import apply_rule
from citedesk.signals.scores import FEWEST_PEERS, Scores, score
from citedesk.signals.timeline import Timeline

ACTIONS: dict[int, Action] = {1: "buy", 0: "hold", -1: "sell"}
_PARTS: dict[Analyst, dict[str, str]] = {
    "fundamental": {"book_to_price": "book_to_price", "sue": "sue"},
    "technical": {"momentum": "momentum_12_1", "last_week": "return_5d"},
}
_T = TypeVar("_T")


class Researcher:
    """Gathers evidence at one cutoff. Stocks share the ranking of their universe, which is done once."""

    def __init__(self, view: AsOf, options: SignalOptions) -> None:
        self._view, self._options = view, options
        self._peers: dict[tuple[str, ...], _Peers] = {}
        self._lock = threading.Lock()

    def evidence(self, ticker: str) -> Evidence:
        view, company = self._view, self._view.company(ticker)
        calendar = view.calendar(company.exchange)
        today = calendar.local_day(view.cutoff)
        grid = price_grid(view, [company.id], calendar, calendar.session_at(view.cutoff) - HISTORY, FIELDS)
        if not grid.live[-1, 0]:
            raise self._stale(company)
        sections = {topic: Section(topic, company.currency) for topic in ANALYSTS}
        add_price_facts(sections["technical"], grid)
        close, as_traded = sections["technical"].facts["close"], bool(grid.as_traded[0])
        _isolated(sections["fundamental"], lambda s: add_statement_facts(s, view, company, close, as_traded))
        news = _isolated(sections["news"], lambda s: gather_news(s, view, company, today))
        posts = _isolated(
            sections["sentiment"], lambda s: gather_posts(s, view, company, today, self._options)
        )
        peers = self._peers_of(company, calendar)
        peers.add_market_return(sections["technical"])
        peers.add_scores(company, sections)
        return Evidence(
            ticker=view.symbol(company),
            name=company.name,
            as_of=today,
            cutoff=view.cutoff,
            exchange=company.exchange,
            currency=company.currency,
            price_basis="traded" if as_traded else "adjusted",
            universe=peers.symbols,
            facts={key: fact for section in sections.values() for key, fact in section.facts.items()},
            news=news or [],
            posts=posts or [],
            gaps=[gap for section in sections.values() for gap in section.gaps],
            rule=peers.rule(company),
            closes=chart_closes(grid),
        )

    def _peers_of(self, company: Company, calendar: Calendar) -> "_Peers":
        """An index, or a stock outside a named universe, is ranked among it without being part of it."""
        members = candidates(self._view, company.exchange, self._options.universe, self._options.benchmark)
        ranked = tuple(sorted({*members, company.id}))
        with self._lock:
            if ranked not in self._peers:
                self._peers[ranked] = _Peers(self._view, calendar, ranked, set(members), self._options)
            return self._peers[ranked]

    def _stale(self, company: Company) -> CitedeskError:
        last = self._view.rows(PRICES, [company.id])["day"][-1]
        cause = f"{self._view.symbol(company)}'s last bar is from {last}, over {MAX_AGE} sessions before the cutoff"
        return CitedeskError(
            "stale_data", f"{cause}, so it is stale. Pass --as-of {last}, or import newer prices."
        )


def _isolated(section: Section, gather: Callable[[Section], _T]) -> _T | None:
    """One unreadable source costs its own analyst, not the run."""
    try:
        return gather(section)
    except CitedeskError as error:
        section.facts.clear()
        section.lack("source_failed", cause=error.code)
        return None


class _Peers:
    """A universe, scored at the view's cutoff."""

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
        self.symbols = sorted(view.symbol(view.listed[key]) for key in self._members)

    @cached_property
    def _market(self) -> tuple[float, str]:
        if not self._options.benchmark:
            columns = [self._column[key] for key in self._members]
            return market_return(self._scores.grid, columns, FEWEST_PEERS), f"mean of {len(columns)} stocks"
        benchmark = self._view.find(self._options.benchmark)
        if benchmark is None:
            return np.nan, ""
        grid = price_grid(self._view, [benchmark.id], self._calendar, self._scores.grid.last - SPAN - MAX_AGE)
        return market_return(grid, [0], 1), self._view.symbol(benchmark)

    def add_market_return(self, section: Section) -> None:
        last, calendar = self._scores.grid.last, self._calendar
        known_at = moment_of(calendar.closes[last])
        section.add(
            "market_return_20d", *self._market, known_at, calendar.day(last), calendar.day(last - SPAN)
        )
        if "market_return_20d" not in section.facts:
            benchmark = self._options.benchmark
            section.lack("no_benchmark", ticker=benchmark) if benchmark else section.lack("no_market")

    def add_scores(self, company: Company, sections: dict[Analyst, Section]) -> None:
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
                sections[topic].lack("partial_score", facts=", ".join(absent))
        if own:
            sections["technical"].lack("own_history")

    def rule(self, company: Company) -> RuleAnswer:
        cell, seated = (0, self._column[company.id]), self._scores.seated[0]
        sat = bool(seated.any())
        return RuleAnswer(
            action=ACTIONS[int(self._verdicts.sides[cell])] if sat else None,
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
