"""This module chooses the stocks that are screened, each at its own exchange's cutoff."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from citedesk.errors import CitedeskError
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.evidence.screening.closes import Close, recent_closes
from citedesk.evidence.screening.stock_facts import StockFacts
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.universe import candidates
from citedesk.settings.signals import SignalOptions

GathererFor = Callable[[str], EvidenceGatherer]
"""This gives the gatherer at the moment that the screen's date means on a ticker's exchange."""


class Population:
    """These are the named stocks, or else the universe of every exchange, that have a recent price."""

    def __init__(
        self, market: AsOf, gatherer_for: GathererFor, options: SignalOptions, tickers: Sequence[str] | None
    ) -> None:
        self._market, self._gatherer_for, self._options = market, gatherer_for, options
        self._gatherers: dict[str, EvidenceGatherer] = {}
        self._closes: dict[str, Close] = {}
        self.companies: list[Company] = []
        self.unpriced: list[str] = []
        for exchange, members in (self._universe() if tickers is None else self._named(tickers)).items():
            view = self._gatherers[exchange].view
            self._closes |= recent_closes(view, members)
            for company in members:
                if company.id in self._closes:
                    self.companies.append(company)
                else:
                    self.unpriced.append(view.symbol(company))
        if not self.companies:
            raise CitedeskError(
                "no_data",
                "None of the stocks has a recent price on that date. Check --as-of against `citedesk data`, "
                "or fetch prices.",
            )
        self.unpriced.sort()
        self.companies.sort(key=lambda company: self._gatherers[company.exchange].view.symbol(company))
        last = max(self.companies, key=lambda company: self._gatherers[company.exchange].view.cutoff)
        self.latest = self._gatherers[last.exchange]
        """This is the gatherer of the exchange that closes last."""
        self.day = self.latest.view.day_of(last)

    def commonest_currency(self) -> str:
        """Return the currency that most of the stocks are quoted in. The dollar wins a tie."""
        counts = Counter(company.currency for company in self.companies)
        return max(counts, key=lambda currency: (counts[currency], currency == "USD", currency))

    def facts_of(self, company: Company) -> StockFacts:
        """Return a new reader of one of the stocks' facts."""
        return StockFacts(self._gatherers[company.exchange], company, self._closes[company.id], self._options)

    def other(self, ticker: str) -> StockFacts:
        """Return the facts of a stock that a formula names, which need not be among these."""
        gatherer = self._gatherer_on_exchange_of(ticker)
        company = gatherer.view.company(ticker)
        close = recent_closes(gatherer.view, [company]).get(company.id)
        if close is None:
            raise CitedeskError(
                "stale_data", f"{ticker} has no recent price. Name another stock in the formula."
            )
        return StockFacts(gatherer, company, close, self._options)

    def _gatherer_on_exchange_of(self, ticker: str) -> EvidenceGatherer:
        exchange = self._market.owner(ticker).exchange
        if exchange not in self._gatherers:
            self._gatherers[exchange] = self._gatherer_for(ticker)
        return self._gatherers[exchange]

    def _universe(self) -> dict[str, list[Company]]:
        one_each = {company.exchange: company.id for company in self._market.listed.values()}
        found = {}
        for exchange, ticker in one_each.items():
            self._gatherers[exchange] = self._gatherer_for(ticker)
            view = self._gatherers[exchange].view
            if ids := candidates(view, exchange, self._options.universe, self._options.benchmark):
                found[exchange] = [view.listed[key] for key in ids]
        return found

    def _named(self, tickers: Sequence[str]) -> dict[str, list[Company]]:
        found: dict[str, dict[str, Company]] = defaultdict(dict)
        for ticker in tickers:
            gatherer = self._gatherer_on_exchange_of(ticker)
            if company := gatherer.view.find(ticker):
                self._gatherers.setdefault(company.exchange, gatherer)
                found[company.exchange][company.id] = company
            else:
                self.unpriced.append(ticker)
        return {exchange: list(members.values()) for exchange, members in found.items()}
