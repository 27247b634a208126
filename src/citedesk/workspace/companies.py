"""These are the methods of `Workspace` that describe, compare and screen companies."""

import os
from collections.abc import Sequence
from typing import Unpack

from citedesk.flows import data
from citedesk.flows.comparing import comparison_of
from citedesk.market.cutoff import When
from citedesk.records.company import CompanyList, CompanyOverview
from citedesk.records.comparison import StockComparison
from citedesk.records.evidence import Evidence
from citedesk.records.financials import Financials
from citedesk.records.screen import Screen, ScreenFact
from citedesk.runtime.context import Runtime
from citedesk.settings.keywords import SignalKeywords
from citedesk.workspace.keywords import CompareKeywords, EvidenceKeywords, warns_of_unused_settings


class CompanyMethods:
    """`Workspace` inherits these methods."""

    _runtime: Runtime

    def company(self, ticker: str, as_of: When = None) -> CompanyOverview:
        """Return a company's price, events, statements, documents, past calls and watched conditions.

        Args:
            ticker: The company. A part for which the store has nothing is empty.
            as_of: Later data, later calls and what followed a call after this are all left out.

        Example:
            company = workspace.company("AAPL", "2025-05-09")
            print(company.price.close, [event.headline for event in company.events])
        """
        from citedesk.flows.company.overview import company_overview

        return company_overview(self._runtime, ticker, as_of)

    def companies(
        self,
        text: str | None = None,
        as_of: When = None,
        *,
        sector: str | None = None,
        tickers: Sequence[str] | None = None,
        skip: int = 0,
        limit: int = 50,
    ) -> CompanyList:
        """List the companies that have prices, each with its latest close.

        Args:
            text: Only those with this in their symbol, name, sector or industry.
            as_of: A company whose first price came after this is left out, and so is a later name.
            sector: Only those of this sector.
            tickers: Only these.
            skip: How many matches to pass over.
            limit: The most companies to return.

        Example:
            print([company.ticker for company in workspace.companies(as_of="2025-05-09").companies])
        """
        from citedesk.flows.company.listing import list_companies

        return list_companies(
            self._runtime, as_of, text=text, sector=sector, tickers=tickers, skip=skip, limit=limit
        )

    def financials(self, ticker: str, as_of: When = None) -> Financials:
        """Return a company's statements and segments for every period, as filed or derived.

        Args:
            ticker: The company. It needs statements, and not prices.
            as_of: Later filings, restatements and splits are left out.

        Example:
            for row in workspace.financials("AAPL", "2025-05-09").rows[:8]:
                print(row.item, row.period_end, row.value)
        """
        from citedesk.flows.financials import show_financials

        return show_financials(self._runtime, ticker, as_of)

    @warns_of_unused_settings
    def evidence(self, ticker: str, as_of: When = None, **settings: Unpack[EvidenceKeywords]) -> Evidence:
        """Return what a model would see: facts, stories, posts, gaps and the rule's answer.

        Args:
            ticker: The stock.
            as_of: Nothing that became known after this is included.
            **settings: The signals' settings, `horizon` and `focus`.

        Example:
            print(workspace.evidence("AAPL", "2025-05-09").facts["return_20d"].value)
        """
        return data.evidence_of(self._runtime, ticker, as_of, settings)

    @warns_of_unused_settings
    def compare(
        self, tickers: Sequence[str], as_of: When = None, **settings: Unpack[CompareKeywords]
    ) -> StockComparison:
        """Set stocks' growth, margins, valuation and returns side by side.

        Args:
            tickers: Several stocks, or one, which is compared with its peers.
            as_of: Nothing that became known after this is included.
            **settings: `peers`, and the `universe` and `benchmark` for a stock with no peers by industry.

        Example:
            print(workspace.compare(["AAPL", "MSFT"], "2025-05-09").companies[0].figures["pe_ratio"].text)
        """
        return comparison_of(self._runtime, tickers, as_of, settings)

    @warns_of_unused_settings
    def screen(
        self,
        condition: str | None = None,
        as_of: When = None,
        *,
        sort: str | None = None,
        descending: bool | None = None,
        columns: str | Sequence[str] = (),
        limit: int | None = None,
        watchlist: str | os.PathLike[str] | None = None,
        currency: str | None = None,
        save: str | None = None,
        **settings: Unpack[SignalKeywords],
    ) -> Screen:
        """Filter and sort the universe by any of its facts.

        Args:
            condition: Comparisons of facts, joined by `and`, `or` and `not`. Without one, every stock matches.
            as_of: Nothing that became known after this is included.
            sort: A fact or a formula. The default order is by ticker.
            descending: The direction. By default, figures run from the largest, and texts from A.
            columns: Facts or formulas to show, beside the facts of the condition and the sort.
            limit: The most stocks to return.
            watchlist: A watchlist's name, or a file, whose stocks are screened in place of the universe.
            currency: The currency of typed amounts. The default is the one that most of the stocks have.
            save: The name of a watchlist, which is made to hold just the stocks that are returned.
            **settings: The settings that choose the universe and decide the scores.

        Example:
            for stock in workspace.screen("pe_ratio < 20", "2025-05-09", sort="revenue_growth").stocks:
                print(stock.ticker, stock.values["pe_ratio"].text)
        """
        from citedesk.flows import screening

        request = screening.ScreenRequest(condition, sort, descending, columns, limit, currency)
        return screening.screen(self._runtime, request, as_of, watchlist, save, settings)

    def screen_facts(self, as_of: When = None) -> list[ScreenFact]:
        """List the facts that a screen can use, with their units.

        Args:
            as_of: The date, which decides the economic series that are among them.

        Example:
            print([fact.id for fact in workspace.screen_facts() if fact.unit == "%"])
        """
        from citedesk.flows import screening

        return screening.facts(self._runtime, as_of)
