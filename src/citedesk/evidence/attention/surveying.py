"""This module looks over many stocks for what happened to them in a period.

Each table is first screened for all the stocks of an exchange at once. Stories, statements and documents are then
read only for the stocks that the screen picked out.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime

import polars as pl

from citedesk.evidence.attention.announcements import (
    Announcements,
    with_announcing_headlines,
    with_new_statements,
)
from citedesk.evidence.attention.data_faults import doubt_reason, stale_reasons
from citedesk.evidence.attention.filings import filing_reason, new_filings, risk_reason
from citedesk.evidence.attention.insider_clusters import insider_reasons
from citedesk.evidence.attention.large_moves import MoveReasons
from citedesk.evidence.attention.news_bursts import find_bursts, with_burst
from citedesk.evidence.attention.period import Period
from citedesk.evidence.attention.results_due import due_reason, may_report_soon
from citedesk.evidence.attention.returns import Returns
from citedesk.evidence.attention.rule_views import RuleViews
from citedesk.evidence.attention.stock_news import StockNews
from citedesk.market.asof import AsOf
from citedesk.market.calendar import moment_of
from citedesk.market.doubts import JUMP, SPLICE
from citedesk.market.identity import Company
from citedesk.market.schema import PRICES
from citedesk.market.universe import candidates
from citedesk.records.digest import DigestStock, Reason
from citedesk.settings.signals import SignalOptions


def survey(view: AsOf, tickers: Sequence[str], since: datetime, settings: SignalOptions) -> list[DigestStock]:
    """Return each stock once, in the order given, with the reasons that market data gives for (`since`, cutoff].

    A ticker with no price by the cutoff is an error.
    """
    companies = {company.id: company for company in map(view.company, tickers)}
    by_exchange = defaultdict(list)
    for company in companies.values():
        by_exchange[company.exchange].append(company.id)
    stocks: dict[str, DigestStock] = {}
    for exchange, watched in by_exchange.items():
        calendar = view.calendar(exchange)
        earliest = moment_of(calendar.closes[calendar.month])  # the rule looks at the weeks before the period
        period = Period(view, min(max(since, earliest), view.cutoff), calendar)
        exchange_survey = _ExchangeSurvey(period, sorted(watched), settings)
        stocks |= {key: exchange_survey.stock(companies[key]) for key in watched}
    return [stocks[key] for key in companies]


class _ExchangeSurvey:
    """This holds what the screens found among the watched stocks of one exchange."""

    def __init__(self, period: Period, watched: list[str], settings: SignalOptions) -> None:
        self._period = period
        members = candidates(period.view, period.calendar.name, settings.universe, settings.benchmark)
        self._returns = Returns(period, watched, members, settings.benchmark)
        self._rules = _rule_views(period, watched, members, settings)
        self._stale = stale_reasons(period, self._last_days(watched))
        self._doubts = self._first_doubts()
        self._new_statements = with_new_statements(period, watched)
        self._filings = new_filings(period, watched)
        self._may_announce = with_announcing_headlines(period, watched).union(
            self._new_statements, self._filings
        )
        self._insiders = insider_reasons(period, watched)
        self._bursts = find_bursts(period, watched)
        self._may_be_due = may_report_soon(period, watched)

    def stock(self, company: Company) -> DigestStock:
        """Return one stock's entry."""
        period, returns, column = self._period, self._returns, self._returns.column[company.id]
        is_live = returns.grid.live[-1, column]
        change = returns.price_change(column)
        return DigestStock(
            ticker=period.view.symbol(company),
            name=company.name_on(period.today),
            reasons=sorted(self._reasons(company), key=lambda reason: -reason.urgency),
            close=float(returns.grid.close[-1, column]) if is_live else None,
            currency=company.currency,
            period_return=change,
            market_return=None if change is None else returns.market_over_period(column),
            closes=returns.recent_closes(column),
            rule=self._rules[company.id].action(company.id),
        )

    def _reasons(self, company: Company) -> list[Reason]:
        period, key = self._period, company.id
        news = StockNews(period, company)
        reasons = self._of_prices(key, news)
        if key in self._may_announce:
            reasons += self._of_announcements(company, news)
        if key in self._bursts:
            reasons = with_burst(reasons, period, key, self._bursts[key], news)
        others = [self._rules[key].change(key), self._stale.get(key), *self._insiders.get(key, ())]
        if key in self._may_be_due and not any(reason.code == "results" for reason in reasons):
            others.append(due_reason(period, company))
        return [*reasons, *filter(None, others)]

    def _of_prices(self, key: str, news: StockNews) -> list[Reason]:
        moves = MoveReasons(self._period, self._returns, self._returns.column[key], news)
        if key not in self._doubts:
            return moves.reasons()
        row, day, doubt = self._doubts[key]
        jump = moves.of_jump(row) if doubt == JUMP else None
        explained = [jump, *moves.reasons()[:1]] if jump else moves.reasons()
        return [*explained, doubt_reason(self._period, doubt, day)]

    def _of_announcements(self, company: Company, news: StockNews) -> list[Reason]:
        period, filings = self._period, self._filings.get(company.id, [])
        found = []
        if company.is_business:
            said = Announcements(period, company, news, [one.document for one in filings if one.document])
            found = [said.results(has_statements=company.id in self._new_statements), said.guidance()]
        announced = [reason for reason in found if reason]
        filed = [filing_reason(period, filings, announced), risk_reason(period, company.id, filings)]
        return [*announced, *filter(None, filed)]

    def _last_days(self, watched: list[str]) -> dict[str, date]:
        """Return the day of the last bar of each stock that has none for the last session."""
        age, column = self._returns.grid.age[-1], self._returns.column
        behind = [key for key in watched if age[column[key]]]
        if not behind:
            return {}
        bars = self._period.view.rows(PRICES, behind, columns=["day"])
        return dict(bars.group_by("company").agg(pl.max("day")).iter_rows())

    def _first_doubts(self) -> dict[str, tuple[int, date, str]]:
        """Return the row, day and kind of each stock's first doubtful price in the period."""
        doubts = self._returns.grid.doubts().filter(
            pl.col("row") > self._returns.start, pl.col("doubt") != SPLICE
        )
        return {key: (row, day, doubt) for key, row, day, doubt in doubts.reverse().iter_rows()}


def _rule_views(
    period: Period, watched: list[str], members: list[str], settings: SignalOptions
) -> dict[str, RuleViews]:
    """Return where each stock is ranked. Funds and other outsiders join a second ranking, so they move no member's."""
    inside = set(members).intersection(watched)
    outside = set(watched) - inside
    views: dict[str, RuleViews] = {}
    for stocks in filter(None, (inside, outside)):
        views |= dict.fromkeys(stocks, RuleViews(period, sorted(stocks.union(members)), settings))
    return views
