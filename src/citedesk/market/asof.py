"""Research reads data only through this module's view, which ends at its cutoff."""

import difflib
from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import cast

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.market.calendar import Calendar
from citedesk.market.cutoff import When, resolve_cutoff
from citedesk.market.identity import Company, replace_later_names
from citedesk.market.schema import DOCUMENTS, LEXICON, NAME, PRICES, Table
from citedesk.market.store import Snapshot
from citedesk.market.symbols import DEFAULT_EXCHANGE, normalize


class AsOf:
    """This view shows the market as it was known at `cutoff`. A row is visible when `known_at <= cutoff`."""

    def __init__(self, snapshot: Snapshot, cutoff: datetime, *, forgiving: bool = False) -> None:
        self._snapshot = snapshot
        self._cutoff = cutoff
        self._forgiving = forgiving

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AsOf) and (self._snapshot, self._cutoff) == (other._snapshot, other._cutoff)

    def __hash__(self) -> int:
        return hash((self._snapshot, self._cutoff))

    @property
    def cutoff(self) -> datetime:
        """Return the last moment that this view can see."""
        return self._cutoff

    def at(self, cutoff: datetime) -> "AsOf":
        """Return a view of the same market at an earlier moment. There is no way to a later one."""
        if cutoff > self._cutoff:
            message = (
                f"{cutoff.isoformat()} is after the cutoff. Ask for {self._cutoff.isoformat()} or earlier."
            )
            raise CitedeskError("after_cutoff", message)
        return AsOf(self._snapshot, cutoff)

    def forgiving(self) -> "AsOf":
        """Return a view that takes an unreadable table as empty, for callers that report it as a gap."""
        return self if self._forgiving else self._forgiving_twin

    @cached_property
    def _forgiving_twin(self) -> "AsOf":
        twin = AsOf(self._snapshot, self._cutoff, forgiving=True)
        if "listed" in vars(self):  # it takes a while to list thousands of companies
            twin.listed = self.listed
        return twin

    def cutoff_for(self, ticker: str | None, when: When) -> tuple[datetime, bool]:
        """Return what `when` means on the ticker's exchange, and whether it was moved back to the cutoff."""
        exchange = self.owner(ticker).exchange if ticker else DEFAULT_EXCHANGE
        return resolve_cutoff(when, self.calendar(exchange), self._cutoff)

    def on(self, ticker: str | None, when: When) -> "AsOf":
        """Return the view at the moment that `when` means on the ticker's exchange."""
        return self.at(self.cutoff_for(ticker, when)[0])

    def rows(
        self,
        table: Table,
        companies: Sequence[str] | None = None,
        *,
        after: datetime | None = None,
        columns: Sequence[str] = (),
    ) -> pl.DataFrame:
        """Return the rows known in (`after`, cutoff], by company and then oldest first.

        Naming the `columns` wanted, beside `company` and `known_at`, spares reading the others.
        """
        names = ["company", "known_at", *columns] if columns else list(table.columns)
        if self._unreadable(table):
            return table.empty()[names]
        if companies is not None and len(companies) == 1:
            frame = self._snapshot.of_company(table, companies[0], names, after, self._cutoff)
        else:
            frame = self._snapshot.between(table, names, after, self._cutoff)
            if companies is not None and not (wanted := frame["company"].is_in(list(companies))).all():
                frame = frame.filter(wanted)
        return self._without_later_names(frame)

    def rows_known_at(
        self, table: Table, moments: Collection[datetime], columns: Sequence[str]
    ) -> pl.DataFrame:
        """Return every company's rows that became known at exactly these moments, such as a few days' closes."""
        visible = [moment for moment in moments if moment <= self._cutoff]
        rows = self._snapshot.known_at(table, ["company", "known_at", *columns], visible)
        return self._without_later_names(rows)

    def latest_rows(self, table: Table, columns: Sequence[str]) -> pl.DataFrame:
        """Return each company's last visible row."""
        rows = self._snapshot.latest(table, ["company", "known_at", *columns], self._cutoff)
        return self._without_later_names(rows)

    def _without_later_names(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Hide later symbols and names, since vendors file a company's past under them."""
        if not {"symbol", "source"}.intersection(rows.columns) or not self._renamed:
            return rows
        for key in self._renamed.keys() & set(rows["company"].unique()):
            company = self._renamed[key]
            day = self.day_of(company)
            if "source" in rows.columns:
                rows = replace_later_names(rows, company, day, "*")
            if "symbol" in rows.columns:
                later = pl.col("symbol").is_in([tenure.symbol for tenure in company.later_tenures(day)])
                then = pl.when(later, company=key).then(pl.lit(company.symbol_on(day), NAME))
                rows = rows.with_columns(symbol=then.otherwise("symbol"))
        return rows

    @cached_property
    def _renamed(self) -> dict[str, Company]:
        """Return the companies that may take another symbol after the cutoff, in any time zone."""
        found = self._snapshot.identity.renamed_after(self._cutoff.date() - timedelta(1))
        return {company.id: self._as_it_was(company) for company in found}

    def first_known(self, table: Table) -> dict[str, datetime]:
        """Return when each company's first visible row became known."""
        firsts = {} if self._unreadable(table) else self._snapshot.first_known(table)
        return {company: first for company, first in firsts.items() if first <= self._cutoff}

    def span(self, table: Table, companies: Sequence[str]) -> tuple[datetime, datetime] | None:
        """Return when the companies' first and last visible rows became known."""
        known = self.rows(table, companies, columns=["day"])["known_at"]
        return (cast(datetime, known.min()), cast(datetime, known.max())) if len(known) else None

    def passages(self, company: str, text_id: str) -> pl.DataFrame:
        """Return the passages of one of a company's documents, which must be known by the cutoff."""
        if text_id not in self.rows(DOCUMENTS, [company], columns=["text_id"])["text_id"]:
            raise CitedeskError("unknown_document", Phrase("No such document was known by the cutoff."))
        return self._snapshot.passages(text_id)

    def lexicon(self) -> pl.DataFrame:
        """Return the imported tone lexicon, which is empty if there is none."""
        return self._snapshot.frame(LEXICON)

    def calendar(self, exchange: str) -> Calendar:
        """Return the exchange's trading calendar."""
        return self._snapshot.calendar(exchange)

    @cached_property
    def listed(self) -> dict[str, Company]:
        """Return every company that has a price by the cutoff, in order of id."""
        identity = self._snapshot.identity
        return {key: self._as_it_was(identity.company(key)) for key in sorted(self.first_known(PRICES))}

    def _as_it_was(self, company: Company) -> Company:
        if not company.has_dated_symbols:
            return company
        return self._snapshot.identity.as_it_was(company, self.day_of(company))

    def day_of(self, company: Company) -> date:
        """Return the cutoff's date on the company's exchange."""
        return self.calendar(company.exchange).local_day(self._cutoff)

    def symbol(self, company: Company) -> str:
        """Return the symbol that the company had at the cutoff."""
        return company.symbol_on(self.day_of(company))

    def unique_symbol(self, company: Company) -> str:
        """Return the company's symbol at the cutoff, or its id if another company has since taken that symbol."""
        symbol = self.symbol(company)
        if company.has_dated_symbols and self.owner(symbol).id != company.id:
            return company.id
        return symbol

    def find(self, ticker: str) -> Company | None:
        """Return the listed company that an old or a new symbol means, however it is spelt, or None."""
        return self.listed.get(self.owner(ticker).id)

    def company(self, ticker: str) -> Company:
        """Return the company as `find` does, but raise an error that suggests near names if there is none."""
        if company := self.find(ticker):
            return company
        near = ", ".join(
            f"{self.symbol(c)} ({c.name})" if c.name else self.symbol(c) for c in self.search(ticker)
        )
        fetch = f"`citedesk fetch {normalize(ticker) or 'TICKER'}`"
        fix = f"Did you mean {near}? If not, get" if near else "Check the date, or get"
        fix += f" its prices with {fetch} (or --fetch) or `citedesk import PATH`."
        message = f"No prices for {ticker[:40]!r} on or before {self._cutoff:%Y-%m-%d}. {fix}"
        cause = Phrase(
            "No prices for {ticker} on or before {day}.", ticker=ticker[:40], day=self._cutoff.date()
        )
        advice = Phrase("Check the ticker and the date, or add it under Add data.")
        if near:
            advice = Phrase("Did you mean {near}? If not, add it under Add data.", near=near)
        raise CitedeskError("unknown_ticker", message, in_app=Phrase.joined(" ", [cause, advice]))

    def search(self, text: str, limit: int = 3) -> list[Company]:
        """Return the listed companies whose symbol or name is nearest to `text`."""
        query = text.strip().lstrip("$").upper()[:40]

        def likeness(company: Company) -> float:
            name = (company.name or "").upper()
            if len(query) > 2 and query in name:
                return 0.99
            candidates = (self.symbol(company), *name.split()[:1])
            return max(difflib.SequenceMatcher(None, query, other).ratio() for other in candidates)

        near = [(score, company) for company in self.listed.values() if (score := likeness(company)) >= 0.6]
        near.sort(key=lambda pair: (-pair[0], self.symbol(pair[1])))
        return [company for _, company in near[:limit]]

    def _unreadable(self, table: Table) -> bool:
        try:
            self._snapshot.frame(table, ["company"])
        except CitedeskError:
            if self._forgiving:
                return True
            raise
        return False

    def owner(self, ticker: str) -> Company:
        """Return the company that the symbol belongs to, whether or not it has prices."""
        identity, symbol = self._snapshot.identity, normalize(ticker) or ""
        company = identity.owner(symbol, self._cutoff.date())
        if company.has_dated_symbols:  # the date in UTC may not be the exchange's
            company = identity.owner(symbol, self.day_of(company))
        return self._as_it_was(company)
