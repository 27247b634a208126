"""This module turns a view of the market into one stock's evidence."""

import threading
import weakref
from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial
from typing import TypeVar

from citedesk.errors import CitedeskError
from citedesk.evidence.comparing import Profile, profile_of
from citedesk.evidence.economy import macro_facts
from citedesk.evidence.events import gather_events
from citedesk.evidence.focus import stories_on
from citedesk.evidence.fundamental import add_statement_facts
from citedesk.evidence.insiders import add_insider_facts
from citedesk.evidence.memory import remembered
from citedesk.evidence.news_coverage import NewsCoverage
from citedesk.evidence.next_report import latest_period, report_days
from citedesk.evidence.passages import from_documents
from citedesk.evidence.price_history import past_closes
from citedesk.evidence.section import Section
from citedesk.evidence.stated import add_stated_facts
from citedesk.evidence.technical import FIELDS, HISTORY, PriceFacts
from citedesk.evidence.texts import WEEK, gather_news, gather_posts, market_news
from citedesk.evidence.universe_ranking import UniverseRanking
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, price_grid
from citedesk.market.schema import NEWS, PRICES
from citedesk.market.universe import candidates
from citedesk.records.documents import Passage
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import ANALYSTS, Analyst, Evidence, Fact, Story, Week
from citedesk.settings.signals import SignalOptions
from citedesk.text.formatting import one_line

_T = TypeVar("_T")
_MOST_CACHED, _MOST_PROFILES = 8, 500
_FROM_THE_RANKING = ("market_return_20d", "book_to_price", "sue")


class EvidenceGatherer:
    """This gathers evidence at one cutoff. Stocks share the ranking of their universe, which is done once."""

    def __init__(self, view: AsOf, options: SignalOptions, *, moved: bool = False) -> None:
        """`moved` says that a later cutoff was asked for, which has not come yet."""
        self.view, self._options, self._moved = view, options, moved
        self._rankings: dict[tuple[str, ...], UniverseRanking] = {}
        self._members = cache(
            lambda exchange: tuple(candidates(view, exchange, options.universe, options.benchmark))
        )
        # A cache that held the gatherer itself would keep every date of a backtest in memory.
        profile_of_one = partial(EvidenceGatherer._profile_of, weakref.proxy(self))
        self._profiles = lru_cache(maxsize=_MOST_PROFILES)(profile_of_one)
        self._news_coverage = NewsCoverage(view)
        self._lock = threading.Lock()

    def evidence(self, ticker: str) -> Evidence:
        """Return the stock's facts, flags, stories and posts at the cutoff."""
        view, company = self.view, self.view.company(ticker)
        base, sections = self._from_prices(company)
        close, as_traded = base.facts["close"], base.price_basis == "traded"
        further = Section("fundamental", company.currency)
        flags = _isolated(
            sections["fundamental"],
            lambda s: add_statement_facts(
                s, further, view, company, close, as_traded, self.sound_values(company)
            ),
        )
        _isolated(sections["fundamental"], lambda s: add_stated_facts(s, view, company))
        _isolated(sections["fundamental"], lambda s: add_insider_facts(s, view, company, base.as_of))
        _isolated(sections["news"], lambda s: s.facts.update(self.economy))
        general = _isolated(sections["news"], lambda _: self._market_news)
        news = _isolated(sections["news"], lambda s: gather_news(s, view, company, base.as_of, self._options))
        posts = _isolated(
            sections["sentiment"], lambda s: gather_posts(s, view, company, base.as_of, self._options)
        )
        self.ranking_of(company).add_scores(company, sections)
        in_order = [*sections.values(), further]
        facts = {key: fact for section in in_order for key, fact in section.facts.items()}
        if self._options.memory:
            facts |= remembered(view.forgiving(), company)
        gaps = list({gap.model_dump_json(): gap for section in in_order for gap in section.gaps}.values())
        return base.model_copy(
            update={
                "facts": facts,
                "gaps": gaps,
                "flags": flags or [],
                "news": news or [],
                "market_news": general or [],
                "posts": posts or [],
            }
        )

    def with_events_and_passages(self, evidence: Evidence, focus: str | None = None) -> Evidence:
        """Add 90 days' events and what the company's documents say, which a backtest does without.

        `focus` is what the user wants attended to. Passages and stories about it come first.
        """
        view, company = self.view, self.view.company(evidence.ticker)
        focus = one_line(focus or "") or None
        news, fundamental = Section("news", company.currency), Section("fundamental", company.currency)
        told = _isolated(news, lambda _: view.span(NEWS, [company.id]))
        added: dict[str, object] = {
            "events": _isolated(news, lambda _: self.events(evidence.ticker)) or [],
            "latest_story_at": told[1] if told else None,
            "focus": focus,
            "market": self.ranking_of(company).market_for(company),
            "report_days": _isolated(fundamental, lambda _: report_days(view.forgiving(), company)) or [],
        }
        if latest_period(evidence) is None:
            added["past_closes"] = past_closes(view, company)
        passages: list[Passage] = []
        if found := _isolated(fundamental, lambda _: from_documents(view, company, focus)):
            passages += found.passages
            added |= {"risk_changes": found.risk_changes, "surroundings": found.surroundings}
        if focus and (stories := _isolated(news, lambda _: stories_on(focus, view, company, evidence.news))):
            passages = sorted([*passages, *stories.passages], key=lambda one: one.topic != "focus")
            added["news"] = stories.week
        day_of = view.calendar(company.exchange).local_day
        added["passages"] = [one.model_copy(update={"day": day_of(one.known_at)}) for one in passages]
        gaps = list(evidence.gaps)
        for gap in (*news.gaps, *fundamental.gaps):
            if gap not in gaps:
                gaps.append(gap)
        return evidence.model_copy(update=added | {"gaps": gaps})

    def further_facts(self, company: Company, wanted: set[str]) -> dict[str, Fact]:
        """Return the facts that come from neither prices nor statements. The universe is ranked only if need be."""
        if not wanted.isdisjoint(_FROM_THE_RANKING):
            return self.evidence(self.view.symbol(company)).facts
        view, today = self.view, self.view.day_of(company)
        section = Section("fundamental", company.currency)
        _isolated(section, lambda s: add_stated_facts(s, view, company))
        _isolated(section, lambda s: add_insider_facts(s, view, company, today))
        _isolated(section, lambda s: gather_news(s, view, company, today, self._options))
        _isolated(section, lambda s: gather_posts(s, view, company, today, self._options))
        return section.facts

    def prices(self, ticker: str) -> Evidence:
        """Return the half of a brief's evidence that comes from prices, with the rule's answer."""
        return self._from_prices(self.view.company(ticker), indicators=False)[0]

    def technical(self, ticker: str) -> Evidence:
        """Return the technical analyst's part of the evidence."""
        base, sections = self._from_prices(company := self.view.company(ticker))
        self.ranking_of(company).add_scores(company, sections)
        section = sections["technical"]
        return base.model_copy(update={"facts": section.facts, "gaps": section.gaps})

    def news(self, ticker: str) -> Week:
        """Return the week's stories, which are the other half of a brief's evidence."""
        company = self.view.company(ticker)
        section = Section("news", company.currency)
        today = self.view.calendar(company.exchange).local_day(self.view.cutoff)
        stories = _isolated(section, lambda s: gather_news(s, self.view, company, today, self._options))
        gaps = [self._news_coverage.explained(gap, company) for gap in section.gaps]
        return Week(facts=section.facts, news=stories or [], gaps=gaps)

    def events_for_brief(self, ticker: str) -> list[CompanyEvent]:
        """Return the events, without the work of finding them if none can be this week's or they cannot be read."""
        company = self.view.company(ticker)

        def gather(_: Section) -> list[CompanyEvent]:
            if self._news_coverage.week_is_empty(company):
                return []
            return gather_events(
                self.view, company, self.ranking_of(company).market_moves, if_any_within=WEEK
            )

        return _isolated(Section("news", company.currency), gather) or []

    def events(self, ticker: str) -> list[CompanyEvent]:
        """Return the events that mattered in the last 90 days."""
        company = self.view.company(ticker)
        return gather_events(self.view, company, self.ranking_of(company).market_moves)

    def sound_values(self, company: Company) -> set[str]:
        """Return the ids of the companies ranked with this one whose market value agrees with their filings."""
        members = self._members(company.exchange)
        return self.ranking_of(company).sound_values if company.id in members else set()

    def profile(self, company: Company) -> Profile:
        """Return what is compared of a company. It is remembered, since a company is a peer of many others."""
        return self._profiles(company)

    def _profile_of(self, company: Company) -> Profile:
        return profile_of(self.view.forgiving(), company, self.sound_values(company))

    def universe(self, exchange: str) -> list[str]:
        """Return the symbols of the exchange's stocks that are not stale."""
        members = self._members(exchange)
        return self.ranking_of(self.view.listed[members[0]]).symbols if members else []

    @cached_property
    def economy(self) -> dict[str, Fact]:
        """Return each economic series' latest value."""
        return macro_facts(self.view)

    @cached_property
    def _market_news(self) -> list[Story]:
        return market_news(self.view, self._options)

    def _from_prices(
        self, company: Company, *, indicators: bool = True
    ) -> tuple[Evidence, dict[Analyst, Section]]:
        view, calendar = self.view, self.view.calendar(company.exchange)
        grid = price_grid(view, [company.id], calendar, calendar.session_at(view.cutoff) - HISTORY, FIELDS)
        if not grid.live[-1, 0]:
            raise self._stale(company)
        sections = {topic: Section(topic, company.currency) for topic in ANALYSTS}
        technical, ranking = sections["technical"], self.ranking_of(company)
        prices = PriceFacts(technical, grid)
        prices.add_returns()
        if indicators:
            prices.add_indicators()
        ranking.add_market_return(technical)
        base = Evidence(
            ticker=view.symbol(company),
            name=company.name_on(calendar.local_day(view.cutoff)),
            as_of=calendar.local_day(view.cutoff),
            cutoff=view.cutoff,
            cutoff_moved=self._moved,
            exchange=company.exchange,
            currency=company.currency,
            price_basis="traded" if grid.as_traded[0] else "adjusted",
            universe=ranking.symbols,
            facts=technical.facts,
            news=[],
            posts=[],
            gaps=technical.gaps,
            rule=ranking.rule(company),
            closes=prices.closes(),
        )
        return base, sections

    def ranking_of(self, company: Company) -> UniverseRanking:
        """An index, or a stock outside a named universe, is ranked among it without being part of it."""
        with self._lock:
            members = self._members(company.exchange)
            ranked = members if company.id in members else tuple(sorted({*members, company.id}))
            if ranked not in self._rankings:
                self._rankings[ranked] = UniverseRanking(
                    self.view, self.view.calendar(company.exchange), ranked, set(members), self._options
                )
            return self._rankings[ranked]

    def _stale(self, company: Company) -> CitedeskError:
        last = self.view.rows(PRICES, [company.id])["day"][-1]
        cause = f"{self.view.symbol(company)}'s last bar is from {last}, over {MAX_AGE} sessions before the cutoff"
        return CitedeskError(
            "stale_data",
            f"{cause}, so it is stale. Pass --as-of {last}, or get newer prices with --fetch or `citedesk import`.",
            in_app=Phrase(
                "The last price of {ticker} is from {day}. Choose that date, or add newer prices under Add data.",
                ticker=self.view.symbol(company),
                day=last,
            ),
        )


class GathererCache:
    """This keeps the last few gatherers, so that a universe is ranked once for many conversations."""

    def __init__(self) -> None:
        self._kept: dict[tuple[AsOf, str], EvidenceGatherer] = {}
        self._lock = threading.Lock()

    def of(self, view: AsOf, options: SignalOptions) -> EvidenceGatherer:
        """Return the gatherer for this view and these options, making it if need be."""
        key = view, options.model_dump_json(include=set(SignalOptions.model_fields))
        with self._lock:
            found = self._kept.pop(key) if key in self._kept else EvidenceGatherer(view, options)
            self._kept[key] = found
            if len(self._kept) > _MOST_CACHED:
                del self._kept[next(iter(self._kept))]
            return found


def _isolated(section: Section, gather: Callable[[Section], _T]) -> _T | None:
    """Gather one source. If it is unreadable, that costs its own analyst and not the run."""
    try:
        return gather(section)
    except CitedeskError as error:
        section.add_gap("source_failed", cause=error.code)
        return None
